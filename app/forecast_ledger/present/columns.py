"""Lays results out as tables, and tables as rows of JSON."""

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


def json_rows(columns: Columns) -> list[dict[str, Any]]:
    """A forecast has only the values that it was sent with, and none while it is sealed."""
    names = list(columns)
    rows = [
        dict(zip(names, row, strict=True))
        for row in zip(*map(_spell_infinities, columns.values()), strict=True)
    ]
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
        **_ends(rows, "skill_interval", "skill_"),
        **_ends(rows, "advantage_interval", "advantage_"),
        **_ends(rows, "rank_interval", "rank_"),
        **{name: [row.get(name) for row in rows] for name in _VERDICTS},
        **{name: [value] * len(rows) for name, value in shared.items()},
        **_qualifications([row.get("against_benchmark") or {} for row in rows]),
        **{name: [row.get(name) for row in rows] for name in _PAIRWISE if is_pairwise},
        **(
            {_ROOT: [row.get(_ROOT) for row in rows]}
            if "squared_error" in board.benchmark.scores
            else {}
        ),
    }


def pair_columns(table: PairTable) -> Columns:
    rows = [row.model_dump() for row in table.pairs]
    shared = {"method": table.method, "confirmatory": table.confirmatory, **about(table)}
    return {
        **{name: [row[name] for row in rows] for name in ("a", "b", "mean_difference")},
        **_ends(rows, "interval", ""),
        **{
            name: [row[name] for row in rows]
            for name in ("p_value", "adjusted_p_value", "better", "reason")
        },
        **{name: [value] * len(rows) for name, value in shared.items()},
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
        **{
            name: [test[name] for test in tests]
            for name in ("p_value", "adjusted_p_value", "finding", "reason")
        },
        **{name: [value] * len(rules) for name, value in shared.items()},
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


def _first_value(column: list[Any]) -> object:
    return next((value for value in column if value is not None), None)


def _spell_infinities(column: list[Any]) -> list[Any]:
    if isinstance(_first_value(column), float):
        return list(map(INFINITIES.get, column, column))
    return column
