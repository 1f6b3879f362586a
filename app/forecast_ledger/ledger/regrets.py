"""Warnings about a plan or new events that are valid but may be mistakes. Replies list them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.sent.benchmarks import ModelBenchmark
from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.times import format_duration, to_micros

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger


def of_plan(ledger: Ledger, plan: Plan, now: int) -> Iterator[str]:
    """`ledger` is the study before the plan is locked. For a first plan it is empty."""
    if isinstance(plan.benchmark, ModelBenchmark):
        rosters = (model for each in [plan, *ledger.plans.locked] for model in each.models or ())
        if plan.benchmark.model not in {*rosters, *plan.pool_ids, *ledger.versions.model.code_of}:
            yield (
                f"The benchmark, '{plan.benchmark.model}', is on no roster and has sent nothing. "
                "Nothing is scored until forecasts come under exactly that id."
            )
    if not ledger.study.live:
        return
    if plan.ends_at is None:
        yield (
            "The plan has no `ends_at`, so its board never becomes final, and never gets the "
            "sharper fixed-sample test."
        )
    elif to_micros(plan.ends_at) < now:
        yield "The plan's `ends_at` has passed, so it can count no origin."
    closes_at = Schedule(ledger).closes_at
    if late := _past_lead_time(plan, closes_at[closes_at >= now], now):
        yield f"The plan {late}"


def of_events(ledger: Ledger, closes_at: Sequence[int], now: int) -> Iterator[str]:
    """Notes about some events that are defined `now`."""
    for plan in ledger.plans.locked if ledger.study.live else ():
        running = plan.ends_at is None or now <= to_micros(plan.ends_at)
        if running and (late := _past_lead_time(plan, closes_at, now)):
            yield f"Plan {plan.number} {late}"


def _past_lead_time(plan: Plan, closes_at: ArrayLike, now: int) -> str | None:
    lead_time = plan.lead_times[0]
    if not (lead_time and (late := int(np.sum(np.less(closes_at, now + to_micros(lead_time)))))):
        return None
    return (
        f"will not count {counted(late, 'event')} at its lead time of "
        f"{format_duration(lead_time)}, since less time than that is left before closing."
    )
