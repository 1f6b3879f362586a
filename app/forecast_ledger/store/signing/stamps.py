"""The timestamps that a study has, and the deadlines that it will need more for."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import orjson
import sqlalchemy as sa

from forecast_ledger.proofs.notes import Checkpoint
from forecast_ledger.proofs.openings import Stamp
from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import events, heads, plans, studies, timestamps

_STAMPED_SIZE = (
    sa.select(sa.func.max(timestamps.c.size)).where(timestamps.c.study == heads.c.study)
).scalar_subquery()
_UNSTAMPED = (
    sa.select(heads.c.study, studies.c.mode == "live", heads.c.events, heads.c.plans)
    .join_from(heads, studies)
    .where(heads.c.entries > sa.func.coalesce(_STAMPED_SIZE, 0))
)


@dataclass(frozen=True)
class Unstamped:
    """A study with entries that no timestamp covers."""

    study: str
    live: bool
    events: int
    plans: int


def find_unstamped(database: Database) -> tuple[int, list[Unstamped]]:
    """The database's time, and the studies that need a timestamp."""
    with database.reading() as connection:
        return database.now(connection), [Unstamped(*row) for row in connection.execute(_UNSTAMPED)]


def latest(database: Database, study: str) -> tuple[int, int | None]:
    """How many entries the study's last timestamp covers, and when it proves them by."""
    query = sa.select(timestamps.c.size, timestamps.c.stamped_at).filter_by(study=study)
    with database.reading() as connection:
        row = connection.execute(query.order_by(timestamps.c.size.desc()).limit(1)).first()
    return (row.size, row.stamped_at) if row else (0, None)


def store(database: Database, study: str, stamp: Stamp, stamped_at: int) -> None:
    row = {"study": study, "size": Checkpoint.parse(stamp.checkpoint).size, **vars(stamp)}
    # Another server may have had the same checkpoint stamped.
    with suppress(sa.exc.IntegrityError), database.writing() as connection:
        connection.execute(timestamps.insert(), {**row, "stamped_at": stamped_at})


class Deadlines:
    """A live study's coming closing times and origins. It reads each event and plan once."""

    def __init__(self) -> None:
        self._events = self._plans = 0
        self._closing: Ints = np.empty(0, np.int64)
        self._lead_times = {0}

    def catch_up(self, database: Database, of: Unstamped, now: int) -> None:
        if (of.events, of.plans) == (self._events, self._plans):
            return
        documents = sa.select(plans.c.document).where(
            plans.c.study == of.study, plans.c.number >= self._plans
        )
        closing = sa.select(events.c.closes_at).where(
            events.c.study == of.study, events.c.number >= self._events, events.c.closes_at >= now
        )
        with database.reading() as connection:
            for document in connection.scalars(documents):
                self._lead_times.update(map(to_micros, Plan(**orjson.loads(document)).lead_times))
            added = np.fromiter(connection.scalars(closing.distinct()), np.int64)
        self._closing = np.union1d(self._closing[self._closing >= now], added)
        self._events, self._plans = of.events, of.plans

    def any_between(self, start: int, end: int) -> bool:
        leads = np.array(list(self._lead_times))
        first = self._closing.searchsorted(start + leads)
        return bool(np.any(first < self._closing.searchsorted(end + leads, "right")))
