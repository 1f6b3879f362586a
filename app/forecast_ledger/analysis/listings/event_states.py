"""Where each event stands, whatever the plan."""

import numpy as np

from forecast_ledger.ledger.entries.resolutions import DISPUTED, UNRESOLVED, VOID
from forecast_ledger.ledger.snapshot import Snapshot, Standing
from forecast_ledger.records.sent.events import EventState
from forecast_ledger.scoring.arrays import Ints, Mask

EVENT_STATES: tuple[EventState, ...] = ("void", "open", "disputed", "pending", "resolved")


def standing(snapshot: Snapshot) -> Standing:
    return snapshot.resolutions.of(snapshot.resolutions.latest)


def event_states(snapshot: Snapshot) -> Ints:
    """For each event, the index of the first of `EVENT_STATES` that applies."""
    statuses = standing(snapshot).statuses
    pending = (statuses == UNRESOLVED) | ~snapshot.due
    tests = [statuses == VOID, ~snapshot.closed, statuses == DISPUTED, pending]
    return np.select(tests, range(len(tests)), len(tests))


def overdue(snapshot: Snapshot) -> Mask:
    """The events whose outcome is due, and that have none or are in dispute."""
    return (
        snapshot.due
        & snapshot.closed
        & np.isin(standing(snapshot).statuses, (UNRESOLVED, DISPUTED))
    )
