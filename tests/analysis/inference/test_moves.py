"""An organiser cannot buy a claim by moving events at short notice."""

import random

import pytest

from forecast_ledger.analysis.comparison.conditional import conditional
from forecast_ledger.analysis.sample.moves import moved_at_short_notice
from forecast_ledger.analysis.trading.decisions import decisions
from forecast_ledger.records.asked.queries import ConditionalQuery
from tests.support.simulated.memory_studies import MemoryStudy, day
from tests.support.studies import HOUR, amendment, event, forecast, outcome

EVENTS = 300
RULE = {
    "id": "buy",
    "model": "pet",
    "market": "market",
    "margin": 0.02,
    "cost": 0,
    "max_quote_age": "P999D",
}


def postponed(id, until):
    return amendment(id, closes_at=day(until), resolves_at=day(until + 0.1))


def season(move, *, pet_knows_all=False):
    """Event n is to close on day n + 2. The organiser's pet learns every third outcome early."""
    seeded = random.Random(1)
    study = MemoryStudy({"covariates": ["x"], "decision_rules": [RULE]})
    ids = [f"e{n}" for n in range(EVENTS)]
    events = (
        event(id, day(n + 2), horizon=HOUR, covariates={"x": seeded.random()})
        for n, id in enumerate(ids)
    )
    study.send(0, "events", *events)
    guesses = (forecast(id, m, seeded.uniform(0.4, 0.6)) for id in ids for m in ("pet", "rival"))
    study.send(1, "forecasts", *guesses)
    study.send(1, "forecasts", *(forecast(id, "market", None, bid=0.5, ask=0.5) for id in ids))
    for n, id in enumerate(ids):
        happened = seeded.random() < 0.5
        informed = forecast(id, "pet", 0.9 if happened else 0.1)
        if n % 3 == 0:
            move(study, n + 2, informed)
        elif pet_knows_all:
            study.send(n + 1.9, "forecasts", informed)
        study.send(n + 2.5, "resolutions", outcome(id, happened))
    return study


def into_play(study, closes, informed):
    study.send(closes - 0.01, "amendments", postponed(informed["event"], closes + 0.2))
    study.send(closes + 0.1, "forecasts", informed)


def before_the_rival_updates(study, closes, informed):
    study.send(closes - 0.3, "forecasts", informed)
    study.send(closes - 0.29, "amendments", amendment(informed["event"], close_now=True))


def findings(study):
    scope, board = study.scope(EVENTS + 5), study.board(EVENTS + 5)
    [pet] = (row for row in board.models if row.model == "pet")
    [rule] = decisions(scope).rules
    given = conditional(scope, ConditionalQuery(a="pet", b="rival"))
    return board.verdicts, pet.against_benchmark, rule.test, given


@pytest.mark.parametrize("move", [into_play, before_the_rival_updates])
def test_no_claim_rests_on_events_moved_at_short_notice(move):
    best, against_benchmark, profit, given = found = findings(season(move))
    assert (best.better, against_benchmark.better, profit.finding) == (None, None, None)
    assert not given.differ
    assert {(each.withheld.code, each.withheld.count) for each in found} == {("moved_origins", 100)}


def test_a_model_that_is_better_without_them_keeps_its_verdicts():
    best, against_benchmark, profit, given = findings(season(into_play, pet_knows_all=True))
    assert (best.better, against_benchmark.better, profit.finding) == ("pet", "pet", "gain")
    assert given.differ


def test_notice_is_counted_to_the_old_and_to_the_new_origin():
    study = MemoryStudy({"lead_times": ["PT0S", "P2D"]})
    ids = ["in good time", "two days before", "forward", "twice", "only due later"]
    study.send(0, "events", *(event(id, day(10)) for id in ids))
    study.send(1, "amendments", postponed("in good time", 20), postponed("twice", 5))
    study.send(2, "amendments", postponed("forward", 2.5))
    study.send(4.5, "amendments", postponed("twice", 10))
    study.send(8, "amendments", postponed("two days before", 20))
    later = amendment("only due later", closes_at=day(10), resolves_at=day(15))
    study.send(9.9, "amendments", later)
    at_close, ahead = (study.scope(30, lead_time=lead) for lead in ("PT0S", "P2D"))
    assert moved_at_short_notice(at_close).tolist() == [False, False, True, True, False]
    assert moved_at_short_notice(ahead).tolist() == [False, True, True, True, False]
