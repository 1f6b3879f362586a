"""What moved each score between two moments.

Let m be a model's mean loss then, and W the weight scored now. An origin with loss l and weight w
accounts for w (l - m) / W if it is scored now, less the same of its earlier loss if it was scored
then. These parts add up to the change in the mean, in no particular order, and an origin that has
not changed has none. Each origin has one cause, so the causes add up too.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import get_args

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses import ranking
from forecast_ledger.analysis.losses.by_origin import Sample
from forecast_ledger.analysis.losses.standings import standings
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.entries.resolutions import VOID
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.changes import Cause, Changes, ChangesQuery, ModelChange, Mover
from forecast_ledger.records.times import format_instant, to_micros
from forecast_ledger.scoring.arrays import Floats, Ints, Mask

CAUSES: tuple[Cause, ...] = get_args(Cause)
USUAL_SPAN = timedelta(days=7)
_MOVERS, _ROW_BYTES = 5, 4_000


def changes(now: Scope, query: ChangesQuery) -> Changes:
    then = replace(now, snapshot=_since(now, query))
    found = now.remembered(
        ("changes", then.phase),
        lambda: _compute(then, now),
        size=lambda found: _ROW_BYTES * (len(found.models) + 1),
    )
    return found.model_copy(update={"as_of": now.snapshot.moment, "since": then.snapshot.moment})


def _since(now: Scope, query: ChangesQuery) -> Snapshot:
    """The moment asked for, held between the plan's lock and its final board."""
    snapshot, times = now.snapshot, now.snapshot.ledger.entries.recorded_at.values
    if query.from_position is None:
        usual = int(times[snapshot.position]) - to_micros(USUAL_SPAN)
        at = usual if query.from_at is None else to_micros(query.from_at)
        if at > snapshot.at and not now.final:
            message = f"Ask for a time up to {format_instant(snapshot.at)}."
            raise Invalid.about("from_at", Code.NO_SUCH_MOMENT, message)
    elif query.from_at is not None:
        raise Invalid.about("from_at", Code.NOT_ALLOWED, "Send this or `from_position`, not both.")
    elif query.from_position > snapshot.position and not now.final:
        message = f"Ask for a position up to {snapshot.position}."
        raise Invalid.about("from_position", Code.NO_SUCH_MOMENT, message)
    else:
        at = (
            int(times[query.from_position])
            if query.from_position <= snapshot.position
            else snapshot.at
        )
    return snapshot.earlier(min(max(at, to_micros(now.plan.locked_at)), snapshot.at))


class _Board:
    """The scores and ranks of one moment. Its arrays have a value for each of `event_count`."""

    def __init__(self, scope: Scope, event_count: int) -> None:
        self.panel = panel = Panel(scope)
        self._score, added = scope.plan.primary_score, event_count - scope.snapshot.event_count
        found = standings(panel, scope.plan.matching, [self._score], "changes")
        self.scores = {
            name: found.means(name).scores[self._score] for name in [BENCHMARK, *panel.ranked]
        }
        self.ranks = ranking.ranks(found.order(self._score))
        origins, history = panel.origins, scope.snapshot.resolutions
        self.scored, self.resolved, self.void, self.had_outcome, self.outcomes = (
            np.pad(column, (0, added))
            for column in (
                panel.scored,
                origins.resolved,
                origins.statuses == VOID,
                origins.states["disputed"] & (history.first_outcome >= 0),
                origins.outcomes,
            )
        )

    def excess(self, name: str, mean: float, events: Ints) -> Floats:
        """A forecaster's loss less a mean at some events, or 0 where it is not scored."""
        own = self.panel.sample(name, board=True)[0]
        scored = np.pad(own, (0, len(self.scored) - len(own)))[events]
        excess = np.zeros(len(events))
        chosen = np.zeros_like(own)
        chosen[events[scored]] = True
        losses = Sample(self.panel, chosen, [self._score]).performance(name).losses[self._score]
        excess[scored] = losses - mean
        return excess


def _compute(earlier: Scope, scope: Scope) -> Changes:
    count, weights = scope.snapshot.event_count, scope.snapshot.weights
    # The present comes second, so that it is what stays remembered for the next board.
    then, now = _Board(earlier, count), _Board(scope, count)
    causes = _causes(then, now)
    changed = causes != CAUSES.index("forecasts")
    # Only in history can a forecast arrive, or a base rate change, after its event was scored.
    suspect = changed if scope.snapshot.study.live else np.ones(count, bool)
    events = np.flatnonzero(suspect & (then.scored | now.scored) & (weights > 0))

    def row(name: str) -> ModelChange:
        before, after = then.scores.get(name), now.scores.get(name)
        found = ModelChange(
            model=name,
            rank_then=then.ranks.get(name),
            rank_now=now.ranks.get(name),
            score_then=before,
            score_now=after,
            change=None,
            causes=None,
            events=[],
        )
        if before is not None and after is not None and math.isfinite(before + after):
            shares = weights[events] / weights.sum(where=now.panel.sample(name, board=True)[0])
            parts = shares * (now.excess(name, before, events) - then.excess(name, before, events))
            changed[events[parts != 0]] = True
            sums = np.bincount(causes[events], parts, len(CAUSES)).tolist()
            found.change, found.causes = after - before, dict(zip(CAUSES, sums, strict=True))
            found.events = _movers(scope.snapshot.ledger.events.ids, events, parts, causes)
        return found

    benchmark, rows = row(BENCHMARK), list(map(row, sorted({*then.ranks, *now.ranks})))
    counts = np.bincount(causes[changed], minlength=len(CAUSES)).tolist()
    return Changes(
        **scope.header(),
        since=earlier.snapshot.moment,
        scored_then=int(then.scored.sum()),
        scored_now=int(now.scored.sum()),
        origins=dict(zip(CAUSES, counts, strict=True)),
        newly_ranked=sorted(now.ranks.keys() - then.ranks),
        no_longer_ranked=sorted(then.ranks.keys() - now.ranks),
        benchmark=benchmark,
        models=sorted(rows, key=lambda row: row.rank_now or math.inf),
    )


def _causes(then: _Board, now: _Board) -> Ints:
    """For each event, the place in `CAUSES` of the first that applies, or else of `forecasts`."""
    joined, left = now.scored & ~then.scored, then.scored & ~now.scored
    tests: dict[Cause, Mask] = {
        "voids": left & now.void,
        "matching": joined & then.resolved | left & now.resolved,
        "corrections": left
        | joined & (then.void | then.had_outcome)
        | then.scored & (then.outcomes != now.outcomes),
        "new_outcomes": joined,
    }
    places = [CAUSES.index(cause) for cause in tests]
    return np.select(list(tests.values()), places, CAUSES.index("forecasts"))


def _movers(ids: Sequence[str], events: Ints, parts: Floats, causes: Ints) -> list[Mover]:
    largest = np.argsort(-np.abs(parts), kind="stable")[:_MOVERS]
    return [
        Mover(event=ids[event], cause=CAUSES[causes[event]], change=part)
        for event, part in zip(events[largest].tolist(), parts[largest].tolist(), strict=True)
        if part
    ]
