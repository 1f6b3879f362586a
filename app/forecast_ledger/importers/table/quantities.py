"""Finds each model's columns in a table of forecasts of a quantity."""

import re

from forecast_ledger.importers.gathering import choose
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table.models import ModelColumns, Part, free_columns
from forecast_ledger.importers.table.surveys import NUMERIC, survey, words
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.sent.quantities import level_name
from forecast_ledger.tables.table import FileTable, listed

_MODEL = r"(?:(?P<model>.+?)[\s_.:/-]+)??"
_QUANTILE = re.compile(
    _MODEL + r"(?:(?P<median>median)|(?P<side>lo|hi)-(?P<width>\d\d?(?:\.\d+)?)"
    r"|(?:(?:ql?|p|quantiles?)[\s_.:-]?)?(?P<level>0[.,]\d+)"
    r"|(?:[qp][_-]?(?=\d+(?:\.\d+)?$)|(?=.*%$))(?P<percent>\d\d?(?:\.\d+)?)%?)",
    re.IGNORECASE,
)
_DRAW = re.compile(r"(?P<model>.*?)[\s_.:/-]*\d+")
_DRAWS = {"sample", "samples", "draw", "member", "ens"}
_UNNAMED = "model"
_ADVICE = {
    "point": "Name them with --models or, in a table with a row for each model, with --value.",
    "quantile": "Head them as q0.1, MODEL_q0.1 or MODEL-lo-80 or, if each level has a row, name "
    "its column with --level.",
    "sample": "Head them as sample_1, or as MODEL_1 and add --models MODEL or, if each draw has a "
    "row, name its column with --sample.",
}


def quantity_columns(table: FileTable, layout: Layout) -> ModelColumns:
    if layout.value:
        return {layout.value: {("value", None): layout.value}}
    if layout.columns:
        given = {m: list(map(table.column, names)) for m, names in layout.columns.items()}
        return {model: _draws(names) for model, names in given.items()}
    free = free_columns(table, layout)
    one_each = layout.kind == "point" or layout.level or layout.sample
    if one_each:
        found: ModelColumns = {name: {("value", None): name} for name in free}
    else:
        found = _by_level(table, free) if layout.kind == "quantile" else _by_draw(free)
    if layout.models and not layout.model:
        return {m: found[m] for m in choose(layout.wanted_models, found, "--models", "model")}

    if one_each:
        plain = _plain_values(table, free)
    else:
        plain = [m for m in found if layout.kind == "quantile" or words(m) & _DRAWS]
    read = [column for model in plain for column in found[model].values()]
    if not plain or (layout.model and len(plain) > 1):
        advice = _ADVICE["point" if one_each else str(layout.kind)]
        message = f"has no columns that are plainly the forecasts. {advice}"
        table.refuse_whole(Code.AMBIGUOUS_COLUMN, message)
    left = [name for name in free if name not in read]
    note = f"Took {listed(read)} as forecasts."
    table.notes.append(f"{note} Left {listed(left)}." if left else note)
    return {model: found[model] for model in plain}


def _plain_values(table: FileTable, columns: list[str]) -> list[str]:
    """Any measurement could be a point forecast, but statsforecast writes only models."""
    numeric = [name for name in columns if survey(table, name).holds in NUMERIC]
    if table.find("unique_id") and table.find("ds"):
        bounds = re.compile(r"index|.*-(lo|hi|ql?)-?[\d.]+")
        models = [name for name in numeric if not bounds.fullmatch(name)]
        with_intervals = {name.rpartition("-lo-")[0] for name in numeric}
        return [name for name in models if name in with_intervals] or models
    return numeric if len(numeric) == 1 else []


def _draws(columns: list[str]) -> dict[Part, str]:
    return {("samples", name): name for name in columns}


def _by_draw(columns: list[str]) -> ModelColumns:
    groups: dict[str, list[str]] = {}
    for column in columns:
        if match := _DRAW.fullmatch(column):
            groups.setdefault(match["model"] or "sample", []).append(column)
    return {model: _draws(names) for model, names in groups.items() if len(names) > 1}


def _by_level(table: FileTable, columns: list[str]) -> ModelColumns:
    matches = list(filter(None, map(_QUANTILE.fullmatch, columns)))
    # q1 to q3 are quartiles and q1 to q9 deciles, so only a number from 50 on shows percentages.
    if max((float(match["percent"] or 0) for match in matches), default=0) < 50:
        matches = [match for match in matches if not match["percent"]]
    found: dict[str, dict[float, str]] = {}
    for match in matches:
        if 0 < (level := _level(match)) < 1:
            levels = found.setdefault(match["model"] or _UNNAMED, {})
            if (other := levels.setdefault(level, match.string)) != match.string:
                message = f"has {listed([other, match.string])} for one level. Remove one."
                table.refuse_whole(Code.DUPLICATE_COLUMN, message)
    return {
        model: {("quantiles", level_name(level)): levels[level] for level in sorted(levels)}
        for model, levels in found.items()
    }


def _level(match: re.Match[str]) -> float:
    if match["width"]:
        return 0.5 + float(match["width"]) / (200 if match["side"].lower() == "hi" else -200)
    if match["percent"]:
        return float(match["percent"]) / 100
    return float((match["level"] or "0.5").replace(",", "."))
