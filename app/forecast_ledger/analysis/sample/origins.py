"""Gives each origin the first state that applies to it, up to the point of matching."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.sample import eligibility, tags
from forecast_ledger.analysis.sample.moves import moved_at_short_notice
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.entries.resolutions import DISPUTED, RESOLVED, UNRESOLVED, VOID
from forecast_ledger.records.asked.queries import OriginState
from forecast_ledger.records.results.common import Exclusion
from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Ints, Mask


class OtherOutcomes(NamedTuple):
    """Another reading of what happened, to see whether a result depends on the plan's."""

    resolutions: Ints
    """For each event, the resolution that stands, or -1."""
    keeps_known_early: bool = False
    leaves_out_moved: bool = False
    """Whether to filter out the events that were moved at short notice."""


class Origins:
    """One value for each event. Within `states`, and within `exclusions`, no two masks overlap."""

    def __init__(self, scope: Scope, other_outcomes: OtherOutcomes | None = None) -> None:
        snapshot, history = scope.snapshot, scope.snapshot.resolutions
        self.times: Ints = scope.origins
        self.reading = other_outcomes or OtherOutcomes(history.standing(scope.plan.corrections))
        self.resolutions = self.reading.resolutions
        self.statuses, self.outcomes = history.of(self.resolutions)
        self.exclusions: dict[Exclusion, Mask] = {}
        self.states: dict[OriginState, Mask] = {}

        left = np.ones(snapshot.event_count, bool)
        for reason, applies in _exclusions(scope, self.reading).items():
            self.exclusions[reason] = left & applies
            left &= ~applies
        self.states["excluded"] = ~left
        tests: dict[OriginState, Mask] = {
            "void": self.statuses == VOID,
            "open": ~snapshot.closed,
            "disputed": self.statuses == DISPUTED,
            "pending": (self.statuses == UNRESOLVED) | ~snapshot.due,
        }
        for state, applies in tests.items():
            self.states[state] = left & applies
            left &= ~applies
        self.resolved: Mask = left
        """The rest, which matching divides into the unmatched and the scored."""
        self._scope = scope

    @cached_property
    def _voids(self) -> tuple[Ints, Ints]:
        """The void events, and when each was voided."""
        events = np.flatnonzero(self.states["void"])
        return events, self._scope.snapshot.resolutions.recorded_at[self.resolutions[events]]

    @cached_property
    def due_at(self) -> Ints:
        """Nothing is awaited from a void event, so voiding mends a mistyped `resolves_at`."""
        scope, (events, voided_at) = self._scope, self._voids
        due = eligibility.awaited_until(scope.snapshot, scope.plan, scope.lead_time)
        if len(events):
            due = due.copy()
            due[events] = np.minimum(due[events], voided_at)
        return due

    @cached_property
    def counted(self) -> Mask:
        """The origins that are due, in periods that are over. No outcome has a say in it."""
        snapshot = self._scope.snapshot
        return self._scope.period_over & snapshot.closed & (self.due_at <= snapshot.at)

    @cached_property
    def overdue(self) -> Mask:
        """The counted origins that are disputed or have no outcome."""
        return self.counted & (self.states["pending"] | self.states["disputed"])

    @cached_property
    def forfeited(self) -> Mask:
        """Origins known early, or voided once forecasts were fixed. Either may favour a model."""
        forfeited, (events, voided_at) = self.exclusions["known_early"].copy(), self._voids
        forfeited[events] = voided_at >= self._scope.deadlines[events]
        return forfeited

    @property
    def unsettled(self) -> Mask:
        return self.overdue | self.counted & self.forfeited


def first_outcomes(scope: Scope) -> OtherOutcomes:
    """Each event's first outcome in place of a later one or a dispute. Voids stay."""
    history = scope.snapshot.resolutions
    standing, first = history.standing(scope.plan.corrections), history.first_outcome
    kept = (history.of(standing).statuses == VOID) | (first < 0)
    return OtherOutcomes(np.where(kept, standing, first))


def resolutions_before_void(scope: Scope) -> Ints:
    """For each event whose standing resolution is a void, the last that gave an outcome, or -1."""
    history = scope.snapshot.resolutions
    standing = history.standing(scope.plan.corrections)
    voids = np.where(history.of(standing).statuses == VOID, standing, -1)
    rows = np.flatnonzero(history.statuses == RESOLVED)
    rows = rows[rows < voids[history.events[rows]]]
    last = np.full(len(voids), -1)
    np.maximum.at(last, history.events[rows], rows)
    return last


def _exclusions(scope: Scope, reading: OtherOutcomes) -> dict[Exclusion, Mask]:
    snapshot, view, origins = scope.snapshot, scope.view, scope.origins
    known_at = np.append(snapshot.resolutions.known_at, NEVER)[snapshot.resolutions.first_outcome]
    wanted = eligibility.within(origins, view.since, view.until)
    if reading.leaves_out_moved:
        wanted &= ~moved_at_short_notice(scope)
    return {
        "filtered": ~(wanted & tags.tagged(snapshot, tags.parsed(view.tag))),
        **eligibility.left_out(snapshot, scope.plan, scope.lead_time),
        "known_early": (known_at < origins) & (not reading.keeps_known_early),
    }
