"""The coming deadlines of every live study, without loading the studies."""

import threading
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import orjson
import sqlalchemy as sa

from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import amendments, events, heads, plans, studies

_LIVE = (
    sa.select(heads.c.study, heads.c.events, heads.c.plans, heads.c.amendments)
    .join_from(heads, studies)
    .where(studies.c.mode == "live")
)
_reading = threading.Lock()


@dataclass(frozen=True)
class Deadlines:
    """One study's closing times, and the origins that its plans' lead times put before them."""

    events: int = 0
    plans: int = 0
    amendments: int = 0
    """How many of each have been read."""
    closing: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    lead_times: frozenset[int] = frozenset({0})

    def any_between(self, start: int, end: int) -> bool:
        leads = np.array(list(self.lead_times))
        first = self.closing.searchsorted(start + leads)
        return bool(np.any(first < self.closing.searchsorted(end + leads, "right")))


def live_deadlines(database: Database) -> dict[str, Deadlines]:
    """Each live study's deadlines. Events and plans are read once, or again if amended."""
    with _reading, database.reading() as connection:
        known, now = _known(database), database.now(connection)
        for study, event_count, plan_count, amended in connection.execute(_LIVE).all():
            found = known.get(study) or Deadlines()
            is_restored = event_count < found.events or plan_count < found.plans
            if is_restored or amended != found.amendments:
                found = Deadlines(amendments=amended)
            if (event_count, plan_count) != (found.events, found.plans):
                found = _extended(connection, study, found, now)
                known[study] = replace(found, events=event_count, plans=plan_count)
        return dict(known)


@cache
def _known(database: Database) -> dict[str, Deadlines]:
    return {}


def _extended(connection: sa.Connection, study: str, known: Deadlines, now: int) -> Deadlines:
    documents = sa.select(plans.c.document).where(
        plans.c.study == study, plans.c.number >= known.plans
    )
    moves = sa.select(amendments.c.event, amendments.c.closes_at).where(
        amendments.c.study == study,
        amendments.c.event >= known.events,
        amendments.c.closes_at.is_not(None),
    )
    closing = sa.select(events.c.closes_at).where(
        events.c.study == study,
        events.c.number >= known.events,
        events.c.closes_at >= now,
        events.c.number.not_in(moves.with_only_columns(amendments.c.event)),
    )
    new_plans = [Plan(**orjson.loads(document)) for document in connection.scalars(documents)]
    moved = {
        row.event: row.closes_at for row in connection.execute(moves.order_by(amendments.c.number))
    }
    added = np.fromiter([*connection.scalars(closing.distinct()), *moved.values()], np.int64)
    return replace(
        known,
        closing=np.union1d(known.closing[known.closing >= now], added),
        lead_times=known.lead_times | {to_micros(t) for plan in new_plans for t in plan.lead_times},
    )
