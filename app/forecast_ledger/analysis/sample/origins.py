"""Gives each origin the first state that applies to it, up to the point of matching."""

from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np

from forecast_ledger.analysis.sample.scope import Scope, within
from forecast_ledger.ledger.entries.resolutions import DISPUTED, RESOLVED, UNRESOLVED, VOID
from forecast_ledger.records.queries import OriginState
from forecast_ledger.records.results.common import Exclusion
from forecast_ledger.records.times import NEVER, to_micros
from forecast_ledger.scoring.arrays import Ints, Mask


class OtherOutcomes(NamedTuple):
    """Another reading of what happened, to see whether a result depends on the plan's."""

    resolutions: Ints
    """For each event, the resolution that stands, or -1."""
    keeps_known_early: bool = False


class Origins:
    """One value for each event. Within `states`, and within `exclusions`, no two masks overlap."""

    def __init__(self, scope: Scope, other_outcomes: OtherOutcomes | None = None) -> None:
        snapshot, history = scope.snapshot, scope.snapshot.resolutions
        self.times: Ints = scope.origins
        self.resolutions, keeps_known_early = other_outcomes or OtherOutcomes(
            history.standing(scope.plan.corrections)
        )
        self.statuses, self.outcomes = history.of(self.resolutions)
        self.exclusions: dict[Exclusion, Mask] = {}
        self.states: dict[OriginState, Mask] = {}

        left = np.ones(snapshot.event_count, bool)
        for reason, applies in _exclusions(scope, keeps_known_early).items():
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
        due, (events, voided_at) = self._scope.snapshot.resolves_at, self._voids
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
        """Those taken off the board when it could be seen whom that helps."""
        forfeited, (events, voided_at) = self.exclusions["known_early"].copy(), self._voids
        forfeited[events] = voided_at >= self._scope.snapshot.closes_at[events]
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


def _exclusions(scope: Scope, keeps_known_early: bool) -> dict[Exclusion, Mask]:
    snapshot, plan, origins = scope.snapshot, scope.plan, scope.origins
    known_at = np.append(snapshot.resolutions.known_at, NEVER)
    exclusions = dict.fromkeys(get_args(Exclusion), np.zeros(len(origins), bool))
    exclusions["filtered"] = ~(within(origins, scope.view.since, scope.view.until) & _tagged(scope))
    exclusions["outside_window"] = ~within(origins, plan.starts_at, plan.ends_at)
    if snapshot.study.live:
        exclusions["before_lock"] = origins < to_micros(plan.locked_at)
        exclusions["before_registration"] = origins < snapshot.registered_at
    if not keeps_known_early:
        exclusions["known_early"] = known_at[snapshot.resolutions.first_outcome] < origins
    return exclusions


def _tagged(scope: Scope) -> Mask:
    wanted: dict[str, set[str]] = {}
    for tag in scope.view.tag:
        name, _, value = tag.partition(":")
        wanted.setdefault(name, set()).add(value)
    if not wanted:
        return np.ones(scope.snapshot.event_count, bool)
    tags = scope.snapshot.ledger.events.tags
    matches = [
        all(distinct.get(name) in values for name, values in wanted.items())
        for distinct in tags.distinct
    ]
    return np.array(matches, bool)[tags.codes.values[: scope.snapshot.event_count]]
