"""The one way that a write becomes an entry, for a server and for a ledger in memory alike."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.notices import abandoned
from forecast_ledger.ledger.entries.write import Admitted, Write
from forecast_ledger.ledger.state import Head, Ledger
from forecast_ledger.ledger.tables import TABLES, TableName
from forecast_ledger.proofs.entries import Entry
from forecast_ledger.proofs.merkle import Frontier, leaf_hash


@dataclass(slots=True)
class Appended:
    """An entry, with all that a database must store for it."""

    entry: Entry
    tables: dict[TableName, Rows]
    subtrees: list[tuple[int, int, bytes]]


def next_time(ledger: Ledger, now: int) -> int:
    """The time of the next entry. No two share one, so an instant names exactly one prefix."""
    return max(now, ledger.head.clock + 1)


def admit(ledger: Ledger, write: Write, *, now: int) -> Admitted:
    """What a write would add, or a `Refusal`. It changes nothing."""
    if ledger.notices.abandoned is not None and write.kind != "notices":
        raise abandoned()
    return write.admit(ledger, next_time(ledger, now))


def append(
    ledger: Ledger,
    write: Write,
    *,
    now: int,
    sent_by: str,
    keep: Iterable[TableName] = TABLES,
    admitted: Admitted | None = None,
) -> Appended | None:
    """Admits a write, unless it has just been `admitted`, and extends the tables in `keep`.

    Returns None if it holds nothing new.
    """
    admitted = admitted or admit(ledger, write, now=now)
    if not admitted.count:
        return None

    head, at = ledger.head, next_time(ledger, now)
    position, count, manifest = head.size, admitted.count, admitted.manifest
    entry = Entry(
        ledger.study.id, position, write.kind, at, sent_by, count, manifest, write.version
    )
    frontier, leaf = Frontier(position, head.frontier), leaf_hash(entry.encode())
    subtrees = frontier.append(leaf)

    counts = {**head.rows, "entries": position + 1}
    tables: dict[TableName, Rows] = {"entries": _entry_row(entry, leaf, admitted.seed)}
    for name, rows in admitted.tables.items():
        numbers = range(counts[name], counts[name] + len(next(iter(rows.values()))))
        positions = array("i", [position]) * len(numbers)
        tables[name] = {"number": numbers, "position": positions, **rows}
        counts[name] = numbers.stop

    # The head moves first: if a table then fails, the caller can tell that the state is spoilt.
    ledger.head = Head(counts, frontier.packed, recorded_at=at, clock=at)
    for name in filter(tables.__contains__, keep):
        ledger.tables[name].extend(tables[name])
    ledger.forecast_events.events.update(admitted.forecast_events)
    return Appended(entry, tables, subtrees)


def _entry_row(entry: Entry, leaf: bytes, seed: bytes | None) -> Rows:
    return {
        "position": [entry.position],
        "kind": [entry.kind],
        "recorded_at": [entry.recorded_at],
        "sent_by": [entry.sent_by],
        "count": [entry.count],
        "manifest": [entry.manifest],
        "version": [entry.version],
        "leaf": [leaf],
        "seed": [seed],
    }
