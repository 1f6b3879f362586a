"""Withdrawals, rationales, late rows, and what a receipt points out."""

import json

import pytest

from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.proofs.sent_forecasts import check_forecasts
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.times import to_micros
from forecast_ledger.records.validation import validate_rows
from tests.support.proofs import audit, download, faults, key_of, saved, verify
from tests.support.simulated.memory_studies import MemoryStudy, day
from tests.support.studies import (
    DAY,
    HOUR,
    Study,
    event,
    forecast,
    iso,
    ok,
    outcome,
    refused,
    void,
    withdrawal,
)

KINDS = [
    ({}, 0.8, True),
    ({"kind": "categorical", "outcomes": ["x", "y"]}, {"x": 0.8, "y": 0.2}, "x"),
]


def owed(study, model="m"):
    return [row["id"] for row in study.items("events", state="owed", model=model)]


@pytest.mark.parametrize(("fields", "stated", "happened"), KINDS)
def test_a_withdrawal_leaves_no_forecast_from_then_on(server, fields, stated, happened):
    study = Study(server, {"lead_times": ["PT0S", "P1D"], "min_coverage": 0}, **fields)
    ids = ["kept", "gone", "back"]
    study.send("events", *(event(id, study.start + 2 * DAY) for id in ids))
    study.send("forecasts", *(forecast(id, "m", stated) for id in ids))
    study.travel_to(study.start + DAY + HOUR)
    study.send("forecasts", withdrawal("gone", "m"), withdrawal("back", "m"))
    study.send("forecasts", forecast("back", "m", stated, withdrawn=False))
    study.travel_to(study.start + 4 * DAY)
    study.send("resolutions", *(outcome(id, happened) for id in ids))

    def scored(**view):
        return sorted(row["event"] for row in study.items("losses", model="m", **view))

    assert (scored(), scored(lead_time="P1D")) == (["back", "kept"], sorted(ids))
    gone = study.items("forecasts", event="gone")[-1]
    assert (gone["withdrawn"], gone.keys() & {"probability", "probabilities"}) == (True, set())
    assert "Withdrawn" in server.get(f"/studies/{study.id}/event?event=gone").text
    report = verify(download(study), key_of(study))
    assert report["leaderboard"] == study.board(at=report["export"]["at"])
    assert faults(audit(server.site, study.id)) == []


def test_a_withdrawal_has_no_value(server):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    both = study.post("forecasts", forecast("e", "m", 0.5, withdrawn=True))
    assert refused(both, 422) == [(0, "withdrawn", "not_allowed")]


@pytest.mark.parametrize("mode", ["live", "retrospective"])
def test_withdrawals_and_rationales_are_sealed_like_any_value(server, mode):
    study = Study(server, mode=mode)
    sender = study.acting_as("model", models=["m"])
    study.send("events", *(event(id, study.start + DAY) for id in "ab"))
    sender.send("forecasts", forecast("a", "m", 0.73519, rationale="A front"), withdrawal("b", "m"))

    def shown(reader):
        texts = [reader.get("forecasts", format=format).text for format in ("json", "csv")]
        return [word in "".join(texts) for word in ("0.73519", "A front", "withdrawn")]

    assert (shown(study), shown(sender), owed(study)) == ([False] * 3, [True] * 3, [])
    assert not any(word in download(sender) for word in (b"0.73519", b"A front", b"withdrawn"))
    study.travel_to(study.start + 2 * DAY)
    assert shown(study) == [True] * 3
    assert b'{"probability":0.73519,"rationale":"A front"}' in download(study)


def test_late_rows_can_be_skipped_and_are_named(server, tmp_path):
    study = Study(server)
    days = {"closed": 1, "open": 9, "void": 9, "decided": 9, "also open": 9}
    study.send("events", *(event(id, study.start + day * DAY) for id, day in days.items()))
    study.send("resolutions", void("void"), outcome("decided", True))
    study.travel_to(study.start + 2 * DAY)
    sent, skip = [forecast(id, "m", 0.5) for id in days], {"late": "skip"}
    assert len(refused(study.post("forecasts", sent), 409)) == 3

    trial = ok(study.post("forecasts", sent, params=skip | {"dry_run": True}), 200)
    receipt = ok(study.post("forecasts", sent, params=skip), 201)
    assert (
        trial["late"]
        == receipt["late"]
        == [
            {"row": 0, "event": "closed", "code": "event_closed"},
            {"row": 2, "event": "void", "code": "event_void"},
            {"row": 3, "event": "decided", "code": "already_resolved"},
        ]
    )
    assert (receipt["count"], receipt["skipped"]) == (2, 0)
    assert [row["event"] for row in study.items("forecasts")] == ["open", "also open"]
    files = [
        saved(tmp_path, *named) for named in [("r", json.dumps(receipt)), ("s", json.dumps(sent))]
    ]
    assert faults(verify(download(study), key_of(study), "--sent", *files)) == []

    nothing = ok(study.post("forecasts", sent[0], params=skip), 200)
    assert (nothing["count"], len(nothing["late"])) == (0, 1)
    assert study.post("forecasts", forecast("nope", "m", 0.5), params=skip).status_code == 422
    assert refused(study.post("events", [], params=skip), 422) == [(None, "late", "not_allowed")]


