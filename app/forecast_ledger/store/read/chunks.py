"""A run of a table's rows, with the columns that a study's state holds: row by row, or packed."""

import io
from functools import cache
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
import orjson
import sqlalchemy as sa
from numpy.lib.format import read_array
from numpy.typing import NDArray

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.forecast_table import WITHDRAWN, parsed_numbers
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.store.db import schema
from forecast_ledger.store.db.database import Database, Read

ROWS, ROWS_WITH_TEXT = 50_000, 10_000
_NUMBERS, _FEWEST_ROWS = 250_000, 200
_PRICED = -1
"""Stands in for the probability of a binary forecast that was sent as odds or as a quote."""
_PROBABILITY = sa.func.coalesce(
    schema.forecasts.c.probability, sa.literal_column(str(_PRICED)), type_=sa.Double
).label("probability")
"""A column with no nulls can be read as an array."""
_LISTS = "lists"


class Damaged(Exception):
    """A study's rows do not match its head, which only tampering or a bad restore can cause."""


class Chunk(NamedTuple):
    table: TableName
    numbers: range


def chunks(ledger: Ledger, table: TableName, start: int, stop: int) -> list[Chunk]:
    """Some rows, cut at each multiple of the table's size of chunk."""
    size = _size(ledger, table)
    cuts = range(start - start % size, stop, size) if start < stop else ()
    return [Chunk(table, range(max(cut, start), min(cut + size, stop))) for cut in cuts]


def _size(ledger: Ledger, table: TableName) -> int:
    if table != "forecasts":
        return ROWS_WITH_TEXT
    if ledger.kind.scalar:
        return ROWS
    widest = int(ledger.events.width.values.max(initial=ledger.kind.width(())))
    return min(ROWS, max(_NUMBERS // widest, _FEWEST_ROWS))


def is_packable(ledger: Ledger, chunk: Chunk) -> bool:
    """Whether it is a whole chunk, of a size that the study's definition settles."""
    is_settled = chunk.table != "forecasts" or ledger.kind.scalar or _all_as_wide(ledger)
    return is_settled and len(chunk.numbers) == _size(ledger, chunk.table)


def _all_as_wide(ledger: Ledger) -> bool:
    """Whether forecasts are rows of numbers that are neither by label nor samples."""
    return ledger.study.outcome_form == "number" and not ledger.kind.ragged


def by_row(database: Database, connection: sa.Connection, ledger: Ledger, chunk: Chunk) -> Rows:
    table, numbers = chunk
    # A forecast of one number has text only if it is priced, and any other has nothing but text.
    unused = "probabilities" if ledger.kind.scalar else "probability"
    columns = tuple(column for column in ledger.tables[table].COLUMNS if column != unused)
    values = {"id": ledger.study.id, "first": numbers[0], "last": numbers[-1]}
    rows = run_reader(database, table, columns)(connection, values)
    if "probability" in rows and (rows["probability"] == _PRICED).any():
        rows |= run_reader(database, table, ("probabilities",))(connection, values)
    if len(rows["position"]) != len(numbers):
        raise Damaged(f"Study '{ledger.study.id}' has lost rows of the table {table}.")
    if table == "forecasts" and _all_as_wide(ledger) and WITHDRAWN not in rows["probabilities"]:
        rows["numbers"] = parsed_numbers(rows.pop("probabilities"))
    return rows


@cache
def run_reader(database: Database, table: TableName, columns: tuple[str, ...]) -> Read:
    """Reads the rows of the study `id` from `first` to `last`."""
    stored = schema.metadata.tables[table]
    number = stored.primary_key.columns[1]
    query = sa.select(*(_PROBABILITY if c == "probability" else stored.c[c] for c in columns))
    run = number.between(sa.bindparam("first"), sa.bindparam("last"))
    return database.reader(query.where(stored.c.study == sa.bindparam("id"), run).order_by(number))


def pack(rows: Rows) -> bytes:
    """An `.npz` file: the arrays as they are, and all the lists as one JSON text."""
    arrays: Rows = {name: own for name, own in rows.items() if isinstance(own, np.ndarray)}
    lists = orjson.dumps({name: own for name, own in rows.items() if name not in arrays})
    arrays[_LISTS] = np.frombuffer(lists, np.uint8)
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def packed(
    database: Database, connection: sa.Connection, ledger: Ledger, chunk: Chunk
) -> Rows | None:
    """What `pack` was given, unless the chunk has not been packed or fails its checksums."""
    if not is_packable(ledger, chunk):
        return None
    key = {"id": ledger.study.id, "name": chunk.table, "first": chunk.numbers[0]}
    content = b"".join(_packed_reader(database)(connection, key)["content"])
    try:
        with ZipFile(io.BytesIO(content)) as file:
            rows: Rows = {name.removesuffix(".npy"): _array(file, name) for name in file.namelist()}
        lists: Rows = orjson.loads(rows.pop(_LISTS).tobytes())
    except Exception:  # noqa: BLE001 - a damaged archive raises errors of many kinds.
        return None
    return rows | lists


def _array(file: ZipFile, name: str) -> NDArray[Any]:
    """Unlike `np.load`, it reads to the end whatever the header says, so the checksum is used."""
    with file.open(name) as member:
        array = read_array(member)
        member.read()
    return array


@cache
def _packed_reader(database: Database) -> Read:
    wanted = {"study": "id", "of_table": "name", "first_row": "first"}
    query = sa.select(schema.packed_chunks.c.content)
    return database.reader(query.filter_by(**{c: sa.bindparam(p) for c, p in wanted.items()}))
