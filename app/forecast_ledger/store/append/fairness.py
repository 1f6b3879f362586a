"""Keeps one sender's huge batches from making a rival late."""

from collections.abc import Mapping, Sequence

from forecast_ledger.ledger.appending import next_time
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import DeadlineNear
from forecast_ledger.records.times import format_instant, to_micros
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.read.deadlines import Deadlines, live_deadlines

_MICROSECONDS_PER_ROW = 10
"""A generous estimate of how long storing a row holds the lock."""


def next_to_share(sizes: Sequence[int]) -> list[int]:
    """Which waiting requests share the next transaction: the oldest, then the smallest that fit."""
    chosen, rows = [0] if sizes else [], 0
    for place in sorted(range(1, len(sizes)), key=sizes.__getitem__):
        if (rows := rows + sizes[place]) > limits.SMALL_BATCH_ROWS:
            break
        chosen.append(place)
    return sorted(chosen)


def neighbours(database: Database, sizes: Sequence[int]) -> Mapping[str, Deadlines]:
    """The studies that writes of these sizes could hold up. Call it before taking the lock."""
    if database.has_one_lock and max(sizes, default=0) > limits.SMALL_BATCH_ROWS:
        return live_deadlines(database)
    return {}


def refuse_if_in_the_way(
    ledger: Ledger, rows: int, now: int, neighbours: Mapping[str, Deadlines]
) -> None:
    """Refuses a large write that might still hold the lock when a deadline passes."""
    if rows <= limits.SMALL_BATCH_ROWS:
        return
    duration = rows * _MICROSECONDS_PER_ROW
    if ledger.study.live and (deadline := _deadline_within(ledger, now, duration)):
        raise _refusal(f"The study has a deadline at {format_instant(deadline)}")
    for study, deadlines in neighbours.items():
        if study != ledger.study.id and deadlines.any_between(now, now + duration):
            raise _refusal("Another study on this server is about to reach a deadline")


def _deadline_within(ledger: Ledger, now: int, duration: int) -> int | None:
    now = next_time(ledger, now)
    lead_times = {to_micros(lead) for plan in ledger.plans.locked for lead in plan.lead_times}
    for lead_time in {0, *lead_times}:
        left = Schedule(ledger).closes_at - (lead_time + now)
        if len(soon := left[(left >= 0) & (left < duration)]):
            return now + int(soon.min())
    return None


def _refusal(cause: str) -> DeadlineNear:
    return DeadlineNear(
        f"{cause}, and a request this large could make others miss it. Nothing was stored. Send "
        f"at most {limits.SMALL_BATCH_ROWS:,} rows at a time, or retry after the deadline."
    )
