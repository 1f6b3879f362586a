"""Where each event stands, whatever the plan."""

import numpy as np

from forecast_ledger.ledger.entries.resolutions import DISPUTED, UNRESOLVED, VOID
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.sent.events import EventState
from forecast_ledger.scoring.arrays import Ints, Mask

EVENT_STATES: tuple[EventState, ...] = ("void", "open", "disputed", "pending", "resolved")


def event_states(snapshot: Snapshot) -> Ints:
    """For each event, the index of the first of `EVENT_STATES` that applies."""
    statuses = _statuses(snapshot)
    pending = (statuses == UNRESOLVED) | ~snapshot.due
    tests = [statuses == VOID, ~snapshot.closed, statuses == DISPUTED, pending]
    return np.select(tests, range(len(tests)), len(tests))


def in_state(snapshot: Snapshot, state: EventState) -> Mask:
    return np.equal(event_states(snapshot), EVENT_STATES.index(state))


def overdue(snapshot: Snapshot, *, or_disputed: bool = False) -> Mask:
    """The events whose outcome is due and has not been sent, and perhaps due ones in dispute."""
    awaited = (UNRESOLVED, DISPUTED) if or_disputed else (UNRESOLVED,)
    return snapshot.due & snapshot.closed & np.isin(_statuses(snapshot), awaited)


def _statuses(snapshot: Snapshot) -> Ints:
    return snapshot.resolutions.of(snapshot.resolutions.latest).statuses
