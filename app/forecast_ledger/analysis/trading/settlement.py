"""What all of a plan's decision rules share: where they may trade, and how each event settles."""

from functools import cached_property

import numpy as np

from forecast_ledger.analysis.sample.origins import Origins
from forecast_ledger.analysis.sample.periods import Periods
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.entries.resolutions import DISPUTED, VOID
from forecast_ledger.records.results.decisions import TradeState
from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Ints, Mask


class Settlement:
    """One value for each event.

    A board leaves out origins for reasons that come to light later. A trade cannot be taken back,
    so here those reasons change only how it settles.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        snapshot, origins = scope.snapshot, Origins(scope)
        history, known_early = snapshot.resolutions, origins.exclusions["known_early"]
        recorded_at = np.append(history.recorded_at, NEVER)
        first = history.first(np.ones(snapshot.resolution_count, bool))
        heard_at = np.minimum(recorded_at[first], recorded_at[history.first_outcome])

        self.origins = origins
        self.outcomes: Ints = origins.outcomes
        self.excluded: Mask = origins.states["excluded"] & ~known_early
        self.issued: Mask = (
            ~self.excluded & (heard_at >= origins.times) & (origins.times < snapshot.at)
        )
        """The origin has passed, and the event had no resolution of any kind before it."""
        self.tradable: Mask = self.issued & snapshot.closed
        """The issued origins whose forecasts and quotes are not sealed."""

        decided = history.first(history.statuses != DISPUTED)
        due = np.where(history.of(decided).statuses == VOID, origins.times, snapshot.resolves_at)
        self.releases: Ints = np.maximum(np.maximum(recorded_at[decided], due), origins.times + 1)
        """When capital comes back: at the first void, or once the first outcome is in and due."""

        released = self.releases <= snapshot.at
        ended: dict[TradeState, Mask] = {
            "known_early": known_early & released,
            "void": origins.states["void"] & released,
            "settled": origins.resolved & released,
        }
        self.states: dict[TradeState, Mask] = {"pending": ~np.any([*ended.values()], 0), **ended}

    @cached_property
    def periods(self) -> Periods:
        return Periods(self.scope, self.issued, self.origins.due_at)

    @cached_property
    def id_ranks(self) -> Ints:
        """The place of each event's id among them all, in order of code points."""
        snapshot = self.scope.snapshot
        ids = snapshot.ledger.events.ids
        return snapshot.remembered(
            "id ranks",
            lambda: np.argsort(sorted(range(snapshot.event_count), key=ids.__getitem__)),
            reads=["events"],
            size=lambda ranks: ranks.nbytes,
        )

    def among(self, events: Ints) -> Mask:
        return np.bincount(events, minlength=self.scope.snapshot.event_count) > 0
