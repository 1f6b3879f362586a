"""Reads amended events' first questions, to recognise an event that is sent again as it was."""

import sqlalchemy as sa

from forecast_ledger.ledger.state import Ledger
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import events

_AT_ONCE = 10_000


def catch_up(database: Database, connection: sa.Connection, ledger: Ledger) -> None:
    amended, known = ledger.amendments.questions, ledger.amendments.first_questions
    if len(known) == len(amended):
        return
    query = sa.select(events.c.number, events.c.question).where(events.c.study == ledger.study.id)
    unread = sorted(amended.keys() - known.keys())
    for first in range(0, len(unread), _AT_ONCE):
        keys = {"keys": unread[first : first + _AT_ONCE]}
        found = connection.execute(database.where_in(query, events.c.number), keys)
        known.update((number, question) for number, question in found)
