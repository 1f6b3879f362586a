"""Turns the ledger's numbers back into what users sent, a column at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from forecast_ledger.analysis.forecasts.series import SameWidth, Track
from forecast_ledger.ledger.entries.resolutions import RESOLVED
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.times import format_instant
from forecast_ledger.scoring.arrays import Ints, Mask


def lookup(values: Sequence[Any], numbers: Ints) -> list[Any]:
    return [values[number] for number in numbers.tolist()]


def instants(times: Ints) -> list[str]:
    distinct, numbers = np.unique(times, return_inverse=True)
    exact = np.datetime_as_string(distinct.astype("datetime64[us]")).tolist()
    return lookup([text.removesuffix(".000000") + "Z" for text in exact], numbers)


def optional_instants(times: Sequence[int | None]) -> list[str | None]:
    return [None if time is None else format_instant(time) for time in times]


def outcomes(snapshot: Snapshot, events: Ints, stored: Ints) -> list[Any]:
    """An outcome of each of some events, as a resolver would send it."""
    return list(map(snapshot.kind.sent_outcome, stored.tolist(), labels(snapshot, events)))


def resolved_as(snapshot: Snapshot, events: Ints, resolutions: Ints) -> list[Any]:
    """The outcome that a resolution of each event gives, or None. -1 stands for no resolution."""
    statuses, stored = snapshot.resolutions.of(resolutions)
    given = statuses == RESOLVED
    return spread(given, outcomes(snapshot, events[given], stored[given]))


def listed_values(snapshot: Snapshot, track: Track, blocks: Iterable[SameWidth]) -> list[Any]:
    """A track's forecasts as their field holds them, from all its `blocks`."""
    listed = np.empty(len(track), object)
    for some, values in blocks:
        stated = snapshot.kind.listed_values(values, labels(snapshot, track.events[some]))
        listed[some] = np.fromiter(stated, object)
    return list(listed)


def labels(snapshot: Snapshot, events: Ints) -> Iterator[list[str]]:
    column = snapshot.ledger.events.labels
    return map(column.distinct.__getitem__, column.codes.values[events].tolist())


def spread(shown: Mask, values: list[Any]) -> list[Any]:
    """The values in the places that are `shown`, and None in the others."""
    if len(values) == len(shown):
        return values
    return lookup([None, *values], np.where(shown, np.cumsum(shown), 0))


def entry_columns(snapshot: Snapshot, positions: Ints) -> Columns:
    entries = snapshot.ledger.entries
    return {
        "position": positions.tolist(),
        "recorded_at": instants(entries.recorded_at.values[positions]),
        "sent_by": lookup(entries.sent_by.distinct, entries.sent_by.codes.values[positions]),
    }


def only_event(snapshot: Snapshot, event: str | None) -> Mask:
    """A mask of the event with this id, or of every event if there is no id."""
    if event is None:
        return np.ones(snapshot.event_count, bool)
    return np.equal(snapshot.events, snapshot.ledger.events.number_of.get(event, -1))
