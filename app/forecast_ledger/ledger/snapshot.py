"""A prefix of a study's log and an instant: all that a result may depend on."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np

from forecast_ledger.ledger.entries.resolutions import DISPUTED, RESOLVED, UNRESOLVED
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.state import Head, Ledger
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.records.asked.queries import AsOfQuery
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.common import AsOf
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.records.times import NEVER, format_instant, from_micros, to_micros
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, Outcomes

Value = TypeVar("Value")


class Snapshot:
    """A study as it stood. Arrays have one value for each event unless they say otherwise."""

    def __init__(self, ledger: Ledger, position: int, at: int) -> None:
        self.ledger, self.kind = ledger, ledger.kind
        self.study = ledger.notices.study_as_of(position)
        self.position, self.at = position, at
        self.event_count = ledger.events.count_through(position)
        self.forecast_count = ledger.forecasts.count_through(position)
        self.resolution_count = ledger.resolutions.count_through(position)
        self.plans: list[LockedPlan] = ledger.plans.locked[: ledger.plans.count_through(position)]
        self.events: Ints = ledger.events.numbers.values[: self.event_count]
        self.schedule = Schedule(ledger, position)
        self.closes_at, self.resolves_at = self.schedule.closes_at, self.schedule.resolves_at
        self.weights: Floats = ledger.events.weight.values[: self.event_count]

    @classmethod
    def as_of(cls, ledger: Ledger, head: Head, query: AsOfQuery) -> Self:
        """The moment that a reader asked for, which must be one that has been, up to `head`."""
        if query.position is not None and query.position >= head.size:
            message = f"The log's last position is {head.size - 1}. Ask for that or an earlier one."
            raise Invalid.about("position", Code.NO_SUCH_MOMENT, message)
        times = ledger.entries.recorded_at.values[: head.size]
        if query.at is not None:
            at = to_micros(query.at)
        else:
            at = head.clock if query.position is None else int(times[query.position])
        if not times[0] <= at <= head.clock:
            span = f"{format_instant(int(times[0]))} to {format_instant(head.clock)}"
            message = f"Ask for a time between the study's registration and now: {span}."
            raise Invalid.about("at", Code.NO_SUCH_MOMENT, message)
        position = int(times.searchsorted(at, "right")) - 1
        if query.position not in (None, position):
            message = f"At that time the last position was {position}. Send that, or leave it out."
            raise Invalid.about("position", Code.NO_SUCH_MOMENT, message)
        return cls(ledger, position, at)

    def earlier(self, at: int) -> "Snapshot":
        times = self.ledger.entries.recorded_at.values[: self.position + 1]
        return Snapshot(self.ledger, int(times.searchsorted(at, "right")) - 1, at)

    def remembered(
        self,
        name: Hashable,
        compute: Callable[[], Value],
        *,
        reads: Sequence[TableName] = (),
        given: Hashable = None,
        size: Callable[[Value], int],
    ) -> Value:
        """The value called `name`, computed again only if what it depends on has changed.

        That is the schedule, the rows of the tables that it `reads`, and whatever else is `given`.
        """
        revision = [self.ledger.tables[table].count_through(self.position) for table in reads]
        inputs = (self.schedule.revision, *revision, given)
        return self.ledger.memo.get(name, inputs, compute, size=size)

    @property
    def moment(self) -> AsOf:
        return AsOf(position=self.position, at=from_micros(self.at))

    @cached_property
    def models(self) -> list[str]:
        """Every model that has sent a forecast, sorted."""
        versions = self.ledger.versions
        codes = versions.model.codes.values[: versions.count_through(self.position)]
        return sorted(versions.model.distinct[: codes.max(initial=-1) + 1])

    @cached_property
    def entered_at(self) -> dict[str, int]:
        """When each of `models` had its first forecast recorded, sealed or not."""
        versions = self.ledger.versions
        codes = versions.model.codes.values[: versions.count_through(self.position)]
        firsts = versions.position.values.take(np.unique(codes, return_index=True)[1])
        times = self.ledger.entries.recorded_at.values.take(firsts).tolist()
        return dict(zip(versions.model.distinct, times, strict=False))

    @cached_property
    def owners(self) -> dict[str, str]:
        """The owner of each model that has been given one."""
        stated = self.ledger.models.owners.copy().items()
        return {model: owner for model, (owner, position) in stated if position <= self.position}

    @cached_property
    def retired_at(self) -> dict[str, int]:
        """When each model that has retired did so."""
        retired = self.ledger.models.retired.copy().items()
        return {model: at for model, entry in retired if (at := self._time_of(entry)) is not None}

    @property
    def abandoned_at(self) -> int | None:
        return self._time_of(self.ledger.notices.abandoned)

    def _time_of(self, position: int | None) -> int | None:
        """When an entry was recorded, if it is within this snapshot."""
        if position is None or position > self.position:
            return None
        return int(self.ledger.entries.recorded_at.values[position])

    def forecasts_by(self, model: str) -> Ints:
        """The numbers of a model's forecasts, ascending."""
        column = self.ledger.forecasts.of_model.get(model)
        rows = np.empty(0, np.int32) if column is None else column.values
        return rows[: rows.searchsorted(np.int32(self.forecast_count))]

    def issued_at(self, forecasts: Ints) -> Ints:
        stored = self.ledger.forecasts
        if self.study.live:
            return self.ledger.entries.recorded_at.values.take(
                stored.position.values.take(forecasts)
            )
        return stored.issued_at.values.take(forecasts)

    @cached_property
    def closed(self) -> Mask:
        return self.schedule.closed(self.at)

    @cached_property
    def due(self) -> Mask:
        return self.schedule.due(self.at)

    @cached_property
    def sealed(self) -> Mask:
        return self.schedule.sealed(self.at)

    @cached_property
    def moved_at(self) -> Ints:
        """The time of each entry that has moved an event, ascending."""
        positions = self.ledger.amendments.move_positions[: self.schedule.revision]
        return self.ledger.entries.recorded_at.values[sorted(set(positions))]

    @cached_property
    def registered_at(self) -> Ints:
        positions = self.ledger.events.position.values[: self.event_count]
        return self.ledger.entries.recorded_at.values.take(positions)

    @cached_property
    def resolutions(self) -> "ResolutionHistory":
        return ResolutionHistory(self)


