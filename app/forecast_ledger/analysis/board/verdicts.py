"""The leaderboard's verdicts: who beats the benchmark, and which ranks each model could have."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from forecast_ledger.analysis.board.board_tests import BoardTests
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference.design import registered_method
from forecast_ledger.records.results.claims import BetterWithin, Claim
from forecast_ledger.records.results.common import Interval
from forecast_ledger.records.results.leaderboards import ModelRow, Verdicts
from forecast_ledger.scoring.inference.differences import FORFEITED, OVERDUE

_WIDEST_SKILL = 2
"""An undecided interval for skill that is wider than from -100% to 100% says nothing yet."""

_AGAINST_BENCHMARK = ("advantage_interval", "beats_benchmark", "p_value", "adjusted_p_value")
_AMONG_MODELS = ("rank_interval", "possibly_best", "set_p_value")
VERDICT_FIELDS = ("tested_skill", "skill_interval", *_AGAINST_BENCHMARK, *_AMONG_MODELS)


def give_verdicts(panel: Panel, rows: Sequence[ModelRow]) -> Verdicts:
    """Fills in the verdicts of `rows`, which are those of `panel.ranked` and in its order."""
    tests = BoardTests(panel, next((row.model for row in rows if row.rank == 1), None))
    for place, row in enumerate(rows):
        _against_benchmark(tests, place, row)
    _among_models(panel, tests, rows)

    scope, issued, design = panel.scope, tests.claims.issued, tests.claims.design
    overdue = issued.periods.events[issued.states == OVERDUE]
    oldest = int(overdue[scope.snapshot.resolves_at[overdue].argmin()]) if len(overdue) else None
    return Verdicts(
        **dict(_headline(tests, rows)),
        kind="fixed_sample" if scope.fixed else "anytime",
        method=registered_method(scope),
        set_method="union_bound" if design.anytime else "holm",
        approximate=design.method != "range_adaptive",
        confirmatory=scope.primary,
        all_pairs=tests.complete,
        periods=int(tests.claims.found.moments[0].max(initial=0)),
        overlap=design.overlap,
        overlap_set_by=issued.periods.event_with(design.overlap),
        unsettled=len(overdue) + int(np.count_nonzero(issued.states == FORFEITED)),
        held_up_by=None if oldest is None else scope.snapshot.ledger.events.ids[oldest],
    )


def _against_benchmark(tests: BoardTests, place: int, row: ModelRow) -> None:
    found, row.against_benchmark = tests.claims.found, tests.claims.claim(place)
    row.p_value, row.adjusted_p_value = found.p_value(place), tests.claims.adjusted_p_value(place)
    if row.p_value is not None:
        row.beats_benchmark = row.against_benchmark.better == row.model
    if interval := found.interval(place):
        row.advantage_interval = -interval[1], -interval[0]
        sums, tally = found.sums(place)
        advantage, reference = -sums.total / sums.weight, tally.losses / sums.weight
        _add_skill(row, row.advantage_interval, float(advantage), float(reference))
    fields = ("tested_skill", "skill_interval", *_AGAINST_BENCHMARK)
    _explain(row, fields, found.reason(place) or "zero_reference_loss")


def _add_skill(row: ModelRow, advantages: Interval, estimate: float, reference: float) -> None:
    if not reference:
        return
    lower, upper = (min(advantage / reference, 1.0) for advantage in advantages)
    if lower <= 0 <= upper and upper - lower > _WIDEST_SKILL:
        _explain(row, ["tested_skill", "skill_interval"], "insufficient_data")
    elif math.isfinite(lower):
        row.tested_skill, row.skill_interval = estimate / reference, (lower, upper)


def _among_models(panel: Panel, tests: BoardTests, rows: Sequence[ModelRow]) -> None:
    found, count = tests.claims.found, tests.count
    (wins, losses), reasons = tests.standing(tests.claims), _untested(panel, tests, rows)
    trailing = np.where(found.b_leads[count:], *tests.rivals.T)
    set_p_values = np.ones(count)
    np.minimum.at(set_p_values, trailing, tests.claims.adjusted[count:])
    for place, row in enumerate(rows):
        if row.model not in reasons:
            row.rank_interval = 1 + int(losses[place]), count - int(wins[place])
            row.possibly_best = not losses[place]
            row.set_p_value = float(set_p_values[place]) if panel.scope.fixed else None
        _explain(row, _AMONG_MODELS, reasons.get(row.model, "not_applicable"))


def _untested(panel: Panel, tests: BoardTests, rows: Sequence[ModelRow]) -> dict[str, str]:
    """The models that have no place among the others, each with the reason."""
    claims, score = tests.claims, panel.scope.plan.primary_score
    tested: set[str] = set()
    obstacles: dict[str, str] = {row.model: "no_data" for row in rows if row.rank is None}
    for pair, reason in zip(
        claims.pairs[len(rows) :], claims.found.reasons[len(rows) :].tolist(), strict=True
    ):
        if reason is None or reason == "zero_variance":
            tested.update(pair)
        elif reason in ("insufficient_data", "overlap_exceeded", "unbounded_loss"):
            obstacles |= dict.fromkeys(pair, reason)
    if tested:
        # Beside models that have been tested, one that is not yet shown to lose could be the best.
        tested.update(model for model, why in obstacles.items() if why == "insufficient_data")
    infinite = {row.model: "infinite_loss" for row in rows if row.scores[score] == math.inf}
    return {model: reason for model, reason in obstacles.items() if model not in tested} | infinite


def _headline(tests: BoardTests, rows: Sequence[ModelRow]) -> Claim:
    """The model that beats all others, or else what keeps the board's leader from doing so."""
    claims = tests.claims
    if (best := tests.best(claims)) is not None:
        wins = list(map(claims.claim, tests.meetings(best).values()))
        return Claim(
            better=rows[best].model,
            proven=all(win.proven for win in wins) if claims.design.bets else None,
            rests_on_corrections=any(win.rests_on_corrections for win in wins),
        )
    ranked = sorted((row.rank, place) for place, row in enumerate(rows) if row.rank)
    if len(ranked) < 2:
        return Claim(periods_needed=claims.claim(0).periods_needed if ranked else None)
    meetings = tests.meetings(ranked[0][1])
    pairs = [meetings[rival] for _, rival in ranked[1:]]
    within = (
        BetterWithin(model=rows[place].model, horizon=horizon)
        for horizon, shorter in claims.by_horizon
        if (place := tests.best(shorter)) is not None
    )
    leader = rows[ranked[0][1]].model
    obstacles = (claims.withheld(pair) for pair in pairs if claims.better(pair) != leader)
    first = next(obstacles)
    is_withheld = all(why and why.model == leader for why in chain([first], obstacles))
    return Claim(
        withheld=first if is_withheld else None,
        better_within=next(within, None),
        periods_needed=claims.claim(pairs[0]).periods_needed,
    )


def _explain(row: ModelRow, fields: Sequence[str], reason: str) -> None:
    for field in fields:
        if getattr(row, field) is None:
            row.reasons.setdefault(field, reason)
