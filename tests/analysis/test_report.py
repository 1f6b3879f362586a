"""Properties of the reports of random studies."""

import random

import pytest

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.sensitivity import sensitivity
from forecast_ledger.analysis.report.assembly import report
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.memo import Memo
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.present.markdown import markdown
from forecast_ledger.present.sections.report import document
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.results.reports import Report, Reproduction
from forecast_ledger.records.times import to_micros
from tests.support.simulated.random_studies import RandomStudy, hour

NO_LOG = Reproduction(checkpoint=None, verifier_key=None, commands=["true"])


def scope_of(ledger, at):
    whole = Snapshot(ledger, ledger.head.size - 1, to_micros(hour(40)))
    return Scope.of(whole.earlier(to_micros(hour(at))), View())


@pytest.mark.parametrize("seed", range(16))
def test_it_adds_up_and_holds_nothing_of_an_open_events_forecasts(seed):
    ledger, at = RandomStudy(random.Random(seed)).ledger, 14 + seed % 12
    scope = scope_of(ledger, at)
    found = report(scope, NO_LOG, verdicts=seed % 5 > 0)
    text, board = found.model_dump_json(), found.leaderboard
    assert markdown(document(Report.model_validate_json(text))) == markdown(document(found))

    left_out = sum(cut.total - cut.shown for cut in found.cuts if cut.rest.startswith("origins?"))
    unscored = sum(gap.state != "scored" for gap in found.gaps)
    assert unscored + left_out + board.origins["scored"] == board.origins["total"]
    rows = {row.model: row for row in board.models}
    for used in (each for each in found.provenance if each.role == "ranked"):
        assert used.forecasts + rows[used.model].filled == board.origins["scored"]
        assert (used.age and used.age.median) == rows[used.model].median_age

    stored = ledger.forecasts
    for row, event in enumerate(stored.event.values[: scope.snapshot.forecast_count]):
        if not scope.snapshot.closed[event]:
            start = row if ledger.study.binary else stored.start.values[row]
            stored.probabilities.values[start] = 0.123
    ledger.memo = Memo()
    assert report(scope_of(ledger, at), NO_LOG, verdicts=seed % 5 > 0).model_dump_json() == text


@pytest.mark.parametrize("seed", range(60))
def test_a_variation_is_the_board_of_the_plan_that_it_describes(seed):
    study = RandomStudy(random.Random(seed))
    variations = {each.kind: each for each in sensitivity(scope_of(study.ledger, 40)).variations}
    [matching] = {"intersection", "benchmark_fill"} - {study.plan.matching}
    changes = {"matching": {"matching": matching}}
    # A base rate would learn from other outcomes, where a variation keeps it as it was issued.
    if study.plan.corrections == "first" and study.plan.benchmark.kind != "base_rate":
        changes["latest_outcomes"] = {"corrections": "latest"}
    for kind, change in changes.items():
        study.ledger.plans.locked = [study.plan.model_copy(update=change)]
        study.ledger.memo = Memo()
        board, found = leaderboard(scope_of(study.ledger, 40), verdicts=False), variations[kind]
        leaders = [row for row in board.models if row.rank == 1]
        assert (found.scored, found.leaders) == (
            board.origins["scored"],
            [r.model for r in leaders],
        )
        assert all(found.best_score == pytest.approx(row.scores[found.score]) for row in leaders)
