"""Reads a table that has one record, such as an event or a forecast, on each row.

Columns are named as the record's fields, in any case and order. A field that holds an object is
either one column of JSON, as the listings write it, or a column for each key: `tags.site`,
`covariates.humidity`, `probabilities.rain`, `quantiles.0.9`, `resolution_rule.source`. `samples` is
a JSON array, or a column for each draw: `samples.1`. `outcomes` is a JSON array, or labels
separated by `|`. Columns that only the listings have, such as `position`, are left out.

Importing this module does not import polars.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.batches import RowKind
from forecast_ledger.records.study_kinds import OutcomeForm
from forecast_ledger.records.validation import validate


@dataclass(frozen=True)
class FileRows:
    records: list[dict[str, Any]]
    """Ready to send as JSON. A blank cell gives no field. They have yet to be validated."""
    lines: list[int]
    """Where each record starts in the file, counting from 1."""
    notes: list[str]
    """What was left out, for the user to see."""


def read_rows(
    source: Path | bytes, kind: RowKind, *, outcome: OutcomeForm | None = None, **options: Any
) -> FileRows:
    """Raises `Invalid`, naming the lines at fault.

    `options` are the fields of `Reading`; without `timezone`, a time needs an offset. `outcome`
    says how to read one. By default they are yes and no if all can be, and otherwise labels.
    """
    from forecast_ledger.tables import record_columns
    from forecast_ledger.tables.reader import read_table

    table = read_table(source, validate(Reading, options), record_columns.FIELDS[kind])
    records = record_columns.records_of(table, kind, outcome=outcome)
    return FileRows(records, table.lines.to_list(), table.notes)
