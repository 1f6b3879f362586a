"""What users stored or exported with a release opens, whole, in this one."""

import json
from urllib.parse import parse_qsl

import pytest

from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.store.db.schema import metadata
from tests.releases.released import STUDIES, Released, StoredStudy
from tests.support.proofs import audit, download, faults, verify
from tests.support.studies import correction, event, forecast, ok, outcome

SCORED = ("rank", "model", "scores", "skill", "coverage", "missing")
TRADED = ("rule", "trades", "net")


@pytest.fixture(scope="module")
def released(database_kind):
    return Released(database_kind)


@pytest.fixture(scope="module")
def upgraded(released, open_site, database_kind):
    site = released.restore(open_site(database_kind))
    yield site.serve()
    site.close()


def asked_again(released, server, name):
    """Each reply of the release to a route, beside today's as of the same entry."""
    for target, then in released.replies.items():
        path, _, query = target.partition("?")
        if path.endswith(f"/{name}"):
            size = released.replies[path.rpartition("/")[0]]["counts"]["entries"]
            moment = then.get("as_of", {"position": size - 1})
            yield then, ok(server.get(path, params=dict(parse_qsl(query)) | moment))


def within(now, then):
    """Today's reply, less the fields that were added since."""
    if isinstance(then, dict):
        return {name: within(now[name], value) for name, value in then.items()}
    if isinstance(then, list):
        return [within(*pair) for pair in zip(now, then, strict=True)]
    return pytest.approx(now, rel=1e-12) if isinstance(then, float) else now


def scores(board):
    models = [{name: row[name] for name in SCORED} for row in board["models"]]
    return {"models": models, "benchmark": board["benchmark"]["scores"]}


def test_studies_keep_their_definitions_plans_and_keys(released, upgraded):
    for study in STUDIES:
        then = dict(released.replies[f"/v1/studies/{study}"])
        del then["counts"]  # Another test adds to them.
        assert within(ok(upgraded.get(f"/v1/studies/{study}")), then) == then


def test_registering_a_released_study_again_changes_nothing(released, upgraded):
    for study in STUDIES:
        then = released.replies[f"/v1/studies/{study}"]
        body = {name: then[name] for name in Study.model_fields if name in then}
        plan = {name: value for name, value in then["plan"].items() if name in Plan.model_fields}
        if plan["anytime"] == "range_adaptive":
            del plan["anytime"]
        assert upgraded.post("/v1/studies", body | {"plan": plan}).status_code == 200
        other = body | {"plan": plan | {"slices": ["site"]}}
        assert upgraded.post("/v1/studies", other).status_code == 409


@pytest.mark.parametrize("listing", ["events", "forecasts", "resolutions"])
def test_the_same_records_are_listed(released, upgraded, listing):
    replies = list(asked_again(released, upgraded, listing))
    assert len(replies) == len(STUDIES)
    for then, now in replies:
        assert within(now["items"], then["items"]) == then["items"]


def test_the_boards_have_the_same_scores_and_ranks(released, upgraded):
    boards = list(asked_again(released, upgraded, "leaderboard"))
    assert [len(then["models"]) for then, _ in boards] == [2, 3, 2, 2, 3]
    for then, now in boards:
        assert within(scores(now), scores(then)) == scores(then)
        assert now["origins"]["scored"] == then["origins"]["scored"]


def test_a_decision_rule_makes_the_same_trades(released, upgraded):
    [(then, now)] = asked_again(released, upgraded, "decisions")
    traded = [{name: rule[name] for name in TRADED} for rule in then["rules"]]
    assert within(now["rules"], traded) == traded


@pytest.mark.parametrize("study", STUDIES)
def test_an_old_export_verifies_and_gives_its_board(released, study):
    kept = ("--checkpoint", released.folder / f"{study}.checkpoint")
    report = verify(released.read(f"{study}.export.jsonl"), released.verifier_key(study), *kept)
    assert faults(report) == []
    then = scores(released.replies[f"/v1/studies/{study}/leaderboard"])
    assert within(scores(report["leaderboard"]), then) == then


def test_a_retry_from_before_the_upgrade_gets_its_receipt(released, upgraded):
    headers = {"Idempotency-Key": "first", "Content-Type": "application/json"}
    sent = released.read("rain.sent.json")
    reply = StoredStudy(upgraded, "rain").post("forecasts", content=sent, headers=headers)
    assert ok(reply) == json.loads(released.read("rain.receipt.json"))


def test_the_logs_grow_and_still_agree_with_all_that_was_kept(released, upgraded):
    rain, flu = StoredStudy(upgraded, "rain"), StoredStudy(upgraded, "flu")
    rain.send("forecasts", forecast("far", "naive", 0.246813))
    rain.send("resolutions", correction(outcome("d4", False)))
    flu.send("events", event("late"))
    stated = {"low": 0.1, "medium": 0.2, "high": 0.7}
    flu.send("forecasts", *(forecast("late", model, stated) for model in ("sir", "flat")))
    flu.send("resolutions", outcome("late", "high"))
    assert flu.board()["origins"]["scored"] == 5

    assert faults(audit(upgraded.site)) == []
    for study in STUDIES:
        kept = ["--checkpoint", released.folder / f"{study}.checkpoint"]
        if study == "rain":
            kept += ["--receipt", released.folder / "rain.tlog-proof", "--sent"]
            kept += [released.folder / f"rain.{name}.json" for name in ("receipt", "sent")]
        export = download(StoredStudy(upgraded, study))
        assert faults(verify(export, released.verifier_key(study), *kept)) == []
        assert not any(value in export for value in (b"0.987654", b"0.123456", b"0.246813"))


def test_the_new_tables_of_a_distributed_database_are_distributed_by_study(upgraded):
    if not upgraded.site.is_citus:
        pytest.skip("LEDGER_TEST_DATABASE_URL does not name a Citus coordinator.")
    query = "SELECT colocationid FROM pg_dist_partition WHERE logicalrelid = to_regclass(:name)"
    of_a_study = [
        name for name, table in metadata.tables.items() if "study" in table.primary_key.columns
    ]
    with_studies = upgraded.site.sql(query, name="studies")
    assert [
        name for name in of_a_study if upgraded.site.sql(query, name=name) != with_studies
    ] == []
    assert with_studies
