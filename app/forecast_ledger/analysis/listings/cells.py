"""Turns the ledger's numbers back into what users sent, a column at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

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


def outcomes(snapshot: Snapshot, events: Ints, codes: Ints) -> list[bool | str | None]:
    """Each event's outcome as a boolean or a label, and None where it has none."""
    labels = snapshot.ledger.events.labels
    if snapshot.study.binary:
        return [None if code < 0 else code == 1 for code in codes.tolist()]
    return [
        None if code < 0 else labels[event][code]
        for event, code in zip(events.tolist(), codes.tolist(), strict=True)
    ]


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
