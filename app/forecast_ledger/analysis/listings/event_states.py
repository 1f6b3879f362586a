"""Where each event stands whatever the plan, and who still has something to send for it."""

import numpy as np

from forecast_ledger.analysis.forecasts.at_origin import forecasts_at_origin
from forecast_ledger.analysis.sample.scope import countable
from forecast_ledger.ledger.entries.resolutions import DISPUTED, UNRESOLVED, VOID
from forecast_ledger.ledger.snapshot import Snapshot, Standing
from forecast_ledger.records.sent.events import EventState
from forecast_ledger.records.times import NEVER, to_micros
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


def next_due(snapshot: Snapshot, model: str) -> Ints:
    """For each event, the next origin at which a model would be missing, or `NOT_STATED`."""
    due = np.full(snapshot.event_count, NEVER)
    accepting = snapshot.resolutions.latest < 0
    for plan in (p for p in snapshot.plans if p.models is None or model in p.named_models):
        for lead_time in plan.lead_times:
            origins = snapshot.closes_at - to_micros(lead_time)
            owed = accepting & (origins >= snapshot.at) & countable(snapshot, plan, origins)
            owed[
                forecasts_at_origin(
                    snapshot, model, lead_time=lead_time, max_age=plan.max_age
                ).events
            ] = False
            np.minimum(due, origins, out=due, where=owed)
    return due
