"""Odds and quotes are in the log like any forecast: exported, verified and audited."""

import random
from unittest.mock import patch

import pytest

from tests.store.test_auditing import tamper, update
from tests.support.forging import Forgery, signing_key
from tests.support.proofs import audit, download, faults, key_of, run, verify
from tests.support.simulated import random_studies
from tests.support.simulated.markets import odds, quote, rule
from tests.support.simulated.random_markets import RandomMarket
from tests.support.studies import DAY, PLAN, Study, event, forecast, ok, outcome
from tests.verify.test_offline_board import check_as_documented, enact


@pytest.fixture(scope="module")
def served(open_site, database_kind):
    site = open_site(database_kind)
    yield site.serve()
    site.close()


@pytest.fixture
def study(served):
    """Entries 3 and 4 hold odds and quotes of an event that has closed, and 5 a sealed quote."""
    study = Study(served, {"decision_rules": [rule()]})
    pool = {"id": "pool", "kind": "log_odds", "members": ["a", "book"]}
    later = {"margin_removal": "shin", "benchmark": {"kind": "model", "model": "book"}}
    ok(study.post("plans", PLAN | later | {"combinations": [pool]}))
    study.send("events", event("e", study.start + DAY), event("z", study.start + 30 * DAY))
    study.send("forecasts", forecast("e", "a", 0.9), odds("e", yes=1.25, no=4))
    study.send("forecasts", quote("e", 0.41, 0.43), quote("e", -0.0, 1e-7, "thin"))
    study.send("forecasts", quote("z", 0.2, 0.3))
    study.travel_to(study.start + 3 * DAY)
    study.send("resolutions", outcome("e", True))
    return study


def test_the_verifier_reproduces_the_board_of_each_plan(study):
    export, boards = download(study), []
    for plan in (1, 2):
        report = verify(export, key_of(study), "--plan", plan)
        boards.append(report["leaderboard"])
        assert boards[-1] == study.board(plan=plan, at=report["export"]["at"])
    book = [next(row for row in b["models"] if row["model"] == "book") for b in boards]
    assert [row["scores"]["brier"] for row in book] == pytest.approx([(5 / 21) ** 2, 0.225**2])
    assert (report["export"]["opened"], report["export"]["sealed"]) == (4, 1)
    assert faults(audit(study.server.site, study.id)) == []
    check_as_documented(export)


def test_the_verifier_reproduces_the_decisions(study):
    export, key = download(study), key_of(study)
    found = verify(export, key)["decisions"]
    assert found == ok(study.get("decisions", **found["as_of"]))
    assert found["rules"][0]["net"] == pytest.approx(0.55)
    assert "+0.55" in run("verify", "-", "--key", key, input=export).stdout


@pytest.mark.slow
def test_random_markets(served):
    for seed in range(2):
        with patch.object(random_studies, "RandomStudy", RandomMarket):
            study = enact(served, random.Random(seed))
        report = verify(download(study), key_of(study))
        assert report["leaderboard"] == study.board(at=report["export"]["at"])
        assert report["decisions"] == ok(study.get("decisions", at=report["export"]["at"]))
        assert faults(audit(served.site, study.id)) == []


def test_a_price_or_a_rule_edited_in_an_export_is_traced_to_its_entry(study):
    edits = [(3, "1.25", "1.26"), (4, "0.43", "0.42"), (0, "0.05", "0.01"), (1, "shin", "sham")]
    for position, old, new in edits:
        forgery = Forgery(download(study), key_of(study))
        forgery.edit(position, old, new)
        assert [place for _, place in faults(verify(bytes(forgery), key_of(study)))] == [position]


def test_even_the_holder_of_the_key_cannot_log_a_crossed_quote(study):
    forgery = Forgery(download(study), key_of(study))
    forgery.edit(4, "0.43", "0.33")
    signed = bytes(forgery.recommit().sign(signing_key(study.server.site)))
    assert faults(verify(signed, key_of(study))) == [("rule_broken", 4)]


@pytest.mark.parametrize(
    ("number", "values", "fault"),
    [
        (1, {"probabilities": '{"odds":[4.0,1.25]}'}, ("rows_altered", 3)),
        (1, {"probabilities": None, "probability": 16 / 21}, ("rows_altered", 3)),
        (2, {"probabilities": '{"bid":[0.41],"ask":[0.42]}'}, ("rows_altered", 4)),
        (2, {"probabilities": '{"bid":[0.41],"ask":[0.43,1]}'}, ("rows_altered", 4)),
        (2, {"probabilities": '{"bid":[0.41],"ask":[0.43],"x":[]}'}, ("derived_altered", 4)),
        (4, {"probabilities": '{"bid":[0.1],"ask":[0.3]}'}, ("rows_altered", 5)),
    ],
    ids=["odds", "their form", "an ask", "an added price", "an added field", "a sealed bid"],
)
def test_an_audit_finds_a_price_changed_in_the_database(study, number, values, fault):
    tamper(study, update("forecasts", values, number=number))
    assert faults(audit(study.server.site, study.id)) == [fault]
