"""Lays results out as tables, and tables as rows of JSON."""

from collections.abc import Iterable, Mapping
from typing import Any

from forecast_ledger.present.csv import INFINITIES
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.results.common import Result
from forecast_ledger.records.results.comparisons import PairTable
from forecast_ledger.records.results.decisions import Decisions
from forecast_ledger.records.results.leaderboards import Leaderboard
from forecast_ledger.records.sent.forecasts import VALUE_FIELDS

_VERDICTS = ("beats_benchmark", "p_value", "adjusted_p_value", "possibly_best", "set_p_value")
_ROOT = "root_mean_squared_error"
_PAIRWISE = ("relative_skill", "origins", "pairs_left_out")
_RULE_TOTALS = (
    *("contracts", "turnover", "gross", "costs", "net", "net_at_double_costs", "mean_net"),
    *("hit_rate", "break_even_cost", "max_drawdown", "peak_capital", "capital_in_use"),
)


def rows_of(columns: Columns) -> list[dict[str, Any]]:
    names = list(columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def columns_of(rows: list[dict[str, Any]], names: Iterable[str]) -> Columns:
    """Some fields of the rows. One that a row lacks is None there."""
    return {name: [row.get(name) for row in rows] for name in names}


def repeated(values: Mapping[str, Any], count: int) -> Columns:
    return {name: [value] * count for name, value in values.items()}


def json_rows(columns: Columns) -> list[dict[str, Any]]:
    """A forecast has only the values that it was sent with, and none while it is sealed."""
    rows = rows_of({name: _spell_infinities(column) for name, column in columns.items()})
    for name in columns.keys() & VALUE_FIELDS if "sealed" in columns else ():
        for row in rows:
            if row[name] is None:
                del row[name]
    return rows


def leaderboard_columns(board: Leaderboard) -> Columns:
    """The ranked models, then the benchmark, then the unranked; `status` tells them apart."""
    whole = board.model_dump(mode="json")
    rows = [
        *({**row.model_dump(), "status": "ranked"} for row in board.models),
        {**board.benchmark.model_dump(), "model": "@benchmark", "status": "benchmark"},
        *({**row.model_dump(), "status": row.reason} for row in board.unranked),
    ]
    ages = [row["median_age"] for row in whole["models"]]
    how, is_pairwise = whole["verdicts"] or {}, board.plan.matching == "pairwise"
    shared = {
        "scored": board.origins["scored"],
        **{name: how.get(name) for name in ("method", "confirmatory")},
        **about(board),
    }
    return {
        **columns_of(rows, ["rank", "model", "status"]),
        **{
            prefix + score: [row.get(field, {}).get(score) for row in rows]
            for field, prefix in (("scores", ""), ("skill", "skill_"))
            for score in board.benchmark.scores
        },
        **columns_of(rows, ["coverage", "missing", "filled", "clipped"]),
        "median_age": ages + [None] * (len(rows) - len(ages)),
        **_ends(rows, "skill_interval", "skill_"),
        **_ends(rows, "advantage_interval", "advantage_"),
        **_ends(rows, "rank_interval", "rank_"),
        **columns_of(rows, _VERDICTS),
        **repeated(shared, len(rows)),
        **_qualifications([row.get("against_benchmark") or {} for row in rows]),
        **columns_of(rows, _PAIRWISE if is_pairwise else []),
        **columns_of(rows, [_ROOT] if "squared_error" in board.benchmark.scores else []),
    }


def pair_columns(table: PairTable) -> Columns:
    rows = [row.model_dump() for row in table.pairs]
    shared = {"method": table.method, "confirmatory": table.confirmatory, **about(table)}
    return {
        **columns_of(rows, ["a", "b", "mean_difference"]),
        **_ends(rows, "interval", ""),
        **columns_of(rows, ["p_value", "adjusted_p_value", "better", "reason"]),
        **repeated(shared, len(rows)),
        **_qualifications(rows),
    }


def decision_columns(found: Decisions) -> Columns:
    """A row for each rule, with its test against not trading."""
    rules, tests = found.rules, [result.test.model_dump() for result in found.rules]
    shared = {"method": found.method, "confirmatory": found.confirmatory, **about(found)}
    return {
        "rule": [result.rule.id for result in rules],
        "model": [result.rule.model for result in rules],
        "market": [result.rule.market for result in rules],
        "trades": [result.trades["total"] for result in rules],
        "pending": [result.trades["pending"] for result in rules],
        "no_quote": [result.origins["no_quote"] for result in rules],
        **{name: [getattr(result, name) for result in rules] for name in _RULE_TOTALS},
        "tested_net": [test["estimate"] for test in tests],
        **_ends(tests, "interval", ""),
        **columns_of(tests, ["p_value", "adjusted_p_value", "finding", "reason"]),
        **repeated(shared, len(rules)),
        **_qualifications(tests),
    }


def _qualifications(claims: list[dict[str, Any]]) -> Columns:
    return {
        "proven": [claim.get("proven") for claim in claims],
        "withheld": [(claim.get("withheld") or {}).get("code") for claim in claims],
    }


def about(result: Result) -> dict[str, Any]:
    """What a table repeats on every row, since a CSV file has no other place for it."""
    names = ("lead_time", "pre_registered", "exploratory", "final")
    fields = result.model_dump(mode="json", include={*names, "as_of"})
    return {"plan": result.plan.number, **{name: fields[name] for name in names}, **fields["as_of"]}


def _ends(rows: list[dict[str, Any]], field: str, prefix: str) -> Columns:
    intervals = [row.get(field) or (None, None) for row in rows]
    return {
        prefix + end: [interval[side] for interval in intervals]
        for side, end in enumerate(("lower", "upper"))
    }


def _spell_infinities(column: list[Any]) -> list[Any]:
    first = next((value for value in column if value is not None), None)
    return list(map(INFINITIES.get, column, column)) if isinstance(first, float) else column
