"""What a result is about: a moment, a plan, a lead time, and any filters or what-ifs."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from forecast_ledger.analysis.sample import eligibility, unknown_filters, what_if
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.common import Change
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.records.times import format_duration, format_instant, from_micros, to_micros
from forecast_ledger.scoring.arrays import Ints, Mask

Value = TypeVar("Value")


@dataclass(frozen=True)
class Scope:
    snapshot: Snapshot
    plan: LockedPlan
    """The plan that applies, which in a what-if is not quite the one that was locked."""
    lead_time: timedelta
    view: View
    exploratory: bool
    final_at: int | None
    changes: dict[str, Change]
    family: int = 1
    """How many boards share the plan's level, as the slices of one do."""

    @classmethod
    def of(cls, snapshot: Snapshot, view: View) -> Self:
        if view.plan > len(snapshot.plans):
            message = f"Ask for a plan from 1 to {len(snapshot.plans)}."
            raise Invalid.about("plan", Code.NO_SUCH_PLAN, message)
        plan = snapshot.plans[view.plan - 1]
        lead_time = plan.lead_times[0] if view.lead_time is None else view.lead_time
        if lead_time and plan.time_averaged:
            message = "The plan averages over time, so it has no lead time. Leave this out."
            raise Invalid.about("lead_time", Code.NOT_ALLOWED, message)
        exploratory = (
            view.exploratory
            or bool(_filters(view))
            or lead_time not in plan.lead_times
            or (plan.number > 1 and not snapshot.study.live)
        )
        final_at = None if view.exploratory else eligibility.final_at(snapshot, plan)
        if final_at is not None and final_at <= snapshot.at:
            snapshot = snapshot.earlier(final_at)
        # A filter or a what-if keeps the plan's last moment, so it differs only in what was asked.
        changes = what_if.changes(snapshot, plan, view)
        plan = plan.model_copy(update={field: change.used for field, change in changes.items()})
        return cls(snapshot, plan, lead_time, view, exploratory or bool(changes), final_at, changes)

    @property
    def final(self) -> bool:
        return self.final_at == self.snapshot.at

    @property
    def fixed(self) -> bool:
        """Whether the sample is fixed, so that it is tested just once."""
        return self.final or not self.snapshot.study.live

    @property
    def registered(self) -> bool:
        is_kept = self.snapshot.abandoned_at is None
        return self.snapshot.study.live and is_kept and not self.exploratory

    @property
    def primary(self) -> bool:
        """Only one lead time can confirm, or a reader could pick whichever turned out best."""
        return self.registered and self.lead_time == self.plan.lead_times[0]

    @cached_property
    def period_over(self) -> Mask:
        """The origins whose period no more events can join."""
        if self.fixed:
            return self.origins < self.snapshot.at
        length = to_micros(self.plan.period)
        return self.origins < self.snapshot.at // length * length

    @cached_property
    def origins(self) -> Ints:
        """The origin of each event."""
        return eligibility.origins_of(self.snapshot, self.plan, self.lead_time)

    @property
    def origins_name(self) -> Hashable:
        """Equal for scopes that give the same events the same origins."""
        if not self.plan.time_averaged:
            return self.lead_time
        return "opening", self.snapshot.study.live or self.snapshot.forecast_count

    @cached_property
    def deadlines(self) -> Ints:
        """For each event, the last instant at which a forecast can be made and count."""
        return self.snapshot.closes_at - to_micros(self.lead_time)

    @cached_property
    def filters(self) -> dict[str, list[str]]:
        """The filters and what-ifs, as the parameters that ask for them, each spelled one way."""
        return _filters(self.view) | what_if.parameters(self.changes)

    @cached_property
    def unknown_filter(self) -> str | None:
        return unknown_filters.unknown_filter(self.snapshot, self.view)

    @property
    def parameters(self) -> dict[str, list[str]]:
        """All that asks for this view but its moment."""
        view = {"plan": [str(self.plan.number)], **self.filters}
        if self.lead_time != self.plan.lead_times[0]:
            view["lead_time"] = [format_duration(self.lead_time)]
        return view

    @cached_property
    def name(self) -> Hashable:
        """Equal for scopes that differ only in their moment.

        What is remembered about a plan goes under this. The plan's number alone would confuse it
        with its what-ifs.
        """
        filters = tuple((name, *values) for name, values in self.filters.items())
        standing = self.exploratory, self.final_at is None, self.family
        return self.plan.number, self.lead_time, standing, filters

    @cached_property
    def phase(self) -> Hashable:
        """Among scopes of one name, equal only if their results differ just in `as_of.at`."""
        snapshot = self.snapshot
        passed = (snapshot.closed, snapshot.due, self.origins < snapshot.at)
        period = snapshot.at // to_micros(self.plan.period) if snapshot.study.live else None
        counts = tuple(int(np.count_nonzero(mask)) for mask in passed)
        return snapshot.position, counts, period, self.final

    def remembered(
        self, name: Hashable, compute: Callable[[], Value], *, size: Callable[[Value], int]
    ) -> Value:
        """A whole result, computed again only once the study has moved on."""
        return self.snapshot.remembered((name, self.name), compute, given=self.phase, size=size)

    def header(self) -> dict[str, Any]:
        """The fields of `Result`."""
        return {
            "study": self.snapshot.study.id,
            "pre_registered": self.snapshot.study.live,
            "exploratory": self.exploratory,
            "final": self.final,
            "final_at": None if self.final_at is None else from_micros(self.final_at),
            "plan": self.plan,
            "what_if": self.changes,
            "plans_tried": len(self.snapshot.plans),
            "lead_time": self.lead_time,
            "filters": self.filters,
            "unknown_filter": self.unknown_filter,
            "as_of": self.snapshot.moment,
        }


def _filters(view: View) -> dict[str, list[str]]:
    filters = {
        "tag": sorted(set(view.tag)),
        "model_version": sorted(set(view.model_version)),
        "since": [format_instant(view.since)] if view.since else [],
        "until": [format_instant(view.until)] if view.until else [],
    }
    return {name: values for name, values in filters.items() if values}
