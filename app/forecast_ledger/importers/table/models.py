"""Finds the columns of each model: as the user names them, or else where it is plain."""

import re
from collections.abc import Sequence

from forecast_ledger.importers.gathering import choose
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table import doubts
from forecast_ledger.importers.table.columns import VERSIONS
from forecast_ledger.importers.table.surveys import Survey, survey
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.prices import BINARY_SIDES
from forecast_ledger.tables.cells import ODDS_ADVICE
from forecast_ledger.tables.record_columns import is_row_count
from forecast_ledger.tables.table import FileTable, listed, quoted

Part = tuple[str, str | None]
"""What a column holds: a field of a forecast, and its label unless the field is one number."""
ModelColumns = dict[str, dict[Part, str]]

_PRICE = re.compile(
    r"(?:(?P<model>.+?)[\s_.:/-]+)?(?P<field>odds|bid|ask)(?:\.(?P<label>.+))?", re.IGNORECASE
)
_MARKET = "market"


def model_columns(table: FileTable, layout: Layout) -> ModelColumns:
    labels = [] if layout.label else layout.labels
    if layout.columns:
        return {m: _given(table, layout, m, names, labels) for m, names in layout.columns.items()}
    if name := layout.probability:
        return {name: _given(table, layout, name, [name], labels)}

    free, named = free_columns(table, layout), layout.models and not layout.model
    priced = _priced(table, free, labels, label_rows=bool(layout.label))
    rest = free if named else [name for name in free if name not in _columns_of(priced)]
    found = {name: [name] for name in rest}
    if labels or (layout.odds and not layout.label):
        found = _by_label(rest, labels or BINARY_SIDES)
        if not (found or priced):
            raise _no_column_for_each(free, labels or BINARY_SIDES)
    if named:
        chosen = choose(
            layout.wanted_models, {**found, **priced}, "--models", "model or free column"
        )
        return {m: priced.get(m) or _given(table, layout, m, found[m], labels) for m in chosen}

    surveys = {name: survey(table, name) for name in rest}
    fitting = {
        "probabilities",
        *["odds"] * layout.odds,
        *["flags"] * bool(layout.labels or layout.label),
    }
    plain = {m: of for m, of in found.items() if any(surveys[c].holds in fitting for c in of)}
    taken = {m: _given(table, layout, m, of, labels) for m, of in plain.items()} | priced
    read = _columns_of(taken)
    left = {name: found for name, found in surveys.items() if name not in read}
    if not taken:
        table.refuse_whole(Code.NO_PROBABILITIES, _no_probabilities(layout, left))
    if layout.model and len(plain) > 1:
        message = f"has probabilities in {listed(read)}. Name one column with --probability."
        table.refuse_whole(Code.AMBIGUOUS_COLUMN, message)
    if not (labels or layout.odds or (layout.model and layout.label)):
        doubts.refuse_unless_plain(table, layout, list(plain), list(priced), left)
    what = "forecasts" if priced or layout.odds else "probabilities"
    table.notes.append(f"Took {listed(read)} as {what}. {_left_out(left)}".strip())
    return taken


def free_columns(table: FileTable, layout: Layout) -> list[str]:
    """The columns that play no other part. An auxiliary one is a model only if named as one."""
    used = {*layout.named, *filter(None, map(table.find, VERSIONS))}
    if layout.model or not layout.models:
        used |= table.auxiliary
    return [name for name in table.columns if name not in used and not is_row_count(table, name)]


def _columns_of(models: ModelColumns) -> dict[str, None]:
    return dict.fromkeys(column for columns in models.values() for column in columns.values())


def _given(
    table: FileTable, layout: Layout, model: str, names: list[str], labels: Sequence[str]
) -> dict[Part, str]:
    """Odds are over 1, so a model's probabilities can stand beside a bookmaker's odds."""
    names = list(map(table.column, names))
    odds = layout.odds and not any(survey(table, n).holds == "probabilities" for n in names)
    keys: Sequence[str | None] = labels or (BINARY_SIDES if odds and not layout.label else [None])
    if layout.odds and not odds and not labels:
        names = names[:1]  # The probability of yes says all.
    if len(names) != len(keys):
        wanted = (
            f"one for each of {listed(map(str, keys))}" if len(keys) > 1 else "one, or add --labels"
        )
        message = f"{quoted(model)} has the columns {listed(names)}. Give it {wanted}."
        raise Invalid.about("--columns", Code.MISSING_LABEL, message)
    field = "odds" if odds else "probability"
    return {(field, key): name for key, name in zip(keys, names, strict=True)}


