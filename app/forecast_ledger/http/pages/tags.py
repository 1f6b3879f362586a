"""The tags that pages offer, to filter by or to split a board by."""

from itertools import islice

from forecast_ledger.analysis.sample import tags
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records import limits

_OFFERED = 200
_VALUE_BYTES = 8


def filters(snapshot: Snapshot) -> list[str]:
    """Some that would match an event. Tags with few values come first."""
    found = (f"{name}:{value}" for name, values in _values(snapshot).items() for value in values)
    return list(islice(found, _OFFERED))


def sliceable(snapshot: Snapshot) -> list[str]:
    """The names of those with few enough values for a board each."""
    names = [name for name, values in _values(snapshot).items() if 1 < len(values) <= limits.SLICES]
    return names[: limits.TAGS]


def _values(snapshot: Snapshot) -> dict[str, list[str]]:
    def compute() -> dict[str, list[str]]:
        values = tags.seen(snapshot)
        names = sorted(values, key=lambda name: (len(values[name]), name))
        return {name: sorted(values[name])[:_OFFERED] for name in names}

    return snapshot.remembered(
        "tag values",
        compute,
        reads=["events"],
        size=lambda found: _VALUE_BYTES * sum(map(len, found.values())),
    )