class Standing(NamedTuple):
    """What some resolutions say."""

    statuses: Ints
    outcomes: Outcomes
    """Each is 0, and means nothing, unless its status is `RESOLVED`."""


class ResolutionHistory:
    """A snapshot's resolutions. Its arrays have one value for each."""

    def __init__(self, snapshot: Snapshot) -> None:
        ledger, count = snapshot.ledger, snapshot.resolution_count
        self._event_count = snapshot.event_count
        self.events: Ints = ledger.resolutions.event.values[:count]
        self.statuses: Ints = ledger.resolutions.status.values[:count]
        self.outcomes: Outcomes = ledger.resolutions.outcome.values[:count]

        stated = ledger.resolutions.known_at.values[:count]
        sent = ledger.entries.recorded_at.values.take(ledger.resolutions.position.values[:count])
        if snapshot.study.live:
            self.known_at: Ints = np.minimum(stated, sent)
            self.recorded_at: Ints = sent
        else:
            original = self.first(np.ones(count, bool))[self.events] == np.arange(count)
            default = np.where(original, snapshot.resolves_at[self.events], sent)
            self.known_at = self.recorded_at = np.where(stated == NEVER, default, stated)

    def first(self, among: Mask) -> Ints:
        """For each event, its first resolution among these, or -1."""
        rows, none = np.flatnonzero(among).astype(np.int32), len(among)
        found = np.full(self._event_count, none, np.int32)
        np.minimum.at(found, self.events[rows], rows)
        found[found == none] = -1
        return found

    @cached_property
    def latest(self) -> Ints:
        """For each event, its latest resolution, or -1."""
        found = np.full(self._event_count, -1, np.int32)
        np.maximum.at(found, self.events, np.arange(len(self.events), dtype=np.int32))
        return found

    @cached_property
    def first_outcome(self) -> Ints:
        """For each event, the first resolution that gave it an outcome, or -1."""
        return self.first(self.statuses == RESOLVED)

    def standing(self, corrections: str) -> Ints:
        """For each event, the resolution that stands under a plan's rule, or -1."""
        if corrections == "latest":
            return self.latest
        decided = self.first(self.statuses != DISPUTED)
        return np.where(decided >= 0, decided, self.latest)

    def of(self, rows: Ints) -> Standing:
        """What each of some resolutions says. For -1, the status is `UNRESOLVED`."""
        statuses = np.append(self.statuses, np.int8(UNRESOLVED))
        outcomes = np.append(self.outcomes, np.zeros(1, self.outcomes.dtype))
        return Standing(statuses.take(rows), outcomes.take(rows))
