"""Tells a study's state which events have been forecast, without loading its forecasts."""

import sqlalchemy as sa

from forecast_ledger.ledger.state import Head, Ledger
from forecast_ledger.store import heads
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import entries, events, forecasts


def read_ahead(database: Database, ledger: Ledger) -> None:
    """Catches up before the study's lock is taken, so that little is left to read under it."""
    head = heads.read(database, ledger.study.id)
    with database.reading() as connection:
        catch_up(connection, ledger, head)


def catch_up(connection: sa.Connection, ledger: Ledger, head: Head) -> None:
    known, study = ledger.forecast_events, ledger.study.id
    first, stop = known.rows_read, head.rows["forecasts"]
    if first >= stop:
        return
    unread = forecasts.c.study == study, forecasts.c.number.between(first, stop - 1)
    known.events.update(
        connection.scalars(sa.select(forecasts.c.event).where(*unread).distinct()).all()
    )
    if not first:  # Entries of version 1 all come before this process started.
        grouping = sa.select(sa.func.max(entries.c.position)).filter_by(study=study, version=1)
        if last := connection.scalar(grouping):
            of_event = (events.c.study == forecasts.c.study) & (
                events.c.number == forecasts.c.event
            )
            groups = (
                sa.select(events.c.closes_at, sa.func.max(forecasts.c.position))
                .join_from(forecasts, events, of_event)
                .where(*unread, forecasts.c.position <= last)
                .group_by(events.c.closes_at)
            )
            known.add_groups(connection.execute(groups))
    known.rows_read = stop