def _priced(
    table: FileTable, columns: list[str], labels: list[str], *, label_rows: bool
) -> ModelColumns:
    """The columns of prices: `odds.LABEL`, or `bid` and `ask`, perhaps after a model's name."""
    found: ModelColumns = {}
    for column in columns:
        if match := _PRICE.fullmatch(column):
            model, field = match["model"] or "", match["field"].lower()
            if field != "odds" or survey(table, column).holds != "probabilities":
                model = _MARKET if model.lower() in ("", "yes", "best") else model
                found.setdefault(model, {})[field, match["label"] and match["label"].lower()] = (
                    column
                )
    sides: Sequence[str | None] = labels or [None]
    forms = (
        [("odds", label) for label in (sides if labels or label_rows else BINARY_SIDES)],
        [(field, label) for field in ("bid", "ask") for label in sides],
    )
    return {
        model: {(field, label): of[field, label and label.lower()] for field, label in form}
        for model, of in found.items()
        for form in forms
        if all((field, label and label.lower()) in of for field, label in form)
    }


def _by_label(columns: list[str], labels: Sequence[str]) -> dict[str, list[str]]:
    """Columns named MODEL_LABEL, LABEL_MODEL or LABEL, with any mark between, or MODELLABEL."""
    spelled = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    label_of = {label.casefold(): label for label in labels}
    for pattern in (
        rf"(?i)(?:(?P<model>.+?)[\s_.:/(\[-]+)??(?P<label>{spelled})[)\]]?",
        rf"(?i)(?P<label>{spelled})[\s_.:/-]+(?P<model>.+)",
        rf"(?P<model>.+?)(?P<label>{spelled})",
        rf"(?i)(?P<model>.+?)(?P<label>{spelled})",
    ):
        found: dict[str, dict[str, str]] = {}
        for column in columns:
            if match := re.fullmatch(pattern, column):
                label = match["label"] if match["label"] in labels else None
                label = label or label_of[match["label"].casefold()]
                of_model = found.setdefault(match["model"] or "model", {})
                if of_model.setdefault(label, column) != column:
                    message = f"{listed([of_model[label], column])} are one label's. Remove one."
                    raise Invalid.about("--labels", Code.DUPLICATE_COLUMN, message)
        whole = {model: of for model, of in found.items() if len(of) == len(labels)}
        if whole:
            return {model: [of[label] for label in labels] for model, of in whole.items()}
    return {}


def _no_column_for_each(columns: list[str], labels: Sequence[str]) -> Invalid:
    message = (
        f"No model has a column for each of {listed(labels)}, such as "
        f"{quoted(f'mymodel_{labels[0]}')}, among {listed(columns)}. Name them with --columns "
        "MODEL=COLUMN,COLUMN or, if each label has a row, name its column with --label."
    )
    return Invalid.about(None, Code.MISSING_COLUMN, message)


def _no_probabilities(layout: Layout, left: dict[str, Survey]) -> str:
    holdings = {found.holds for found in left.values()}
    advice = ""
    if "odds" in holdings:
        advice = f"If they are odds, use --odds. {ODDS_ADVICE}"
    elif "percentages" in holdings:
        advice = "If they run from 0 to 100, use --percent."
    option = "--probability" if layout.model else "--models"
    parts = (f"has no probabilities. Name them with {option}.", _left_out(left), advice)
    return " ".join(filter(None, parts))


def _left_out(left: dict[str, Survey]) -> str:
    groups: dict[str, list[str]] = {}
    for column, found in left.items():
        groups.setdefault(found.reason or "not a column for each label", []).append(column)
    parts = [f"{listed(columns, 10)} ({reason})" for reason, columns in groups.items()]
    more = f"; and {len(parts) - 10:,} more" if len(parts) > 10 else ""
    return f"Left {'; '.join(parts[:10])}{more}." if parts else ""
