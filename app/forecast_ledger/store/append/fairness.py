"""Keeps one sender's huge batches from making a rival late."""

from collections.abc import Sequence

from forecast_ledger.ledger.appending import next_time
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import DeadlineNear
from forecast_ledger.records.times import format_instant, to_micros

_MICROSECONDS_PER_ROW = 10
"""A generous estimate of how long storing a row holds the lock."""


def next_to_share(sizes: Sequence[int]) -> list[int]:
    """Which of the waiting requests go next: the oldest, and the smallest of the others."""
    chosen, rows = [0] if sizes else [], 0
    for place in sorted(range(1, len(sizes)), key=sizes.__getitem__):
        if (rows := rows + sizes[place]) > limits.SMALL_BATCH_ROWS:
            break
        chosen.append(place)
    return sorted(chosen)


def refuse_if_in_the_way(ledger: Ledger, rows: int, now: int) -> None:
    """Refuses a large write that might still hold the lock when a deadline passes."""
    if rows <= limits.SMALL_BATCH_ROWS or not ledger.study.live:
        return
    now = next_time(ledger, now)
    lead_times = {to_micros(lead) for plan in ledger.plans.locked for lead in plan.lead_times}
    for lead_time in {0, *lead_times}:
        left = Schedule(ledger).closes_at - (lead_time + now)
        if len(soon := left[(left >= 0) & (left < rows * _MICROSECONDS_PER_ROW)]):
            raise DeadlineNear(
                f"The study has a deadline at {format_instant(now + int(soon.min()))}, and a "
                "request this large could make others miss it. Nothing was stored. Send at most "
                f"{limits.SMALL_BATCH_ROWS:,} rows at a time, or retry after the deadline."
            )
