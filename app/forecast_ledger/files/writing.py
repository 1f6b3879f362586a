"""Writes tables as CSV that is safe to open in a spreadsheet, and as rows of JSON."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from forecast_ledger.records.listings import Columns
from forecast_ledger.records.results import Leaderboard

_FORMULA_STARTS = ("=", "+", "-", "@")
_INFINITIES = {math.inf: "Infinity", -math.inf: "-Infinity"}


def json_rows(columns: Columns) -> list[dict[str, Any]]:
    """A sealed row has no field for its probabilities, rather than a null one."""
    names = list(columns)
    rows = [
        dict(zip(names, row, strict=True))
        for row in zip(*map(_spell_infinities, columns.values()), strict=True)
    ]
    for row, sealed in zip(rows, columns.get("sealed", ()), strict=False):
        if sealed:
            del row["probability" if "probability" in row else "probabilities"]
    return rows


def csv_chunks(chunks: Iterable[Columns]) -> Iterator[bytes]:
    """UTF-8, with one header. A null is an empty cell, and a list or an object is JSON."""
    for number, columns in enumerate(chunks):
        text = io.StringIO()
        writer = csv.writer(text)
        if number == 0:
            writer.writerow(columns)
        writer.writerows(zip(*map(_cells, columns.values()), strict=True))
        yield text.getvalue().encode()


def leaderboard_columns(board: Leaderboard) -> Columns:
    """The ranked models, then the benchmark, then the unranked; `status` tells them apart."""
    whole = board.model_dump(mode="json")
    rows = [
        *({**row.model_dump(), "status": "ranked"} for row in board.models),
        {**board.benchmark.model_dump(), "model": "@benchmark", "status": "benchmark"},
        *({**row.model_dump(), "status": row.reason} for row in board.unranked),
    ]
    ages = [row["median_age"] for row in whole["models"]]
    about = {
        "scored": board.origins["scored"],
        "plan": board.plan.number,
        **{name: whole[name] for name in ("lead_time", "pre_registered", "exploratory", "final")},
        **whole["as_of"],
    }
    return {
        **{name: [row.get(name) for row in rows] for name in ("rank", "model", "status")},
        **{
            prefix + score: [row.get(field, {}).get(score) for row in rows]
            for field, prefix in (("scores", ""), ("skill", "skill_"))
            for score in board.benchmark.scores
        },
        **{
            name: [row.get(name) for row in rows]
            for name in ("coverage", "missing", "filled", "clipped")
        },
        "median_age": ages + [None] * (len(rows) - len(ages)),
        **{name: [value] * len(rows) for name, value in about.items()},
    }


def _first_value(column: list[Any]) -> object:
    return next((value for value in column if value is not None), None)


def _spell_infinities(column: list[Any]) -> list[Any]:
    if isinstance(_first_value(column), float):
        return list(map(_INFINITIES.get, column, column))
    return column


def _cells(column: list[Any]) -> list[Any]:
    match _first_value(column):
        case str():
            formulas = {text: f"'{text}" for text in set(column) if text and _is_formula(text)}
            return list(map(formulas.get, column, column)) if formulas else column
        case bool():
            return list(map({True: "true", False: "false"}.get, column))
        case list() | dict():
            return [None if value is None else orjson.dumps(value).decode() for value in column]
        case _:
            return _spell_infinities(column)


def _is_formula(text: str) -> bool:
    return text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
