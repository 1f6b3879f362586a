"""Finds studies whose clocks a wrong system time has left in the future, and sets them back."""

from typing import NamedTuple

import sqlalchemy as sa

from forecast_ledger.store.db.clock import TOLERANCE
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import heads


class FastClock(NamedTuple):
    study: str
    clock: int
    recorded_at: int
    """The time of the study's last entry, before which its clock can never go."""


def find_fast(database: Database) -> tuple[int, list[FastClock]]:
    """The database's time, and the studies that are ahead of it."""
    query = sa.select(heads.c.study, heads.c.clock, heads.c.recorded_at).order_by(heads.c.study)
    with database.reading() as connection:
        now = database.now(connection)
        rows = connection.execute(query.where(heads.c.clock > now + TOLERANCE))
        return now, [FastClock(*row) for row in rows]


def set_back(database: Database, studies: list[str]) -> list[str]:
    """Sets studies' clocks to the present, unless an entry is later. Returns those it set."""
    with database.rewinding_heads() as connection:
        now = database.now(connection)
        chosen = heads.c.study.in_(studies), heads.c.clock > now, heads.c.recorded_at <= now
        update = heads.update().where(*chosen).values(clock=now).returning(heads.c.study)
        return sorted(connection.scalars(update))
