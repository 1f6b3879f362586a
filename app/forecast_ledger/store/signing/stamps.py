"""The timestamps that studies have, and which studies need another."""

from contextlib import suppress

import sqlalchemy as sa

from forecast_ledger.proofs.notes import Checkpoint
from forecast_ledger.proofs.openings import Stamp
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import heads, timestamps

_STAMPED_SIZE = (
    sa.select(sa.func.max(timestamps.c.size)).where(timestamps.c.study == heads.c.study)
).scalar_subquery()
_UNSTAMPED = sa.select(heads.c.study).where(heads.c.entries > sa.func.coalesce(_STAMPED_SIZE, 0))


def find_unstamped(database: Database) -> tuple[int, list[str]]:
    """The database's time, and the studies with entries that no timestamp covers."""
    with database.reading() as connection:
        return database.now(connection), list(connection.scalars(_UNSTAMPED))


def latest(database: Database, study: str) -> tuple[int, int | None]:
    """How many entries the study's last timestamp covers, and the time by which they existed."""
    query = sa.select(timestamps.c.size, timestamps.c.stamped_at).filter_by(study=study)
    with database.reading() as connection:
        row = connection.execute(query.order_by(timestamps.c.size.desc()).limit(1)).first()
    return (row.size, row.stamped_at) if row else (0, None)


def store(database: Database, study: str, stamp: Stamp, stamped_at: int) -> None:
    row = {"study": study, "size": Checkpoint.parse(stamp.checkpoint).size, **vars(stamp)}
    # Another server may have had the same checkpoint stamped.
    with suppress(sa.exc.IntegrityError), database.writing() as connection:
        connection.execute(timestamps.insert(), {**row, "stamped_at": stamped_at})
