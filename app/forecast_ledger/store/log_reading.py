"""Rebuilds a study's entries and what they commit to, from the very rows that are scored."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import TABLES, Head, TableName
from forecast_ledger.ledger.writes.events import event_form, stored_events
from forecast_ledger.ledger.writes.forecast_rows import stored_forecasts
from forecast_ledger.ledger.writes.plans import study_record
from forecast_ledger.ledger.writes.resolutions import resolution_form, stored_resolutions
from forecast_ledger.ledger.writes.rows import Referents
from forecast_ledger.proofs import canonical
from forecast_ledger.proofs.entries import Entry
from forecast_ledger.proofs.manifests import forecast_groups, open_groups
from forecast_ledger.proofs.openings import Opening, Stamp
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.studies import Study
from forecast_ledger.store import schema
from forecast_ledger.store.database import Database
from forecast_ledger.store.trees import ENTRY_FIELDS

_CHUNK_ROWS = {"plans": 10, "timestamps": 200, "events": 2_000, "resolutions": 2_000}
_CHUNK_ROWS_IF_NARROW = 20_000
_UNREADABLE = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError)


@dataclass(slots=True)
class StoredEntry:
    opening: Opening
    tables: dict[TableName, Rows]
    """Every column of every row that belongs to it."""


class _Cursor:
    """Goes through a study's rows of one table, and holds no connection between chunks."""

    def __init__(self, database: Database, table: sa.Table, study: str, stop: int) -> None:
        self._database, self._key, self._stop = database, table.primary_key.columns[1], stop
        self._chunk = _CHUNK_ROWS.get(table.name, _CHUNK_ROWS_IF_NARROW)
        columns = [column for column in table.c if column.name != "study"]
        self._query = sa.select(*columns).where(table.c.study == study).order_by(self._key)
        self._rows: Rows = {column.name: [] for column in columns}
        self._next_key = self._at = self._held = 0

    def take(self, count: int) -> Rows:
        """The next rows, or fewer at the end."""
        while self._held - self._at < count and self._fetch():
            pass
        start, self._at = self._at, min(self._at + count, self._held)
        return {name: values[start : self._at] for name, values in self._rows.items()}

    def run_of(self, column: str, value: int) -> int:
        """How many of the next rows have this value."""
        count = 0
        while (self._at + count < self._held or self._fetch()) and (
            self._rows[column][self._at + count] == value
        ):
            count += 1
        return count

    def _fetch(self) -> bool:
        if self._next_key >= self._stop:
            return False
        within = self._key.between(self._next_key, self._stop - 1)
        try:
            with self._database.reading() as connection:
                more = self._database.read(connection, self._query.where(within).limit(self._chunk))
        except _UNREADABLE:
            message = f"The table {self._key.table.name} holds a value of the wrong type."
            raise Unsound("rows_altered", message) from None
        keys = more[self._key.name]
        self._next_key = int(keys[-1]) + 1 if len(keys) == self._chunk else self._stop
        for name, values in more.items():
            del self._rows[name][: self._at]
            self._rows[name] += values.tolist() if isinstance(values, np.ndarray) else values
        self._held, self._at = self._held - self._at + len(keys), 0
        return len(keys) > 0


def read_log(
    database: Database, study: Study, head: Head, *, size: int, sealed_from: int
) -> Iterator[StoredEntry | Stamp]:
    """The first `size` entries, each followed by its timestamp if it has one.

    Groups that close at `sealed_from` or later keep their rows and their salts to themselves.
    """
    cursors = {
        name: _Cursor(database, schema.metadata.tables[name], study.id, head.rows[name])
        for name in TABLES
    }
    stamps, referents = _Cursor(database, schema.timestamps, study.id, size + 1), Referents(study)
    for position in range(size):
        tables: dict[TableName, Rows] = {"entries": cursors["entries"].take(1)}
        if tables["entries"]["position"] != [position]:
            raise Unsound("truncated", "The database has lost this entry.", position)
        try:
            opening = _opening(referents, cursors, tables, sealed_from)
        except _UNREADABLE as error:
            cause = f"{type(error).__name__} while reading them"
            raise Unsound("rows_altered", f"Its rows are not valid ({cause}).", position) from None
        yield StoredEntry(opening, tables)
        if stamps.run_of("size", position + 1):
            row = stamps.take(1)
            yield Stamp(row["checkpoint"][0], row["reply"][0])


def _opening(
    referents: Referents,
    cursors: dict[TableName, _Cursor],
    tables: dict[TableName, Rows],
    sealed_from: int,
) -> Opening:
    own = tables["entries"]
    entry = Entry(referents.study.id, *[own[name][0] for name in ENTRY_FIELDS])
    opening = Opening(entry, own["leaf"][0], [], [])

    def take(name: TableName, count: int) -> Rows:
        rows = tables[name] = cursors[name].take(count)
        if rows["position"].count(entry.position) != count:
            message = f"The table {name} does not hold the entry's {count:,} rows in their places."
            raise Unsound("rows_altered", message, entry.position)
        return rows

    match entry.kind:
        case "forecasts":
            if added := cursors["versions"].run_of("position", entry.position):
                referents.add_versions(take("versions", added))
            rows = take("forecasts", entry.count)
            closes_at = [referents.closes_at[event] for event in rows["event"]]
            groups = forecast_groups(stored_forecasts(referents, rows), closes_at)
            opening.groups = open_groups(groups, own["seed"][0], sealed_from=sealed_from)
        case "events":
            events = stored_events(take("events", entry.count))
            referents.add_events(events)
            opening.records = [canonical.encode(event_form(event)) for event in events]
        case "resolutions":
            resolutions = stored_resolutions(referents, take("resolutions", entry.count))
            opening.records = [canonical.encode(resolution_form(row)) for row in resolutions]
        case "plan":
            opening.records = [take("plans", 1)["document"][0].encode()]
        case "study":
            opening.records = [study_record(referents.study, take("plans", 1)["document"][0])]
    return opening
