"""Works out which columns of a table play which part, where the user has not said."""

from itertools import chain

from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table.surveys import NUMERIC, survey
from forecast_ledger.records.sent.forecasts import VALUE_FIELDS
from forecast_ledger.records.sent.prices import BINARY_SIDES
from forecast_ledger.records.sent.quantities import QUANTITY_FIELDS
from forecast_ledger.tables import cells, dates
from forecast_ledger.tables.expressions import is_name
from forecast_ledger.tables.record_columns import is_row_count
from forecast_ledger.tables.table import FileTable, folded, quoted

USUAL_NAMES = {
    "outcome": ("outcome",),
    "time": ("closes_at", "date", "time", "timestamp"),
    "resolves": ("resolves_at",),
    "issued": ("issued_at",),
    "question": ("question",),
    "model": ("model", "model_id", "forecaster"),
}
USUAL_FOR_QUANTITIES = {
    **USUAL_NAMES,
    "outcome": ("outcome", "observed", "y"),
    "time": ("closes_at", "forecast_date", "cutoff", "date", "time", "timestamp"),
    "resolves": ("resolves_at", "target_end_date", "ds"),
    "level": ("quantile_level", "quantile"),
    "sample": ("sample_id", "sample"),
    "value": ("predicted", "value"),
}
"""They include the headings of scoringutils and statsforecast."""
VERSIONS = ("model_version", "data_version")
_EVENT_IDS = ("event", "event_id")
_IDS = (*_EVENT_IDS, "id")
_BY_LABEL = {*VALUE_FIELDS} - {*QUANTITY_FIELDS}


def settle(table: FileTable, layout: Layout) -> Layout:
    """The layout with each column as the table spells it, and with those that have usual names."""
    found: dict[str, object] = {}
    for part in (*USUAL_FOR_QUANTITIES, "weight", "probability", "label"):
        if name := getattr(layout, part):
            found[part] = table.column(name)
    for part in ("id", "tags", "covariates"):
        found[part] = [table.column(name) for name in getattr(layout, part)]
    # A column that names or tags an event may play another part too.
    alone = set(layout.named) - {*layout.id, *layout.tags}
    taken = set(map(folded, [*alone, *layout.wanted_models, *chain(*layout.columns.values())]))
    assumed = {}
    for part, names in (USUAL_FOR_QUANTITIES if layout.kind else USUAL_NAMES).items():
        free = () if part in found else (name for name in names if folded(name) not in taken)
        column = table.find(*free)
        if column and _could_be(part, table, column, layout.model_copy(update=found)):
            found[part] = assumed[part] = column
    settled = layout.model_copy(update=found)
    names = _EVENT_IDS if settled.is_long else _IDS
    if not layout.id:
        column = table.find(*(name for name in names if folded(name) not in taken))
        if ids := [column] if column else _unit(table, settled):
            found["id"], assumed["id"] = ids, ",".join(ids)
    if not (layout.labels or layout.label or layout.kind) and (
        labels := _labels_in_headings(table)
    ):
        found["labels"] = labels
    if assumed:
        options = ", ".join(f"{quoted(column)} as --{part}" for part, column in assumed.items())
        table.notes.append(f"Took {options}.")
    return layout.model_copy(update=found)


def never_text(layout: Layout, header: list[str]) -> list[bool]:
    """For each heading, whether its column will be read as probabilities or not at all."""
    if layout.kind or layout.odds or layout.events is not None:
        return [False] * len(header)
    named = layout.model_copy(update={"probability": None}).named
    parts = set(map(folded, chain(named, *USUAL_NAMES.values(), VERSIONS, _IDS)))
    # An outcome or a weight that is one word names a column. Anything else may use several.
    expressions = [text for text in (layout.outcome, layout.weight) if text and not is_name(text)]
    texts = list(map(folded, (*expressions, *layout.where)))

    def is_free(heading: str) -> bool:
        name = folded(heading)
        return name not in parts and not any(name in text for text in texts)

    # An option may name a column that has no heading by its place.
    return [bool(heading.strip()) and is_free(heading) for heading in header]


def _could_be(part: str, table: FileTable, column: str, layout: Layout) -> bool:
    """Whether a column with the usual name for a part can play it, beside those found so far."""
    if part == "model":
        return not _holds_forecasts(table, column, layout)
    if part == "resolves" and layout.horizon is not None:
        return False
    if part in ("time", "resolves") and folded(column) not in map(folded, USUAL_NAMES[part]):
        some = cells.stated(table, column).drop_nulls().head(20)  # `ds` may count steps.
        return (part == "time" or bool(layout.time)) and dates.are_times(some)
    if part == "value":  # Elsewhere it is one model among others.
        named = layout.columns or (layout.models and not layout.model)
        return layout.is_long and not named
    return {"level": "quantile", "sample": "sample"}.get(part, layout.kind) == layout.kind


def _holds_forecasts(table: FileTable, column: str, layout: Layout) -> bool:
    holds = survey(table, column).holds
    is_wide = holds in NUMERIC and not table.find(
        *USUAL_FOR_QUANTITIES["value"], layout.value or ""
    )
    return holds == "probabilities" or bool(layout.kind and is_wide)


def _unit(table: FileTable, layout: Layout) -> list[str]:
    """What identifies an event in statsforecast's tables, or else in scoringutils'."""
    if not layout.kind:
        return []
    if table.find("unique_id") and table.find("ds"):
        return list(filter(None, map(table.find, ("unique_id", "cutoff", "ds"))))
    if layout.value != table.find("predicted") or not layout.value:
        return []
    parts = (*USUAL_FOR_QUANTITIES["level"], *USUAL_FOR_QUANTITIES["sample"], *VERSIONS)
    others = {layout.model, layout.outcome, layout.issued, layout.weight, *map(table.find, parts)}
    others |= {layout.value, layout.level, layout.sample, *layout.covariates, *table.auxiliary}
    return [name for name in table.columns if name not in others and not is_row_count(table, name)]


def _labels_in_headings(table: FileTable) -> list[str]:
    """The labels in columns such as `probabilities.LABEL` and `odds.LABEL`, unless yes and no."""
    parts = (column.partition(".") for column in table.columns)
    labels = [label for field, _, label in parts if label and field.lower() in _BY_LABEL]
    labels = list(dict.fromkeys(labels))
    return [] if len(labels) < 2 or set(map(str.lower, labels)) == set(BINARY_SIDES) else labels
