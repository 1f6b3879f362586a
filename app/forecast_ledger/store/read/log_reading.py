"""Rebuilds a study's entries and what they commit to, from the very rows that are scored."""

from collections.abc import Collection, Generator, Iterator
from dataclasses import dataclass

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.forecast_rows import stored_forecasts
from forecast_ledger.ledger.entries.registry import BATCH_TYPES, ENTRY_TYPES
from forecast_ledger.ledger.entries.rows import IdLookup
from forecast_ledger.ledger.state import Head
from forecast_ledger.ledger.tables import TABLES, TableName
from forecast_ledger.proofs.entries import Entry
from forecast_ledger.proofs.groups import GroupOpener
from forecast_ledger.proofs.manifests import salted_rows, salts_of, sealed_row
from forecast_ledger.proofs.openings import Opening, Stamp
from forecast_ledger.records import limits
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.store.db import schema
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.read.log_cursors import UNREADABLE, StudyCursor
from forecast_ledger.store.read.trees import ENTRY_FIELDS

_ENTRIES, _GROUPS = 50, 500
"""How many entries, or groups of forecasts, are rebuilt between two pauses."""


@dataclass(slots=True)
class StoredEntry:
    opening: Opening
    tables: dict[TableName, Rows]
    """Every column of every row that belongs to it, if they were asked for."""


@dataclass(frozen=True)
class StoredStamp(Stamp):
    stamped_at: int


def read_log(
    database: Database,
    study: Study,
    head: Head,
    *,
    size: int,
    sealed: Collection[int] = (),
    with_tables: bool = False,
) -> Iterator[StoredEntry | StoredStamp | None]:
    """The first `size` entries, each followed by its timestamp if it has one.

    `sealed` is a set of events, by number, whose forecasts are given only as digests.
    However large an entry is, None comes every few milliseconds, so that the caller can pause.
    """
    cursors = {
        name: StudyCursor(database, schema.metadata.tables[name], study.id, head.rows[name])
        for name in TABLES
    }
    stamps = StudyCursor(database, schema.timestamps, study.id, size + 1)
    ids = IdLookup(study)
    for position in range(size):
        yield from cursors["entries"].ready()
        own = cursors["entries"].take(1)
        if own["position"] != [position]:
            raise Unsound("truncated", "The database has lost this entry.", position)
        tables: dict[TableName, Rows] = {"entries": own}
        try:
            opening = yield from _opening(
                ids, cursors, own, sealed, tables if with_tables else None
            )
            if with_tables:  # An audit reports here what would otherwise fail when it is hashed.
                opening.entry.encode()
        except UNREADABLE as error:
            cause = f"{type(error).__name__} while reading them"
            raise Unsound("rows_altered", f"Its rows are not valid ({cause}).", position) from None
        yield StoredEntry(opening, tables)
        yield from stamps.ready()
        if stamps.run_of("size", position + 1):
            row = stamps.take(1)
            yield StoredStamp(row["checkpoint"][0], row["reply"][0], row["stamped_at"][0])
        if (position + 1) % _ENTRIES == 0:
            yield None


def _opening(
    ids: IdLookup,
    cursors: dict[TableName, StudyCursor],
    own: Rows,
    sealed: Collection[int],
    tables: dict[TableName, Rows] | None,
) -> Generator[None, None, Opening]:
    entry = Entry(ids.study.id, *[own[name][0] for name in ENTRY_FIELDS])
    opening = Opening(entry, own["leaf"][0], [], [])

    def take(name: TableName, most: int) -> Rows:
        rows = cursors[name].take(most)
        if set(rows["position"]) != {entry.position}:
            message = f"The table {name} does not hold the entry's rows in their places."
            raise Unsound("rows_altered", message, entry.position)
        if tables is not None and (kept := tables.setdefault(name, rows)) is not rows:
            for column, values in rows.items():
                kept[column] += values
        return rows

    entry_type = ENTRY_TYPES[entry.kind]
    name, forecasts = entry_type.table, None
    left = entry.count if entry.kind in BATCH_TYPES else 1
    if name == "forecasts":
        forecasts = _ForecastOpener(opening, own["seed"][0], sealed)
        while True:
            yield from cursors["versions"].ready()
            if not (added := cursors["versions"].run_of("position", entry.position)):
                break
            ids.add_versions(take("versions", added))
    while left > 0:
        yield from cursors[name].ready()
        rows = take(name, left)
        left -= len(rows["position"])
        if forecasts:
            forecasts.add(ids, rows)
        else:
            opening.records += entry_type.logged(ids, rows)
    if forecasts:
        yield from forecasts.finish()
    return opening


class _ForecastOpener:
    """Fills an opening from its entry's stored forecasts, which come a few at a time, in order."""

    def __init__(self, opening: Opening, seed: bytes, sealed: Collection[int]) -> None:
        self._opening, self._sealed, entry = opening, sealed, opening.entry
        self._groups = GroupOpener(seed) if entry.version == 1 else None
        self._sealed_times: set[int] = set()
        self._salts = [] if self._groups else salts_of(seed, min(entry.count, limits.ROWS))

    def add(self, ids: IdLookup, rows: Rows) -> None:
        forecasts, closes_at = stored_forecasts(ids, rows)
        events = enumerate(rows["event"]) if self._sealed else ()
        withheld = [row for row, event in events if event in self._sealed]
        if self._groups:
            self._groups.add(forecasts, closes_at)
            self._sealed_times.update(closes_at[row] for row in withheld)
            return
        first = len(self._opening.records)
        lines = list(salted_rows(forecasts, closes_at, self._salts[first : first + len(closes_at)]))
        for row in withheld:
            lines[row] = sealed_row(forecasts["event"][row], forecasts["model"][row], lines[row])
        self._opening.records += lines

    def finish(self) -> Iterator[None]:
        for group in self._groups.finish(self._sealed_times) if self._groups else ():
            self._opening.groups.append(group)
            if len(self._opening.groups) % _GROUPS == 0:
                yield
