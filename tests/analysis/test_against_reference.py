"""For any study and any moment, the columns give what the plain rules give."""

from collections import Counter
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings import breakdown
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.present.columns import json_rows
from forecast_ledger.records.asked.queries import LossesQuery, View
from forecast_ledger.records.times import to_micros
from tests.analysis.reference import Reference
from tests.support.simulated.random_studies import HOURS, RandomStudy, hour

seeds = st.integers(0, 10**9)


def scope_at(study, at):
    whole = Snapshot(study.ledger, study.ledger.head.size - 1, study.ledger.head.clock)
    return Scope.of(whole.earlier(to_micros(at)), View())


@settings(max_examples=max(settings().max_examples, 150))
@given(seeds)
def test_the_board_is_the_reference_board(seed):
    study = RandomStudy(Random(seed))
    # Out of order, so that a result remembered from another moment would show.
    for at in (hour(HOURS + 9), hour(seed % HOURS), hour(HOURS - 4.5)):
        board, reference = leaderboard(scope_at(study, at)), Reference(study, at)
        expected = reference.board()
        assert board.final == reference.final
        assert +Counter(board.origins) == expected["origins"] + Counter(total=len(reference.events))
        assert +Counter(board.excluded_by) == expected["excluded_by"]
        assert board.benchmark.scores == approx(expected["benchmark"])
        assert {row.model: row.reason for row in board.unranked} == expected["unranked"]
        assert {row.model for row in board.models} == expected["models"].keys()
        for row in board.models:
            wanted = expected["models"][row.model]
            assert row.scores == approx(wanted.pop("scores"), abs=1e-9)
            age = None if row.median_age is None else row.median_age.total_seconds()
            assert age == approx(wanted.pop("median_age"), abs=1e-5)
            assert row.model_dump(include=set(wanted)) == wanted


@given(seeds, st.integers(1, 9))
def test_the_losses_are_the_reference_losses_however_they_are_paged(seed, page):
    study, at = RandomStudy(Random(seed)), hour(HOURS + 9)
    selection = breakdown.losses(Panel(scope_at(study, at)), LossesQuery())
    parts = (slice(start, start + page) for start in range(0, selection.count, page))
    rows = [row for part in parts for row in json_rows(selection.columns(part))]

    reference = Reference(study, at)
    pairs = [(e, model) for model in sorted(reference.board()["models"]) for e in reference.scored]
    assert sorted((row["event"], row["model"]) for row in rows) == sorted(
        (e.id, m) for e, m in pairs
    )
    listed = {(row["event"], row["model"]): row for row in rows}
    for event, model in pairs:
        row, (losses, clipped) = listed[event.id, model], reference.losses(model, event)
        stated = reference.forecast(model, event) or reference.forecast("@benchmark", event)
        assert {score: float(row[score]) for score in losses} == approx(losses, abs=1e-9)
        assert row.get("probabilities", row.get("probability")) == approx(stated.get(True, stated))
        assert (row["clipped"], row["outcome"]) == (clipped, reference.resolution(event).outcome)
        assert row["filled"] == (reference.forecast(model, event) is None)


def test_the_random_studies_reach_every_state():
    seen = Counter()
    for seed in range(40):
        board = leaderboard(scope_at(RandomStudy(Random(seed)), hour(HOURS - 2)))
        seen += Counter(board.origins) + Counter(board.excluded_by) + Counter(final=board.final)
    assert set(seen) == {*board.origins, *board.excluded_by, "final"} - {"filtered"}
    assert seen["scored"] > 100
