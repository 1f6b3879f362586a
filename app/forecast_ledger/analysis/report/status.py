"""What a study is waiting for: forecasts, outcomes, and the claims that those hold up."""

from collections.abc import Collection, Iterator
from typing import Literal

import numpy as np

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.listings.event_states import EVENT_STATES, event_states, overdue
from forecast_ledger.analysis.listings.owed import Due, Owed
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.results.statuses import Deadline, HeldUp, Status, StatusQuery, Waiting
from forecast_ledger.records.times import from_micros, to_micros
from forecast_ledger.scoring.arrays import Mask

_LISTED = 5


def status(snapshot: Snapshot, query: StatusQuery, revoked: Collection[str] = ()) -> Status:
    """`revoked` holds the ids of the keys whose forecasts are owed again."""
    states, owed = event_states(snapshot), Owed(snapshot, revoked)
    running = snapshot.abandoned_at is None
    disputed = (states == EVENT_STATES.index("disputed")) & running
    late = overdue(snapshot) & running
    awaited = (snapshot.resolutions.latest < 0) & ~snapshot.due & running

    def outcomes(events: Mask) -> Due:
        return Due.earliest(np.flatnonzero(events), snapshot.resolves_at[events])

    def waiting(
        kind: Literal["owed", "overdue", "disputed"], model: str | None, due: Due, urgent_by: float
    ) -> Iterator[Waiting]:
        if first := _deadlines(snapshot, due):
            urgent = bool(due.times[0] <= urgent_by)
            yield Waiting(
                kind=kind, model=model, count=len(due.events), first=first, needs_attention=urgent
            )

    found = [
        *waiting("overdue", None, outcomes(late), snapshot.at - to_micros(query.grace)),
        *waiting("disputed", None, outcomes(disputed), np.inf),
    ]
    for model in sorted(set(snapshot.models).union(*(p.named_models for p in snapshot.plans))):
        found += waiting("owed", model, owed.by(model), snapshot.at + to_micros(query.within))
    counts = np.bincount(states, minlength=len(EVENT_STATES)).tolist()
    return Status(
        study=snapshot.study.id,
        as_of=snapshot.moment,
        needs_attention=any(each.needs_attention for each in found),
        abandoned=not running,
        events=dict(zip(EVENT_STATES, counts, strict=True)),
        next_deadline=next(iter(_deadlines(snapshot, owed.upcoming())), None),
        next_outcome=next(iter(_deadlines(snapshot, outcomes(awaited))), None),
        waiting=sorted(found, key=lambda each: each.first[0].at),
        withheld=list(_held_up(snapshot)) if (late | disputed).any() else [],
    )


def _deadlines(snapshot: Snapshot, due: Due) -> list[Deadline]:
    events, times = (column[:_LISTED].tolist() for column in due)
    return [
        Deadline(event=snapshot.ledger.events.ids[event], at=from_micros(at))
        for event, at in zip(events, times, strict=True)
    ]


def _held_up(snapshot: Snapshot) -> Iterator[HeldUp]:
    """Each plan's claims of a best model, and against the benchmark."""
    for plan in snapshot.plans:
        board = leaderboard(Scope.of(snapshot, View(plan=plan.number)))
        for claim in [board.verdicts, *(row.against_benchmark for row in board.models)]:
            if claim and claim.withheld and claim.withheld.overdue:
                yield HeldUp(plan=plan.number, **dict(claim.withheld))
