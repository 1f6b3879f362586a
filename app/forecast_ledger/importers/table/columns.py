"""Works out which columns of a table play which part, where the user has not said."""

from itertools import chain

from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table.surveys import survey
from forecast_ledger.records.sent.forecasts import VALUE_FIELDS
from forecast_ledger.records.sent.prices import BINARY_SIDES
from forecast_ledger.tables.table import FileTable, folded, quoted

USUAL_NAMES = {
    "outcome": ("outcome",),
    "time": ("closes_at", "date", "time", "timestamp"),
    "resolves": ("resolves_at",),
    "issued": ("issued_at",),
    "question": ("question",),
    "model": ("model", "model_id", "forecaster"),
}
VERSIONS = ("model_version", "data_version")


def settle(table: FileTable, layout: Layout) -> Layout:
    """The layout with each column as the table spells it, and with those that have usual names."""
    found: dict[str, object] = {}
    for part in (*USUAL_NAMES, "weight", "probability", "label"):
        if name := getattr(layout, part):
            found[part] = table.column(name)
    for part in ("id", "tags", "covariates"):
        found[part] = [table.column(name) for name in getattr(layout, part)]
    # A column that names or tags an event may play another part too.
    alone = set(layout.named) - {*layout.id, *layout.tags}
    taken = set(map(folded, [*alone, *layout.wanted_models, *chain(*layout.columns.values())]))
    usual = {part: names for part, names in USUAL_NAMES.items() if part not in found}
    if layout.horizon is not None:
        usual.pop("resolves", None)
    assumed = {}
    for part, names in usual.items():
        column = table.find(*(name for name in names if folded(name) not in taken))
        if column and not (part == "model" and survey(table, column).holds == "probabilities"):
            found[part] = assumed[part] = column
    is_long = "model" in found or layout.label or "issued" in found
    names = ("event", "event_id") if is_long else ("event", "event_id", "id")
    if not layout.id and (column := table.find(*(n for n in names if folded(n) not in taken))):
        found["id"], assumed["id"] = [column], column
    if not (layout.labels or layout.label) and (labels := _labels_in_headings(table)):
        found["labels"] = labels
    if assumed:
        options = ", ".join(f"{quoted(column)} as --{part}" for part, column in assumed.items())
        table.notes.append(f"Took {options}.")
    return layout.model_copy(update=found)


def _labels_in_headings(table: FileTable) -> list[str]:
    """Those of columns such as `probabilities.LABEL` and `odds.LABEL`, unless yes and no."""
    parts = (column.partition(".") for column in table.columns)
    labels = [label for field, _, label in parts if label and field.lower() in VALUE_FIELDS]
    labels = list(dict.fromkeys(labels))
    return [] if len(labels) < 2 or set(map(str.lower, labels)) == set(BINARY_SIDES) else labels
