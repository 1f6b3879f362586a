"""Where each event stands whatever the plan, and who still has something to send for it."""

from collections.abc import Collection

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


def next_due(snapshot: Snapshot, model: str, revoked: Collection[str] = ()) -> Ints:
    """For each event, the next origin at which a model would be missing, or `NEVER`.

    What a `revoked` key sent is owed again. A withdrawal is an answer, and anyone may ask what a
    model owes, so it must look like any other sealed forecast.
    """
    due = np.full(snapshot.event_count, NEVER)
    if model in snapshot.retired_at or snapshot.abandoned_at is not None:
        return due
    senders, positions = snapshot.ledger.entries.sent_by, snapshot.ledger.forecasts.position.values
    distrusted = [senders.code_of.get(key, -1) for key in revoked]
    accepting = snapshot.resolutions.latest < 0
    for plan in (p for p in snapshot.plans if p.models is None or model in p.named_models):
        for lead_time in plan.lead_times:
            origins = snapshot.closes_at - to_micros(lead_time)
            owed = accepting & (origins >= snapshot.at) & countable(snapshot, plan, origins)
            sent = forecasts_at_origin(
                snapshot, model, lead_time=lead_time, max_age=plan.max_age, with_withdrawals=True
            )
            trusted = ~np.isin(senders.codes.values[positions[sent.rows]], distrusted)
            owed[sent.events[trusted]] = False
            np.minimum(due, origins, out=due, where=owed)
    return due
