"""Reads several files of one layout as one table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.tables.formats.archives import visible
from forecast_ledger.tables.table import FileTable, folded, listed

FILE = "file"
"""The added column that holds the name of each row's file, without its suffix."""

_SUFFIXES = {
    *(".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson"),
    *(".parquet", ".arrow", ".feather", ".gz", ".zip"),
}


def table_files(folder: Path, notes: list[str]) -> list[Path]:
    """The files at any depth that are named as tables are."""
    files = {
        path: path.suffix.lower() in _SUFFIXES
        and not path.name.lower().startswith(("readme", "license", "licence"))
        for path in visible(folder)
    }
    if others := [path.name for path, is_table in files.items() if not is_table]:
        notes.append(f"Left out {listed(others, 5)}: not tables.")
    return [path for path, is_table in files.items() if is_table]


def with_partitions(table: FileTable, path: Path) -> FileTable:
    """Adds a column for each folder of the path that is named COLUMN=VALUE, as Arrow has it."""
    pairs = (unquote(folder).partition("=") for folder in path.parent.parts)
    values = {name: value for name, equals, value in pairs if equals and not table.find(name)}
    added = (
        pl.lit(None if value == "__HIVE_DEFAULT_PARTITION__" else value, pl.String).alias(name)
        for name, value in values.items()
    )
    return replace(table, cells=table.cells.with_columns(added))


def stacked(tables: Sequence[FileTable]) -> FileTable:
    """Columns are matched by name. A file may lack some, as an early season lacks a bookmaker."""
    first = tables[0]
    if len(tables) == 1:
        return first
    spellings: dict[str, str] = {}
    parts = []
    for table in tables:
        names = {c: first.find(c) or spellings.setdefault(folded(c), c) for c in table.columns}
        shared = len(set(names.values()) & set(first.columns))
        if len(set(names.values())) < len(names) or 4 * shared < 3 * min(
            len(names), first.cells.width
        ):
            table.refuse_whole(
                Code.MISSING_COLUMN,
                f"has the columns {listed(table.columns)}, but {first.name} has "
                f"{listed(first.columns)}. Files that are read together need one layout. "
                "If one of them holds the events' times and outcomes, name it with --events.",
            )
        parts.append(pl.DataFrame({name: table[column] for column, name in names.items()}))
    files = pl.concat([pl.repeat(table.name, len(table), eager=True) for table in tables])
    whole = replace(
        first,
        cells=pl.concat(parts, how="diagonal"),
        lines=pl.concat([table.lines for table in tables]),
        name=None,
        files=files,
        notes=[f"Read {len(tables):,} files as one table.", *(n for t in tables for n in t.notes)],
    )
    stems = files.str.replace(r"\.\w+$", "").alias(FILE)
    return whole if whole.find(FILE) else whole.with_auxiliary(stems)
