"""A study's head row: the lock, the clock and the count of its rows."""

from typing import Any

import sqlalchemy as sa

from forecast_ledger.ledger.state import TABLES, Head
from forecast_ledger.store.schema import entries, heads

_OF_STUDY = heads.c.study == sa.bindparam("id")
_LOCK = sa.select(heads).where(_OF_STUDY).with_for_update()
_UPDATE = heads.update().where(_OF_STUDY)
_TIME_OF_ENTRY = sa.select(entries.c.recorded_at).where(
    entries.c.study == sa.bindparam("id"), entries.c.position == sa.bindparam("at")
)


def create(connection: sa.Connection, study: str, head: Head) -> None:
    connection.execute(heads.insert(), {"study": study, **_values(head)})


def lock(connection: sa.Connection, study: str) -> Head:
    """Waits for the study's other writers, and keeps them out until the transaction ends."""
    row = connection.execute(_LOCK, {"id": study}).mappings().one()
    counts = {name: row[name] for name in TABLES}
    return Head(counts, row["frontier"], row["recorded_at"], row["clock"])


def advance(connection: sa.Connection, study: str, head: Head) -> None:
    connection.execute(_UPDATE, {"id": study, **_values(head)})


def extends(connection: sa.Connection, study: str, head: Head, earlier: Head) -> bool:
    """Whether the stored log still holds an earlier one. After a restore it may not."""
    if head.size == earlier.size:
        return head.frontier == earlier.frontier
    last = {"id": study, "at": earlier.size - 1}
    return not earlier.size or connection.scalar(_TIME_OF_ENTRY, last) == earlier.recorded_at


def _values(head: Head) -> dict[str, Any]:
    return {
        **{str(name): count for name, count in head.rows.items()},
        "frontier": head.frontier,
        "recorded_at": head.recorded_at,
        "clock": head.clock,
    }
