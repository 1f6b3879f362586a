"""Picks a model's forecast at each origin: its latest one at or before that instant."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.times import MICROSECOND, to_micros
from forecast_ledger.scoring.arrays import Ints, Mask, run_starts


@dataclass
class Picks:
    """Forecasts of open events are among them, and may be sealed."""

    events: Ints
    """Those at whose origin the model has a forecast, ascending."""
    rows: Ints
    """The number of each forecast."""
    lead_time: int
    _youngest_first: Ints | None = None

    def median_age(self, snapshot: Snapshot, origins: Mask) -> timedelta | None:
        """Of the forecasts at some of the origins."""
        if self._youngest_first is None:
            ages = _ages(snapshot, self.events, self.rows, self.lead_time)
            self._youngest_first = self.events.take(ages.argsort())
        [counted] = origins.take(self._youngest_first).nonzero()
        if not len(counted):
            return None
        middle = self._youngest_first.take(
            counted.take([(len(counted) - 1) // 2, len(counted) // 2])
        )
        rows = self.rows.take(self.events.searchsorted(middle))
        return MICROSECOND * (sum(_ages(snapshot, middle, rows, self.lead_time).tolist()) // 2)


def pick(
    snapshot: Snapshot,
    model: str,
    *,
    lead_time: timedelta,
    max_age: timedelta | None,
    model_versions: Sequence[str] = (),
) -> Picks:
    sent = snapshot.forecasts_by(model)
    return snapshot.ledger.memo.get(
        ("picks", model, lead_time, max_age, tuple(model_versions)),
        len(sent),
        lambda: _latest(snapshot, _of_versions(snapshot, sent, model_versions), lead_time, max_age),
        size=lambda picks: (2 if picks.rows is sent else 3) * picks.events.nbytes,
    )


def _ages(snapshot: Snapshot, events: Ints, rows: Ints, lead_time: int) -> Ints:
    ages = snapshot.closes_at.take(events) - lead_time
    ages -= snapshot.ledger.forecasts.issued_at.values.take(rows)
    return ages


def _of_versions(snapshot: Snapshot, rows: Ints, model_versions: Sequence[str]) -> Ints:
    if not model_versions:
        return rows
    column = snapshot.ledger.versions.model_version
    wanted = [column.code_of.get(version, -1) for version in model_versions]
    return rows[
        np.isin(column.codes.values[snapshot.ledger.forecasts.version.values[rows]], wanted)
    ]


def _latest(
    snapshot: Snapshot, rows: Ints, lead_time: timedelta, max_age: timedelta | None
) -> Picks:
    events, lead = snapshot.ledger.forecasts.event.values.take(rows), to_micros(lead_time)
    ages = _ages(snapshot, events, rows, lead)
    usable = ages >= 0 if max_age is None else (ages >= 0) & (ages <= to_micros(max_age))
    if usable.all() and (events[1:] > events[:-1]).all():
        return Picks(events, rows, lead)

    # Sorting one packed key is several times faster than a stable sort by event.
    keys = np.sort((events.astype(np.int64) << 32 | np.arange(len(rows)))[usable])
    events, order = (keys >> 32).astype(np.int32), keys & 0xFFFFFFFF
    rows, firsts = rows.take(order), run_starts(events)
    if len(firsts) == len(events):
        return Picks(events, rows, lead)

    # The youngest forecast of an event wins, and among equals the later entry.
    ages = ages.take(order)
    youngest = np.repeat(np.minimum.reduceat(ages, firsts), np.diff(firsts, append=len(events)))
    latest = np.maximum.reduceat(np.where(ages == youngest, rows, -1), firsts)
    return Picks(events[firsts], latest, lead)
