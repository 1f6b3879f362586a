"""Which origins a plan counts, and until when it waits for them. Neither depends on outcomes."""

from datetime import datetime, timedelta
from functools import reduce

import numpy as np

from forecast_ledger.analysis.sample.tags import tagged
from forecast_ledger.analysis.sample.windows import opening_times
from forecast_ledger.ledger.entries.resolutions import VOID
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.results.common import Exclusion
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.records.times import NEVER, to_micros
from forecast_ledger.scoring.arrays import Ints, Mask


def origins_of(snapshot: Snapshot, plan: LockedPlan, lead_time: timedelta) -> Ints:
    """The origin of each event. Under a time-averaged plan, that is when it opens."""
    if plan.time_averaged:
        return opening_times(snapshot)
    return snapshot.closes_at - to_micros(lead_time)


def within(times: Ints, start: datetime | None, end: datetime | None) -> Mask:
    """Which times lie in a window. Both ends are included, and either may be open."""
    inside = np.ones(len(times), bool)
    if start:
        inside &= times >= to_micros(start)
    if end:
        inside &= times <= to_micros(end)
    return inside


def left_out(snapshot: Snapshot, plan: LockedPlan, lead_time: timedelta) -> dict[Exclusion, Mask]:
    """Each reason that a plan has not to count an origin, with the origins that it applies to."""
    origins, live = origins_of(snapshot, plan, lead_time), snapshot.study.live
    reasons: dict[Exclusion, Mask] = {
        "outside_window": ~within(origins, plan.starts_at, plan.ends_at)
    }
    if plan.where:
        reasons["other_tags"] = ~tagged(snapshot, plan.where)
    if plan.max_horizon is not None:
        horizons = _first_horizons(snapshot, plan, lead_time)
        reasons["beyond_horizon"] = horizons > to_micros(plan.max_horizon)
    none = np.zeros(len(origins), bool)
    reasons["before_lock"] = origins < to_micros(plan.locked_at) if live else none
    reasons["before_registration"] = origins < snapshot.registered_at if live else none
    return reasons


def countable(snapshot: Snapshot, plan: LockedPlan, lead_time: timedelta) -> Mask:
    """Which origins a plan can count at all, whatever becomes of their events."""
    return ~reduce(np.logical_or, left_out(snapshot, plan, lead_time).values())


def awaited_until(snapshot: Snapshot, plan: LockedPlan, lead_time: timedelta) -> Ints:
    """When each outcome is due. To put one off beyond the plan's horizon makes it overdue there."""
    if plan.max_horizon is None or not snapshot.schedule.revision:
        return snapshot.resolves_at
    latest = origins_of(snapshot, plan, lead_time) + to_micros(plan.max_horizon)
    return np.minimum(snapshot.resolves_at, latest)


def final_at(snapshot: Snapshot, plan: LockedPlan) -> int | None:
    """When a plan's boards stop changing.

    An event registered after `ends_at` is never countable, and an amendment counts only if the
    boards were not yet final. So once this has passed, it cannot move.
    """
    if plan.ends_at is None or not snapshot.study.live:
        return None
    ends_at = to_micros(plan.ends_at)
    earliest = ends_at + to_micros(plan.settlement)
    for moved_at in snapshot.moved_at[snapshot.moved_at > earliest].tolist():
        until_then = max(earliest, _last_settled(snapshot.earlier(moved_at - 1), plan, ends_at))
        if until_then < moved_at:
            return until_then
        earliest = moved_at
    return max(earliest, _last_settled(snapshot, plan, ends_at))


def _last_settled(snapshot: Snapshot, plan: LockedPlan, ends_at: int) -> int:
    """When the time for the last of a plan's outcomes runs out, by the snapshot's schedule."""
    # Nothing is awaited from a void event, so a mistyped `resolves_at` can be mended by voiding.
    history, last_due = snapshot.resolutions, ends_at
    voided_at = np.append(history.recorded_at, NEVER)[history.first(history.statuses == VOID)]
    for lead_time in plan.lead_times:
        due = np.minimum(awaited_until(snapshot, plan, lead_time), voided_at)
        last_due = int(due.max(where=countable(snapshot, plan, lead_time), initial=last_due))
    # At least a microsecond later, so that an event due the moment it closes has closed.
    return max(last_due + max(to_micros(plan.settlement), 1), to_micros(plan.locked_at))


def _first_horizons(snapshot: Snapshot, plan: LockedPlan, lead_time: timedelta) -> Ints:
    """From origin to due, as each event was defined, so no amendment moves one in or out."""
    events, count = snapshot.ledger.events, snapshot.event_count
    origins = events.closes_at.values[:count] - to_micros(lead_time)
    if plan.time_averaged:
        origins = opening_times(snapshot)
    return events.resolves_at.values[:count] - origins
