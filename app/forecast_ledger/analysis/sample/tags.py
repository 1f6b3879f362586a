"""Choosing events by their tags."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.scoring.arrays import Mask


def parsed(filters: Iterable[str]) -> dict[str, set[str]]:
    """The values that some `name:value` filters give for each name."""
    wanted: dict[str, set[str]] = {}
    for name, _, value in (each.partition(":") for each in filters):
        wanted.setdefault(name, set()).add(value)
    return wanted


def tagged(snapshot: Snapshot, wanted: Mapping[str, Collection[str]]) -> Mask:
    """The events that have one of the wanted values of each tag."""
    if not wanted:
        return np.ones(snapshot.event_count, bool)
    tags, sets = snapshot.ledger.events.tags, [(name, set(v)) for name, v in wanted.items()]
    matches = [all(each.get(name) in values for name, values in sets) for each in tags.distinct]
    return np.array(matches, bool)[tags.codes.values[: snapshot.event_count]]


def values_of(snapshot: Snapshot, name: str, events: Mask) -> list[str]:
    """The values that a tag takes among some events, sorted."""
    tags = snapshot.ledger.events.tags
    codes = np.unique(tags.codes.values[: snapshot.event_count][events]).tolist()
    return sorted({each[name] for code in codes if name in (each := tags.distinct[code])})


def seen(snapshot: Snapshot) -> dict[str, set[str]]:
    """The values that each tag takes among all events."""
    tags, values = snapshot.ledger.events.tags, defaultdict(set)
    for each in tags.distinct[: tags.codes.values[: snapshot.event_count].max(initial=-1) + 1]:
        for name, value in each.items():
            values[name].add(value)
    return dict(values)
