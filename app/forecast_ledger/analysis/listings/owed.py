"""Which forecasts each model still owes, and by when."""

from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.at_origin import forecasts_at_origin
from forecast_ledger.analysis.sample.eligibility import countable
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Ints


class Due(NamedTuple):
    """Some distinct events, with a deadline for each. The earliest comes first."""

    events: Ints
    times: Ints

    @classmethod
    def earliest(cls, events: Ints, times: Ints) -> "Due":
        """An event that comes more than once keeps its first deadline."""
        order = np.lexsort((events, times))
        order = order[np.sort(np.unique(events[order], return_index=True)[1])]
        return cls(events[order], times[order])


class _Call(NamedTuple):
    """The events that one plan can still be sent forecasts of, at one lead time."""

    plan: LockedPlan
    lead_time: timedelta
    models: set[str] | None
    events: Ints


class Owed:
    """What a `revoked` key sent is owed again.

    A withdrawal is an answer. Anyone may ask what a model owes, so it must look like any other
    sealed forecast.
    """

    def __init__(self, snapshot: Snapshot, revoked: Collection[str] = ()) -> None:
        self._snapshot = snapshot
        self._distrusted = [snapshot.ledger.entries.sent_by.code_of.get(key, -1) for key in revoked]
        accepting = (snapshot.resolutions.latest < 0) & (snapshot.abandoned_at is None)
        self._calls: list[_Call] = []
        for plan in snapshot.plans:
            models = None if plan.models is None else plan.named_models
            for lead_time in plan.lead_times:
                in_time = snapshot.closes_at - to_micros(lead_time) >= snapshot.at
                events = np.flatnonzero(accepting & in_time & countable(snapshot, plan, lead_time))
                if len(events):
                    self._calls.append(_Call(plan, lead_time, models, events))

    def upcoming(self) -> Due:
        """Every deadline, whether or not it has been met."""
        return self._due(self._calls)

    def by(self, model: str) -> Due:
        if model in self._snapshot.retired_at:
            return self._due([])
        calls = (call for call in self._calls if call.models is None or model in call.models)
        return self._due([call._replace(events=self._unsent(model, call)) for call in calls])

    def _unsent(self, model: str, call: _Call) -> Ints:
        snapshot, ledger = self._snapshot, self._snapshot.ledger
        sent = forecasts_at_origin(
            snapshot,
            model,
            lead_time=call.lead_time,
            max_age=call.plan.max_age,
            with_withdrawals=True,
        )
        recent = slice(sent.events.searchsorted(call.events[0]), None)
        positions = ledger.forecasts.position.values[sent.rows[recent]]
        senders = ledger.entries.sent_by.codes.values[positions]
        trusted = sent.events[recent][~np.isin(senders, self._distrusted)]
        return call.events[~np.isin(call.events, trusted)]

    def _due(self, calls: list[_Call]) -> Due:
        none, closes_at = np.empty(0, np.int64), self._snapshot.closes_at
        times = (closes_at[call.events] - to_micros(call.lead_time) for call in calls)
        return Due.earliest(
            np.concatenate([none, *(call.events for call in calls)]), np.concatenate([none, *times])
        )
