"""Exports, and what `verify` makes of them."""

import json
import subprocess
import sys
from datetime import datetime

import pytest

from forecast_ledger.proofs.sent_forecasts import check_receipt
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.receipts import Receipt
from tests.support.forging import Forgery, signing_key
from tests.support.proofs import download, faults, key_of, run, saved, season, verify
from tests.support.studies import DAY, PAST, Study, event, forecast, history, iso, ok, refused


@pytest.fixture(scope="module")
def study(server):
    return season(server)


def test_the_offline_board_is_the_server_s(study):
    export = download(study)
    for plan in (1, 2):
        report = verify(export, key_of(study), "--plan", plan)
        assert report["leaderboard"] == study.board(plan=plan, **report["leaderboard"]["as_of"])
        assert report["leaderboard"]["origins"]["scored"] == 2
    assert [row["model"] for row in report["leaderboard"]["unranked"]] == ["newcomer"]
    assert {name: report["export"][name] for name in ("size", "opened", "sealed")} == {
        "size": 8,
        "opened": 5,
        "sealed": 2,
    }


def test_an_earlier_board_is_replayed_from_a_later_or_an_earlier_export(study):
    board = study.board(position=5)
    assert verify(download(study), key_of(study), "--position", 5)["leaderboard"] == board
    assert verify(download(study, position=5), key_of(study))["leaderboard"] == board


def test_sealed_forecasts_and_seeds_stay_out_even_for_the_admin_who_sent_them(study):
    published = download(study) + download(study, "log/tile/entries/000.p/8")
    assert b"0.71" in published
    for secret in ("0.987654", "0.123456", study.receipt["seed"], study.key):
        assert secret.encode() not in published
    assert b"0.71" not in download(study, position=3)
    refused(study.get("export", at=iso(study.start + 40 * DAY)), 422)


def test_an_export_follows_its_study_s_access_rules(server, study):
    refused(study.using(key=None).get("export"), 401)
    public = Study(server, visibility="public").using(key=None)
    assert verify(download(public), key_of(public))["export"]["size"] == 1


def test_the_instant_is_reported_and_can_be_demanded(study):
    early = download(study, position=3)
    report = verify(early, key_of(study))
    assert report["export"]["at"] == study.board(position=3)["as_of"]["at"]
    demand = ("--not-before", iso(study.start + DAY))
    assert faults(verify(early, key_of(study), *demand)) == [("bad_instant", None)]
    assert verify(download(study), key_of(study), *demand)["ok"]


def test_a_person_reads_the_verdict_first(study):
    good = run("verify", "-", "--key", key_of(study), input=download(study))
    assert good.exit_code == 0
    assert good.stdout.startswith(f"VERIFIED: study {study.id}, as it stood at 20")
    assert "emos" in good.stdout
    bad = run("verify", "-", "--key", key_of(study), input=download(study).replace(b"0.71", b"0.9"))
    assert bad.exit_code == 1
    assert bad.stdout.startswith("NOT VERIFIED\n  Entry 2: ")


def test_a_plan_that_does_not_exist_is_named(study):
    result = run("verify", "-", "--key", key_of(study), "--plan", 3, input=download(study))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "plan from 1 to 2" in result.stderr


def test_another_key_verifies_nothing(server, study):
    assert faults(verify(download(study), key_of(Study(server)))) == [("bad_signature", None)]
    assert faults(verify(download(study), key_of(study)[:-1])) == [("malformed", None)]


def test_a_retrospective_study_seals_only_open_events_and_says_what_it_cannot_show(server):
    study = history(server, [True, False], {"m": [0.6, 0.1]})
    study.send("events", event("later", study.start + DAY))
    study.send("forecasts", forecast("later", "m", 0.5, issued_at=iso(PAST)))
    report = verify(download(study), key_of(study))
    assert (report["export"]["opened"], report["export"]["sealed"]) == (2, 1)
    assert [warning["code"] for warning in report["warnings"]] == ["retrospective"]


