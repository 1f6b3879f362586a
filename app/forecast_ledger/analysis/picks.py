"""Picks a model's forecast at each origin: its latest one at or before that instant."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Ints, Mask


def pick(
    snapshot: Snapshot,
    model: str,
    *,
    lead_time: timedelta,
    max_age: timedelta | None,
    model_versions: Sequence[str] = (),
) -> tuple[Ints, Ints]:
    """The events at whose origin a model has a forecast, ascending, and each forecast's number.

    Forecasts of open events are among them, and may be sealed.
    """
    rows = snapshot.forecasts_by(model)
    return snapshot.ledger.memo.get(
        ("picks", model, lead_time, max_age, tuple(model_versions)),
        len(rows),
        lambda: _latest(snapshot, _of_versions(snapshot, rows, model_versions), lead_time, max_age),
        size=lambda picks: 2 * picks[0].nbytes,
    )


def median_age(
    snapshot: Snapshot,
    model: str,
    origins: Mask,
    *,
    lead_time: timedelta,
    max_age: timedelta | None,
    model_versions: Sequence[str] = (),
) -> timedelta | None:
    """Of the forecasts that `pick` gives at some of the origins."""
    events, rows = pick(
        snapshot, model, lead_time=lead_time, max_age=max_age, model_versions=model_versions
    )
    youngest_first = snapshot.ledger.memo.get(
        ("ages", model, lead_time, max_age, tuple(model_versions)),
        len(snapshot.forecasts_by(model)),
        lambda: events.take(_ages(snapshot, events, rows, lead_time).argsort()),
        size=lambda made: made.nbytes,
    )
    counted = np.flatnonzero(origins.take(youngest_first))
    if not len(counted):
        return None
    middle = youngest_first[counted[[(len(counted) - 1) // 2, len(counted) // 2]]]
    ages = _ages(snapshot, middle, rows[events.searchsorted(middle)], lead_time)
    return timedelta(microseconds=int(ages.sum()) // 2)


def _ages(snapshot: Snapshot, events: Ints, rows: Ints, lead_time: timedelta) -> Ints:
    ages = snapshot.closes_at.take(events) - to_micros(lead_time)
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
) -> tuple[Ints, Ints]:
    events = snapshot.ledger.forecasts.event.values.take(rows)
    ages = _ages(snapshot, events, rows, lead_time)
    usable = ages >= 0 if max_age is None else (ages >= 0) & (ages <= to_micros(max_age))

    # Sorting one packed key is several times faster than a stable sort by event.
    keys = np.sort((events.astype(np.int64) << 32 | np.arange(len(rows)))[usable])
    events, order = (keys >> 32).astype(np.int32), keys & 0xFFFFFFFF
    rows = rows.take(order)
    firsts = np.flatnonzero(np.diff(events, prepend=-1))
    if len(firsts) == len(events):
        return events, rows

    # The youngest forecast of an event wins, and among equals the later entry.
    ages = ages.take(order)
    youngest = np.repeat(np.minimum.reduceat(ages, firsts), np.diff(firsts, append=len(events)))
    return events[firsts], np.maximum.reduceat(np.where(ages == youngest, rows, -1), firsts)
