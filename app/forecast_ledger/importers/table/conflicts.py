"""Refuses options for a table that contradict each other, or that lack one which they need."""

from forecast_ledger.importers.layout import Layout
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables.table import FileTable

_ONLY_FOR = {
    **dict.fromkeys(("probability", "label", "labels", "ordinal", "odds"), (None,)),
    "columns": (None, "sample"),
    "value": ("quantile", "sample", "point"),
    "level": ("quantile",),
    "sample": ("sample",),
}
"""The values of `--kind` that each of these options goes with."""


def refuse_conflicts(layout: Layout, table: FileTable) -> None:
    if (
        layout.value
        and layout.kind in ("quantile", "sample")
        and not (layout.level or layout.sample)
    ):
        option = "--level" if layout.kind == "quantile" else "--sample"
        table.refuse_whole(
            Code.MISSING_COLUMN,
            f"needs a column that tells a forecast's rows apart. Name it with {option}.",
        )
    if not layout.outcome and (layout.needs_outcomes or layout.void):
        message = (
            "has no outcomes. Name their column or write an expression with --outcome, or name a "
            "table of them with --events."
        )
        table.refuse_whole(Code.MISSING, message)
    for name, kinds in _ONLY_FOR.items():
        if getattr(layout, name) and layout.kind not in kinds:
            message = f"This does not apply to --kind {layout.kind}. Leave one of them out."
            if not layout.kind:
                message = "Add --kind quantile, sample or point. For a chance, use --probability."
            raise Invalid.about(f"--{name}", Code.NOT_ALLOWED, message)
    for option, wrong, message in (
        (
            "--percent",
            layout.kind and table.reading.percent and not layout.level,
            "A quantity is read as it is written. Leave this out.",
        ),
        (
            "--columns",
            layout.columns and (layout.sample or layout.value),
            "These hold a row's draws, so leave out --sample and --value.",
        ),
        ("--odds", layout.odds and table.reading.percent, "Use this or --percent."),
        (
            "--columns",
            layout.columns and (layout.probability or (layout.models and not layout.model)),
            "This names the models and their columns, so leave out --models and --probability.",
        ),
        ("--ordinal", layout.ordinal and not layout.labels, "Give their order with --labels."),
        ("--resolves", layout.resolves and layout.horizon is not None, "Use this or --horizon."),
        (
            "--time",
            not layout.time and (layout.resolves or layout.issued or layout.horizon is not None),
            "Name the column that holds each event's origin, from which other times are reckoned.",
        ),
        (
            "--probability",
            layout.probability and layout.labels and not layout.label,
            "One column holds one label's probability. Name the column of labels with --label.",
        ),
        (
            "--models",
            (layout.probability or layout.value) and layout.models and not layout.model,
            "Name the column that holds these ids with --model, or leave out "
            f"--{'value' if layout.value else 'probability'}.",
        ),
    ):
        if wrong:
            raise Invalid.about(option, Code.NOT_ALLOWED, message)