def test_what_was_kept_is_checked(study, tmp_path):
    other = {**study.receipt, "study": "another", "position": 99}
    kept = {
        "checkpoint": download(study, "log/checkpoint"),
        "saved-on-windows": b"\xef\xbb\xbf"
        + download(study, "log/checkpoint").replace(b"\n", b" \r\n"),
        "tlog-proof": download(study, "log/receipts/6"),
        "reply": json.dumps(study.receipt, indent=2),
        "replies": f"{json.dumps(other)}\n{json.dumps(study.receipt)}\n",
    }
    options = [f"--checkpoint={saved(tmp_path, *item)}" for item in kept.items()]
    assert len(verify(download(study), key_of(study), *options)["export"]["kept"]) == 5
    assert (
        faults(verify(download(study, position=5), key_of(study), *options)) == [("behind", 6)] * 3
    )

    for content, expected in [
        (json.dumps({**study.receipt, "count": 6}), ("receipt_mismatch", 2)),
        (json.dumps(other), ("malformed", None)),
        (kept["checkpoint"].replace(b"\n8\n", b"\n7\n"), ("bad_signature", None)),
        (kept["tlog-proof"].replace(b"index 6", b"index 5"), ("receipt_mismatch", 5)),
        (kept["checkpoint"].decode().encode("utf-16"), ("malformed", None)),
        ("", ("malformed", None)),
    ]:
        option = f"--receipt={saved(tmp_path, 'wrong', content)}"
        assert faults(verify(download(study), key_of(study), option)) == [expected]


OTHER_REQUESTS = {
    "a sealed probability": lambda rows: [rows[0], rows[1] | {"probability": 0.9}, *rows[2:]],
    "a version": lambda rows: [rows[0] | {"data_version": "2"}, *rows[1:]],
    "one row fewer": lambda rows: rows[:-1],
    "one row more": lambda rows: [*rows, forecast("c", "naive", 0.5)],
    "another order": lambda rows: rows[::-1],
    "an unknown event": lambda rows: [rows[0] | {"event": "?"}, *rows[1:]],
    "no forecasts": lambda rows: [7],
}


@pytest.mark.parametrize("change", [None, *OTHER_REQUESTS])
def test_a_receipt_covers_exactly_what_was_sent(study, tmp_path, change):
    sent = OTHER_REQUESTS[change](study.sent) if change else study.sent
    files = [
        saved(tmp_path, *item)
        for item in [("r", json.dumps(study.receipt)), ("s", json.dumps(sent))]
    ]
    report = verify(download(study), key_of(study), "--sent", *files)
    assert faults(report) == ([("receipt_mismatch", 2)] if change else [])

    def check():
        events = study.items("events")
        check_receipt(
            sent,
            Receipt(**study.receipt),
            signed_receipt=study.get("log/receipts/2").text,
            verifier_key=key_of(study),
            closes_at={row["id"]: datetime.fromisoformat(row["closes_at"]) for row in events},
        )

    if change:
        with pytest.raises(Unsound, match="receipt_mismatch"):
            check()
    else:
        check()


def test_a_request_that_left_out_its_model_is_covered(server, tmp_path):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    sent = {"event": "e", "probability": 1.0, "model_version": "1", "data_version": "1"}
    receipt = ok(study.acting_as("model", models=["m"]).post("forecasts", sent))
    files = saved(tmp_path, "r", json.dumps(receipt)), saved(tmp_path, "s", json.dumps(sent))
    check = (download(study), key_of(study), "--sent", *files)
    assert verify(*check, "--sent-as", "m")["ok"]
    assert faults(verify(*check, "--sent-as", "rival")) == [("receipt_mismatch", 2)]
    # The log's own word for the model would pass rows that were filed under anyone's name.
    [problem] = verify(*check)["problems"]
    assert "--sent-as" in problem["message"]


def test_replies_alone_are_not_taken_for_proof_of_the_rows(server, study, tmp_path):
    forgery = Forgery(download(study), key_of(study))
    forgery.edit(2, "0.71", "0.99")
    forged = bytes(forgery.recommit().sign(signing_key(server.site)))
    reply = saved(tmp_path, "r", json.dumps(study.receipt))

    def warnings(export, *options):
        return [w["code"] for w in verify(export, key_of(study), *options)["warnings"]]

    assert "replies_only" in warnings(forged, "--receipt", reply)
    signed = saved(tmp_path, "c", download(study, "log/checkpoint"))
    assert "replies_only" not in warnings(download(study), "--receipt", reply, "--receipt", signed)


def test_another_study_cannot_be_signed_under_this_one_s_name(server, study):
    other = Study(server)
    forgery = Forgery(download(other), key_of(other))
    forgery.checkpoint = Forgery(download(study), key_of(study)).checkpoint
    forged = bytes(forgery.sign(signing_key(server.site)))
    assert faults(verify(forged, key_of(study))) == [("rule_broken", 0)]


def test_verifying_loads_nothing_of_the_server(study, tmp_path):
    arguments = ["verify", saved(tmp_path, "export", download(study)), "--key", key_of(study)]
    command = [sys.executable, "-X", "importtime", "-m", "forecast_ledger", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "forecast_ledger.verify.replay" in loaded
    server = {"fastapi", "starlette", "uvicorn", "sqlalchemy", "sqlite3", "psycopg", "alembic"}
    assert not loaded & {*server, "forecast_ledger.store", "forecast_ledger.http"}
