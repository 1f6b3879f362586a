"""Warnings that a score may come from something other than its model's skill."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np

from forecast_ledger.analysis.forecasts import benchmarks
from forecast_ledger.analysis.forecasts.forecasters import Forecasters
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.analysis.losses.ranking import ranks
from forecast_ledger.kinds.probability_kind import ProbabilityKind
from forecast_ledger.records.phrases import counted, in_words
from forecast_ledger.records.results.common import Caveat
from forecast_ledger.records.sent.benchmarks import BaseRateBenchmark
from forecast_ledger.scoring.arrays import Ints, Mask

_LAST_MINUTES, _NEAR_CERTAIN = timedelta(hours=1), 0.95
_WARM_UP = 30
"""Outcomes. With fewer, a base rate is still far from its level."""


def lead_caveats(
    panel: Panel, scores: Mapping[str, float | None], reference: float | None
) -> Iterator[Caveat]:
    """`scores` is what each model is ranked by, and `reference` the benchmark's mean loss."""
    yield from _mixed_keys(panel)
    order = list(ranks(scores))
    if not order or reference is None or not isinstance(panel.scope.snapshot.kind, ProbabilityKind):
        return
    # A relative skill is in units of the benchmark's loss.
    unit = reference if panel.pairwise else 1
    best, second = [*(unit * (scores[model] or 0) for model in order[:2]), reference][:2]
    if 0 < second - best < np.inf:
        yield from _late_updates(panel, order[0], second - best)
    if 0 < reference - best < np.inf:
        yield from _warm_up(panel, order[0], reference - best)


def _mixed_keys(panel: Panel) -> Iterator[Caveat]:
    """The log does not hold roles, so an organiser's key is one that sent a plan or an event."""
    snapshot, ledger = panel.scope.snapshot, panel.scope.snapshot.ledger
    senders = ledger.entries.sent_by.codes.values[: snapshot.position + 1]
    if not senders.any():
        return
    organises = np.zeros(senders.max() + 1, bool)
    organises[senders[[plan.position for plan in snapshot.plans]]] = True
    organises[senders.take(ledger.events.position.values[: snapshot.event_count])] = True

    def mixes(rows: Ints) -> bool:
        by_organiser = organises[senders.take(ledger.forecasts.position.values.take(rows))]
        return bool(by_organiser.any() and not by_organiser.all())

    mixed = [
        f"'{model}'"
        for model in panel.ranked
        if (rows := panel.forecasters.track(model).rows) is not None
        and snapshot.remembered(
            ("mixed keys", model, panel.scope.name),
            partial(mixes, rows),
            reads=panel.forecasters.reads(benchmark=False),
            given=(len(rows), tuple(np.flatnonzero(organises))),
            size=lambda _: 0,
        )
    ]
    if mixed:
        message = (
            f"The forecasts of {in_words(mixed, 'and')} came from an organiser's key as well as "
            "from another. The forecasts listing shows who sent which: ask if all are the model's."
        )
        yield Caveat(code="mixed_keys", message=message)


def _late_updates(panel: Panel, leader: str, lead: float) -> Iterator[Caveat]:
    scope, track = panel.scope, panel.forecasters.track(leader)
    if scope.lead_time >= _LAST_MINUTES or len(scope.snapshot.forecasts_by(leader)) <= len(track):
        return
    before = Forecasters(replace(scope, lead_time=_LAST_MINUTES)).track(leader).where(panel.scored)
    found, after = track.find(before.events)
    before = before.take(found)
    late = (after.rows != before.rows) & _near_certain(after)
    if late.any() and _gain(panel, leader, before.take(late), after.take(late)) >= lead:
        message = (
            f"The lead of '{leader}' rests on {counted(int(late.sum()), 'near-certain update')} in "
            "the last hour before closing, when the outcomes may have been known. Look at the "
            "board at a longer `lead_time`, and close events sooner."
        )
        yield Caveat(code="late_updates", message=message)


def _near_certain(track: Track) -> Mask:
    likeliest = np.empty(len(track))
    for some, block in track.blocks():
        likeliest[some] = np.maximum(block, 1 - block) if block.ndim == 1 else block.max(axis=1)
    return likeliest >= _NEAR_CERTAIN


def _warm_up(panel: Panel, leader: str, advantage: float) -> Iterator[Caveat]:
    benchmark = panel.scope.plan.benchmark
    if not isinstance(benchmark, BaseRateBenchmark) or benchmark.prior is not None:
        return
    rates = benchmarks.base_rate(panel.scope, benchmark)
    enough = min(benchmark.window or _WARM_UP, _WARM_UP)
    early = panel.scored & rates.track.take(rates.seen < enough).covers(len(panel.scored))
    own = panel.forecasters.track(leader).where(early)
    if 2 * _gain(panel, leader, rates.track.find(own.events)[1], own) > advantage:
        message = (
            f"Most of the skill of '{leader}' comes from {counted(len(own), 'origin')} at which "
            f"the base rate had seen fewer than {enough} outcomes. Give it a `prior`, or "
            "start the plan's window later."
        )
        yield Caveat(code="benchmark_warming_up", message=message)


@np.errstate(invalid="ignore")
def _gain(panel: Panel, leader: str, worse: Track, better: Track) -> float:
    """By how much the leader's mean loss falls from one track to another of the same events."""
    score, weights = panel.scope.plan.primary_score, panel.scope.snapshot.weights
    before, after = (
        panel.scorer.losses(track, panel.origins.outcomes, [score])[0][score]
        for track in (worse, better)
    )
    shares = weights[better.events] / weights.sum(where=panel.sample(leader, board=True)[0])
    return float(((before - after) * shares).sum(where=shares > 0))
