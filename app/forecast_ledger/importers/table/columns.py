"""Works out which columns of a table play which part, where the user has not said."""

import re

import numpy as np
import polars as pl

from forecast_ledger.importers.gathering import choose
from forecast_ledger.importers.layout import Layout
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables import cells
from forecast_ledger.tables.record_columns import is_row_count
from forecast_ledger.tables.table import FileTable, folded, listed, quoted

USUAL_NAMES = {
    "outcome": ("outcome",),
    "time": ("closes_at", "date", "time", "timestamp"),
    "resolves": ("resolves_at",),
    "issued": ("issued_at",),
    "question": ("question",),
    "model": ("model", "model_id", "forecaster"),
}
VERSIONS = ("model_version", "data_version")

ModelColumns = dict[str, dict[str | None, str]]
"""The columns of each model, by label. Where a model has just one, its label is None."""

_SAMPLED = 10_000


def settle(table: FileTable, layout: Layout) -> Layout:
    """The layout with each column as the table spells it, and with those that have usual names."""
    found: dict[str, object] = {}
    for part in (*USUAL_NAMES, "weight", "probability", "label"):
        if name := getattr(layout, part):
            found[part] = table.column(name)
    for part in ("id", "tags", "covariates"):
        found[part] = [table.column(name) for name in getattr(layout, part)]
    # A column that names or tags an event may play another part too.
    alone = set(layout.columns) - {*layout.id, *layout.tags}
    taken = set(map(folded, [*alone, *layout.wanted_models]))
    usual = {part: names for part, names in USUAL_NAMES.items() if part not in found}
    if layout.horizon is not None:
        usual.pop("resolves", None)
    assumed = {}
    for part, names in usual.items():
        column = table.find(*(name for name in names if folded(name) not in taken))
        if column and not (part == "model" and _why_not(table, column) is None):
            found[part] = assumed[part] = column
    is_long = "model" in found or layout.label or "issued" in found
    names = ("event", "event_id") if is_long else ("event", "event_id", "id")
    if not layout.id and (column := table.find(*(n for n in names if folded(n) not in taken))):
        found["id"], assumed["id"] = [column], column
    if assumed:
        options = ", ".join(f"{quoted(column)} as --{part}" for part, column in assumed.items())
        table.notes.append(f"Took {options}.")
    return layout.model_copy(update=found)


def probability_columns(table: FileTable, layout: Layout) -> ModelColumns:
    used = {*layout.columns, *filter(None, map(table.find, VERSIONS))}
    free = [name for name in table.columns if name not in used and not is_row_count(table, name)]
    if layout.probability:
        return {layout.probability: {None: layout.probability}}
    by_label = layout.labels and not layout.label
    found: ModelColumns = (
        _by_label(free, layout.labels) if by_label else {c: {None: c} for c in free}
    )
    if layout.models and not layout.model:
        chosen = choose(layout.wanted_models, found, "--models", "model or free column")
        return {model: found[model] for model in chosen}

    zero_one = bool(layout.labels or layout.label)
    reasons = {
        column: _why_not(table, column, zero_one=zero_one)
        for columns in found.values()
        for column in columns.values()
    }
    taken = {model: of for model, of in found.items() if not all(map(reasons.get, of.values()))}
    read = dict.fromkeys(column for columns in taken.values() for column in columns.values())
    left = _left_out(
        {c: reasons.get(c) or "not a column for each label" for c in free if c not in read}
    )
    if not taken:
        option = "--probability" if layout.model else "--models"
        table.refuse_whole(
            Code.NO_PROBABILITIES, f"has no probabilities. Name them with {option}. {left}".strip()
        )
    if layout.model and len(taken) > 1:
        message = f"has probabilities in {listed(read)}. Name one column with --probability."
        table.refuse_whole(Code.AMBIGUOUS_COLUMN, message)
    table.notes.append(f"Took {listed(read)} as probabilities. {left}".strip())
    return taken


def _left_out(reasons: dict[str, str]) -> str:
    groups: dict[str, list[str]] = {}
    for column, reason in reasons.items():
        groups.setdefault(reason, []).append(column)
    parts = [f"{listed(columns, 10)} ({reason})" for reason, columns in groups.items()]
    more = f"; and {len(parts) - 10:,} more" if len(parts) > 10 else ""
    return f"Left {'; '.join(parts[:10])}{more}." if parts else ""


def _why_not(table: FileTable, column: str, *, zero_one: bool = False) -> str | None:
    """Why a column is not taken for probabilities.

    One that mostly holds them is taken, so that its stray cells are refused and not passed over.
    """
    if folded(column) in ("weight", "weights"):
        return "name it with --weight to weigh by it"
    written = np.flatnonzero(table[column].is_not_null().to_numpy())
    sample = table.at(pl.Series(written[:: len(written) // _SAMPLED + 1]), column)
    values, unreadable = cells.loose_numbers(sample, column, percent=bool(table.reading.percent))
    distinct = np.unique(values.drop_nulls().to_numpy())
    inside = np.count_nonzero((distinct > 0) & (distinct < 1))
    strays = np.count_nonzero((distinct < 0) | (distinct > 1))
    strays += sample[column].filter(unreadable).n_unique()
    if inside and inside >= strays:
        return None
    if inside and unreadable.any():
        row = unreadable.arg_true()[0]
        return f"{sample.place(row)} has {quoted(sample[column][row])}"
    if unreadable.any():
        return "not numbers"
    if not values.count():
        return "empty"
    if not strays:
        return None if zero_one else "only 0 and 1"
    if not table.reading.percent and distinct[0] >= 0 and distinct[-1] <= 100:
        row = (values > 1).arg_true()[0]
        return f"{sample.place(row)} has {sample[column][row]}; for percentages use --percent"
    return "not from 0 to 1"


def _by_label(columns: list[str], labels: list[str]) -> ModelColumns:
    """Columns named MODEL_LABEL, LABEL_MODEL or LABEL, with any mark in place of the underscore."""
    spelled = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    label_of = {label.casefold(): label for label in labels}
    for pattern in (
        rf"(?:(?P<model>.+?)[\s_.:/(\[-]+)??(?P<label>{spelled})[)\]]?",
        rf"(?P<label>{spelled})[\s_.:/-]+(?P<model>.+)",
    ):
        found: ModelColumns = {}
        for column in columns:
            if match := re.fullmatch(pattern, column, re.IGNORECASE):
                label = match["label"] if match["label"] in labels else None
                label = label or label_of[match["label"].casefold()]
                of_model = found.setdefault(match["model"] or "model", {})
                if of_model.setdefault(label, column) != column:
                    message = f"{listed([of_model[label], column])} are one label's. Remove one."
                    raise Invalid.about("--labels", Code.DUPLICATE_COLUMN, message)
        if whole := {model: of for model, of in found.items() if len(of) == len(labels)}:
            return whole
    message = (
        f"No model has a column for each label, such as {quoted(f'mymodel_{labels[0]}')}. "
        f"The columns are {listed(columns)}. If each label has a row, name its column with --label."
    )
    raise Invalid.about("--labels", Code.MISSING_COLUMN, message)
