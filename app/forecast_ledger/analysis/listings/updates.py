"""Every forecast of one event, as the probability of one outcome."""

import numpy as np

from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.scoring.arrays import Floats


def chances(snapshot: Snapshot, event: str, label: str | None) -> Floats | None:
    """In the order of the log, or None while they are sealed. A binary event has no label.

    Odds and quotes give the probabilities that they imply, with any margin removed in proportion.
    A withdrawal gives NaN.
    """
    events, stored = snapshot.ledger.events, snapshot.ledger.forecasts
    number = events.number_of[event]
    if snapshot.sealed[number]:
        return None
    rows = np.flatnonzero(stored.event.values[: snapshot.forecast_count] == number)
    places = rows
    if label is not None:
        places = stored.start.values[rows] + events.labels[number].index(label)
    return np.where(stored.withdrawn(rows), np.nan, stored.probabilities.values[places])
