"""The client covers the interface, and reads it whole."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from forecast_ledger.client import NoAnswer
from forecast_ledger.client.operations.proving import _tile_path
from forecast_ledger.proofs.notes import Checkpoint, VerifierKey
from forecast_ledger.proofs.receipts import SignedReceipt
from forecast_ledger.proofs.tiles import Tile
from forecast_ledger.records import limits
from tests.support.peers.proxy import after, cut_reply, forward, rewrite
from tests.support.studies import (
    DAY,
    PAST,
    PLAN,
    Study,
    event,
    forecast,
    history,
    ok,
    outcome,
    registration,
)


def use_everything(client):
    study = client.register_study(registration(mode="retrospective")).id
    client.check_health()
    client.lock_plan(study, PLAN)
    client.revoke_key(client.make_key("analyst", study).id)
    client.define_events(study, event("e", covariates={"x": 1}))
    client.submit_forecasts(study, [forecast("e", "a", 0.7), forecast("e", "b", 0.2)])
    client.resolve_events(study, outcome("e", True))
    client.amend_events(study, {"event": "e", "note": "At the airport"}, reason="Unclear")
    client.describe_models(study, {"model": "a", "owner": "Lab"})
    client.post_notices(study, {"kind": "publish", "reason": "Done"})
    client.export(study, "study.jsonl")
    listings = (
        "keys plans events forecasts resolutions amendments models notices losses origins trades"
    )
    return [
        client.list_studies(limit=1),
        *(getattr(client, f"list_{name}")(study) for name in listings.split()),
        client.get_study(study),
        client.leaderboard(study),
        client.decisions(study),
        client.compare(study, "a", "b"),
        client.compare_all(study),
        client.calibration(study, "a"),
        client.conditional(study, "a", "b", covariate="x"),
        client.sensitivity(study),
        client.report(study),
        client.changes(study),
        client.status(study),
        client.get_log(study),
        client.get_checkpoint(study),
        client.get_signed_receipt(study, 1),
        client.prove_inclusion(study, 1),
        client.prove_consistency(study, 1),
        client.get_tile(study, 0, 0, 5),
        client.get_entry_bundle(study, 0, 5),
    ]


def test_the_client_has_every_operation_in_the_openapi_document(client, proxy, server):
    assert all(map(str, use_everything(client)))
    used = {(seen.method.lower(), seen.path.partition("?")[0]) for seen in proxy.seen}

    def is_used(method, template):
        pattern = re.sub(r"\{\w+\}", "[^/]+", template.replace("{index}", ".+"))
        return any(verb == method and re.fullmatch(pattern, path) for verb, path in used)

    paths = ok(server.get("/openapi.json"))["paths"]
    operations = [(method, path) for path in paths for method in paths[path]]
    for_prometheus = [("get", "/metrics")]
    assert [operation for operation in operations if not is_used(*operation)] == for_prometheus


def test_fields_that_a_newer_server_adds_are_passed_over(client, proxy, server):
    def add_fields(body):
        return json.dumps(json.loads(body, object_hook=lambda part: part | {"new": "1"})).encode()

    def add_to_board(body):
        board = json.loads(add_fields(body))
        board["filters"] = board["known_early"] = board["models_tried"] = {}
        for row in (*board["models"], board["benchmark"]):
            del row["reasons"]["new"]
        return json.dumps(board).encode()

    study = history(server, [True], {"m": [0.75]})
    board = client.leaderboard(study.id)
    proxy.will(rewrite(add_to_board), *[rewrite(add_fields)] * 3)
    assert client.leaderboard(study.id, **dict(board.as_of)) == board
    assert client.get_study(study.id).counts["forecasts"] == 1
    assert client.list_losses(study.id)[0].brier == 0.0625
    assert client.define_events(study.id, event("new")).count == 1


def test_a_listing_has_every_page_as_of_one_moment(client, proxy, server, monkeypatch):
    study = history(server, [True] * 7, {"m": [0.5] * 7})
    monkeypatch.setattr(limits, "PAGE", 3)
    proxy.will(forward, after(lambda: study.send("events", event("late"))))
    events = client.list_events(study.id)
    assert [row.id for row in events] == [f"e{i}" for i in range(7)]
    assert (len(proxy.seen), events.complete, events.as_of.position) == (3, True, 3)
    assert [row.id for row in events[-2:]] == ["e5", "e6"]
    cut = client.list_events(study.id, limit=4)
    assert (len(cut), cut.complete) == (4, False)
    assert str(cut).endswith("4 rows, and there are more. Not pre-registered.")


def test_a_view_takes_pythons_own_types(client, server):
    study = Study(server, mode="retrospective")
    sites = enumerate(["a b&c", "x:y", "z"])
    study.send("events", *(event(s, PAST + i * DAY, tags={"site": s}) for i, s in sites))
    view = {"tag": {"site": ["a b&c", "x:y"]}, "since": PAST, "lead_time": DAY}
    board = client.leaderboard(study.id, **view)
    assert (board.exploratory, board.lead_time, board.origins["pending"]) == (True, DAY, 1)
    assert "EXPLORATORY" in repr(board)


def test_a_sealed_forecast_has_no_probability(client, server):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    study.acting_as("model", models=["m"]).send("forecasts", forecast("e", "m", 0.7))
    [row] = client.list_forecasts(study.id)
    assert (row.sealed, row.probability) == (True, None)


def test_threads_may_share_a_client(client, server):
    study = Study(server, mode="retrospective")
    with ThreadPoolExecutor(4) as pool:
        loads = list(pool.map(lambda i: client.define_events(study.id, event(f"{i}")), range(12)))
    assert sorted(load.position for load in loads) == list(range(1, 13))


def test_signed_files_arrive_exactly(client, run, server):
    study = history(server, [True], {"m": [0.5]})
    keys = [VerifierKey.parse(client.get_study(study.id).log.verifier_key)]
    assert Checkpoint.verified(run(f"log checkpoint {study.id}").stdout, keys).size == 4
    receipt = SignedReceipt.parse(run(f"log receipt {study.id} 2").stdout)
    assert receipt.entry(keys).kind == "forecasts"


@pytest.mark.parametrize("index", [0, 999, 1000, 1234067])
@pytest.mark.parametrize("width", [1, 256])
def test_tiles_are_named_as_the_server_reads_them(index, width):
    assert Tile.parse(0, _tile_path(index, width)) == Tile(0, index, width)


def test_an_export_is_whole_or_absent(client, proxy, server):
    study = history(server, [True], {"m": [0.5]})
    moment = study.board()["as_of"]
    whole = study.get("export", **moment).content
    proxy.will(cut_reply)
    assert client.export(study.id, "study.jsonl", **moment).read_bytes() == whole
    proxy.will(*[cut_reply] * 3)
    with pytest.raises(NoAnswer):
        client.export(study.id, "study.jsonl")
    assert [file.read_bytes() for file in Path().iterdir()] == [whole]


def test_the_export_command_keeps_an_earlier_file_and_says_how_to_verify(run, server):
    study = history(server, [True], {"m": [0.5]})
    advice = run(f"export {study.id}").stderr
    run(advice.partition("forecast-ledger ")[2])
    assert "--force" in run(f"export {study.id}", status=1).stderr
    assert "cannot be written" in run(f"export {study.id} no/folder.jsonl", status=1).stderr
    run(f"export {study.id} --force")


@pytest.mark.parametrize(
    ("code", "also"),
    [
        ("from forecast_ledger import Client; Client(key='').close()", set()),
        (
            "from forecast_ledger.cli.main import main; main(['--help'], standalone_mode=False)",
            {"httpx", "pydantic"},
        ),
    ],
    ids=["client", "help"],
)
def test_nothing_slow_is_imported(code, also):
    report = "; import sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code + report], capture_output=True, text=True)
    slow = {"numpy", "scipy", "polars", "pandas", "fastapi", "starlette", "sqlalchemy", "uvicorn"}
    assert done.returncode == 0, done.stderr
    assert set(done.stderr.split()) & (slow | also) == set()


def test_verify_checks_the_receipts_that_the_client_kept(run, server):
    study = Study(server, mode="retrospective")
    Path("e.json").write_text(json.dumps([event("a"), event("b")]))
    run(f"events define {study.id} e.json --receipts kept.jsonl --batch-rows 1")
    for name, option, status in (("all", "", 0), ("early", "--position 1", 1)):
        advice = run(f"export {study.id} {name}.jsonl {option}").stderr
        run(f"{advice.partition('forecast-ledger ')[2]} --receipt kept.jsonl", status=status)
