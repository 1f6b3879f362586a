"""Picks a model's forecast at each origin: its latest by that instant, unless it withdrew it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Ints, Mask, run_starts


@dataclass
class AtOrigin:
    """One model's forecast at each origin. It includes open events, whose forecasts are sealed."""

    events: Ints
    """The events at whose origin the model has a forecast, ascending."""
    rows: Ints
    """Each forecast's row in the study's table of forecasts."""
    lead_time: int
    _by_age: Ints | None = None
    """The events, sorted by their forecast's age, youngest first."""

    @property
    def nbytes(self) -> int:
        """The memory used, counting `_by_age` but not views of the study's tables."""
        own = (part.nbytes for part in (self.events, self.rows) if part.base is None)
        return self.events.nbytes + sum(own)

    def median_age(self, snapshot: Snapshot, origins: Mask) -> timedelta | None:
        """The median time from a forecast to its origin, over some of the origins."""
        if self._by_age is None:
            order = _ages(snapshot, self.events, self.rows, self.lead_time).argsort()
            self._by_age = self.events.take(order)
        [counted] = origins.take(self._by_age).nonzero()
        if not len(counted):
            return None
        middle = self._by_age.take(counted[(len(counted) - 1) // 2 : len(counted) // 2 + 1])
        rows = self.rows.take(self.events.searchsorted(middle))
        ages = _ages(snapshot, middle, rows, self.lead_time).tolist()
        return timedelta(microseconds=sum(ages) // len(ages))


def forecasts_at_origin(
    snapshot: Snapshot,
    model: str,
    *,
    lead_time: timedelta,
    max_age: timedelta | None,
    model_versions: Sequence[str] = (),
    with_withdrawals: bool = False,
) -> AtOrigin:
    sent = snapshot.forecasts_by(model)

    def compute() -> AtOrigin:
        usable = of_versions(snapshot, sent, model_versions)
        events, rows = _latest(snapshot, usable, to_micros(lead_time), max_age)
        if len(snapshot.ledger.forecasts.withdrawals) and not with_withdrawals:
            standing = ~snapshot.ledger.forecasts.withdrawn(rows)
            events, rows = events[standing], rows[standing]
        if len(events) and events[-1] == len(events) - 1:
            events = snapshot.events[: len(events)]
        return AtOrigin(events, rows, to_micros(lead_time))

    name = ("at origin", model, lead_time, max_age, tuple(model_versions), with_withdrawals)
    return snapshot.remembered(name, compute, given=len(sent), size=lambda found: found.nbytes)


def _ages(snapshot: Snapshot, events: Ints, rows: Ints, lead_time: int) -> Ints:
    ages = snapshot.closes_at.take(events) - lead_time
    ages -= snapshot.issued_at(rows)
    return ages


def of_versions(snapshot: Snapshot, rows: Ints, model_versions: Sequence[str]) -> Ints:
    if not model_versions:
        return rows
    column = snapshot.ledger.versions.model_version
    wanted = [column.code_of.get(version, -1) for version in model_versions]
    return rows[
        np.isin(column.codes.values[snapshot.ledger.forecasts.version.values[rows]], wanted)
    ]


def _latest(
    snapshot: Snapshot, rows: Ints, lead_time: int, max_age: timedelta | None
) -> tuple[Ints, Ints]:
    events = snapshot.ledger.forecasts.event.values.take(rows)
    ages = _ages(snapshot, events, rows, lead_time)
    usable = ages >= 0 if max_age is None else (ages >= 0) & (ages <= to_micros(max_age))
    if usable.all() and (events[1:] > events[:-1]).all():
        return events, rows

    # Sorting one packed key is several times faster than a stable sort by event.
    keys = np.sort((events.astype(np.int64) << 32 | np.arange(len(rows)))[usable])
    events, order = (keys >> 32).astype(np.int32), keys & 0xFFFFFFFF
    rows, firsts = rows.take(order), run_starts(events)
    if len(firsts) == len(events):
        return events, rows

    # The youngest forecast of an event wins, and among equals the later entry.
    ages = ages.take(order)
    youngest = np.repeat(np.minimum.reduceat(ages, firsts), np.diff(firsts, append=len(events)))
    return events[firsts], np.maximum.reduceat(np.where(ages == youngest, rows, -1), firsts)
