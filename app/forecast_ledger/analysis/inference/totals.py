"""The sums that the tests need, by blocks of periods. A resolution changes only its own block."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from forecast_ledger.analysis.inference.bets import Bets
from forecast_ledger.analysis.inference.design import Design
from forecast_ledger.analysis.losses.issued import IssuedOrigins, PeriodBlock
from forecast_ledger.analysis.losses.pair_differences import Filling, Pair
from forecast_ledger.scoring.arrays import Floats, Ints, run_sums
from forecast_ledger.scoring.inference import guarded
from forecast_ledger.scoring.inference.differences import FORFEITED, OVERDUE, SETTLED, Differences
from forecast_ledger.scoring.inference.guarded import Moments


class Tally(NamedTuple):
    """One value for each pair."""

    losses: Floats
    origins: Floats
    unsettled: Floats
    overdue: Floats
    pending_periods: Floats
    unbounded_bets: Floats


class Totals(NamedTuple):
    moments: Floats
    """By field of `Moments`, and pair."""
    tally: Floats
    """By field of `Tally`, and pair."""
    wealth: Floats
    """From `Bets.wealth`: by part, stake, direction and pair. It is empty if there are no bets."""
    early_origins: Floats
    window_weights: Floats
    """By pair, and place in `windows`."""
    windows: Ints
    series: Floats
    """The differences and the weights, by pair and period, if the design needs them."""
    units: Floats

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, cells: Differences, design: Design, units: Floats | None = None) -> Self:
        """`units` are those that earlier periods have bet in."""
        count, counted, states = len(cells.weights), cells.counted, cells.states
        units = np.full(count, design.unit) if units is None else units
        moments, wealth, unbounded = Moments.by_period(cells), np.empty(0), np.zeros(count)
        if design.bets:
            bets = Bets.of(cells, units, design)
            wealth, unbounded, units = bets.wealth(), bets.unbounded.sum(axis=1), bets.units
        pending = cells.by_period(cells.origins, (states != SETTLED) & (states != FORFEITED))
        tally = Tally(
            losses=cells.losses.sum(axis=1),
            origins=cells.origins.sum(axis=1, where=counted),
            unsettled=cells.origins.sum(axis=1, where=cells.unsettled),
            overdue=cells.origins.sum(axis=1, where=states == OVERDUE),
            pending_periods=np.sign(pending).sum(axis=1),
            unbounded_bets=unbounded,
        )
        series = [moments.total, moments.weight] if design.needs_series else np.empty((2, count, 0))
        return cls(
            np.array([part.sum(axis=1) for part in moments]),
            np.array(tally),
            wealth,
            guarded.early_origins(cells.by_period(cells.origins, counted)),
            *_by_window(cells.weights[:, counted], cells.windows[counted]),
            np.array(series),
            units,
        )

    @classmethod
    @np.errstate(invalid="ignore")
    def joined(cls, runs: Sequence[Self]) -> Self:
        """The totals of some consecutive runs of periods, as one."""
        parts = list(zip(*runs, strict=True))
        added = (sum(part[1:], part[0]) for part in parts[:3])
        return cls._make(
            [*added, *(np.concatenate(p, axis=-1) for p in parts[3:7]), runs[-1].units]
        )

    def overlaps(self) -> tuple[Ints, Floats]:
        weights, windows = _by_window(self.window_weights, self.windows)
        return guarded.overlaps(windows, weights)


def _by_window(weights: Floats, windows: Ints) -> tuple[Floats, Ints]:
    """Sums the columns that have the same window. A window of 1 is always among them."""
    distinct, order = np.union1d(windows, [1]), windows.argsort(kind="stable")
    places = distinct.searchsorted(windows[order])
    return run_sums(places, weights[:, order], len(distinct)), distinct


def pair_totals(
    issued: IssuedOrigins,
    pairs: tuple[Pair, ...],
    filling: Filling,
    design: Design,
    purpose: Hashable,
) -> Totals:
    """`purpose` names what is remembered."""
    scope, reads = issued.panel.scope, issued.panel.forecasters.reads()
    name = "totals", purpose, scope.name, filling, issued.horizon, design.bets
    runs: list[Totals] = []
    units = np.full(len(pairs), design.unit)
    for number, block in enumerate(issued.blocks(pairs, filling)):
        overlap = design.overlap if design.bets else None
        totals = scope.snapshot.remembered(
            (name, number),
            partial(_of_block, block, design, units),
            reads=reads,
            given=(block.inputs, units.tobytes(), overlap, design.needs_series),
            size=partial(_nbytes, block),
        )
        runs.append(totals)
        units = totals.units
    return Totals.joined(runs)


def _of_block(block: PeriodBlock, design: Design, units: Floats) -> Totals:
    return Totals.of(block.differences(), design, units)


def _nbytes(block: PeriodBlock, totals: Totals) -> int:
    return block.nbytes + sum(part.nbytes for part in totals)
