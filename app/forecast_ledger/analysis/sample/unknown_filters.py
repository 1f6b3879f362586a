"""Filters that name a tag or a version that a study does not have, which is usually a slip."""

import numpy as np

from forecast_ledger.analysis.sample.tags import seen
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked.queries import View

_NAMED = 5


def unknown_filter(snapshot: Snapshot, view: View) -> str | None:
    """What to tell the reader, if anything."""
    tags = sorted(set(view.tag) - _tags(snapshot)) if view.tag else []
    versions = sorted(set(view.model_version) - _versions(snapshot)) if view.model_version else []
    unknown = [f"No event has the tag '{tag}'." for tag in tags]
    unknown += [f"No closed origin has a forecast of version '{name}'." for name in versions]
    return " ".join([*unknown[:_NAMED], "Check the filter's spelling."]) if unknown else None


def _tags(snapshot: Snapshot) -> set[str]:
    return {f"{name}:{value}" for name, values in seen(snapshot).items() for value in values}


def _versions(snapshot: Snapshot) -> set[str]:
    """The model versions used at closed events. A sealed forecast's version must stay secret."""
    ledger, count = snapshot.ledger, snapshot.forecast_count
    closed = snapshot.closed.take(ledger.forecasts.event.values[:count])
    used = np.flatnonzero(np.bincount(ledger.forecasts.version.values[:count][closed]))
    return {ledger.versions.all[number][1] for number in used.tolist()}