def test_what_a_revoked_key_sent_is_owed_again(server):
    study = Study(server)
    study.send("events", *(event(id, study.start + DAY) for id in "abc"))
    leaked = study.new_key("model", models=["m"])
    study.using(key=leaked["key"]).send("forecasts", forecast("a", "m", 1), withdrawal("b", "m"))
    study.send("forecasts", forecast("c", "m", 0.5))
    before = ok(study.get("events", state="owed", model="m"))
    server.request("DELETE", f"/v1/keys/{leaked['id']}")
    assert (before["items"], owed(study)) == ([], ["a", "b"])
    assert study.items("events", state="owed", model="m", **before["as_of"]) == []
    study.send("forecasts", forecast("a", "m", 0.5))
    assert owed(study) == ["b"]


@pytest.mark.parametrize(
    ("roster", "model", "expected"),
    [
        (["emos"], "emos", []),
        (["emos"], "raw", ["no plan's roster"]),
        (["emos"], "EMOS", ["no plan's roster", "from 'emos' only by case"]),
        (None, "raw", []),
        (None, "Emos", ["from 'emos' only by case"]),
    ],
)
def test_a_receipt_points_out_a_model_id_that_looks_mistyped(server, roster, model, expected):
    study = Study(server, {"models": roster})
    study.send("events", event("e", study.start + DAY, opens_at=iso(study.start)))
    assert "notes" not in study.send("forecasts", forecast("e", "emos", 0.5))
    notes = study.send("forecasts", forecast("e", model, 0.5)).get("notes", [])
    assert all(words in note for words, note in zip(expected, notes, strict=True))


@pytest.mark.parametrize("padding", [0, 12_000], ids=["short", "parsed in parts"])
def test_a_bad_batch_lists_all_its_faults(server, padding):
    study = Study(server)
    study.send("events", event("e", study.start + DAY), event("void", study.start + DAY))
    study.send("resolutions", void("void"))
    rows = [
        forecast("e", "a", 7),
        forecast("nope", "a", 0.5),
        forecast("nor this", "a", -1),
        *(forecast("e", f"m{number}", 0.5) for number in range(padding)),
        forecast("e", "b", {"x": 0.5, "y": 0.5}),
        *[forecast("e", "c", 0.5)] * 2,
        forecast("void", "a", 0.5),
        forecast("e", "d", 0.5, data_cutoff=iso(study.start + DAY)),
    ]
    response = study.post("forecasts", rows)
    assert refused(response, 422) == [
        (0, "probability", "out_of_range"),
        (1, "event", "unknown_event"),
        (2, "probability", "out_of_range"),
        (2, "event", "unknown_event"),
        (padding + 3, "probability", "missing"),
        (padding + 4, "event", "duplicate_row"),
        (padding + 5, "event", "duplicate_row"),
        (padding + 6, "event", "event_void"),
        (padding + 7, "data_cutoff", "cutoff_after_forecast"),
    ]
    assert response.json()["errors"][-3]["other_row"] == padding + 4
    assert study.counts()["forecasts"] == 0


def test_a_write_that_is_tried_again_keeps_the_seed_of_its_manifest():
    """What made a row late may be undone, when a shared transaction fails."""
    failed, stored = MemoryStudy(), MemoryStudy()
    for study in (failed, stored):
        study.send(0, "events", event("a", day(9)), event("b", day(9)))
    failed.send(1, "resolutions", void("a"))
    sent = [forecast("a", "m", 0.5), forecast("b", "m", 0.5)]
    write, now = ForecastWrite(failed.ledger, validate_rows(Forecast, sent)), to_micros(day(2))
    write.skips_late = True
    assert append(failed.ledger, write, now=now, sent_by="m").entry.count == 1

    again = append(stored.ledger, write, now=now, sent_by="m")
    receipt = Receipt(study="s", count=2, seed=again.tables["entries"]["seed"][0].hex())
    check_forecasts(again.entry, receipt, sent, closes_at=dict.fromkeys("ab", day(9)), model=None)
