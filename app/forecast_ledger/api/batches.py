"""From a parsed body to valid columns. A long one is refused without all of it being parsed."""

from collections import defaultdict
from collections.abc import Iterator
from types import GeneratorType

from pydantic import BaseModel

from forecast_ledger.api.own_models import hold_to_models
from forecast_ledger.records.refusals import Faults, Forbidden, Invalid, Refusal
from forecast_ledger.records.validation import Columns, validate_rows


def valid_columns(
    kind: type[BaseModel], parsed: object, models: list[str] | None = None
) -> Columns:
    """`parsed` is a row, a list of rows or a generator of such lists. `models` are the key's."""
    if isinstance(parsed, GeneratorType):
        return _of_parts(kind, parsed, models)
    rows = parsed if isinstance(parsed, list) else [parsed]
    if models:
        hold_to_models(rows, models)
    return validate_rows(kind, rows)


def _of_parts(
    kind: type[BaseModel], parts: Iterator[list[object]], models: list[str] | None
) -> Columns:
    columns: Columns = defaultdict(list)
    faults: dict[type[Refusal], Faults] = {Forbidden: Faults(Forbidden), Invalid: Faults(Invalid)}
    first = 0
    for rows in parts:
        try:
            for name, values in valid_columns(kind, rows, models).items():
                columns[name] += values
        except (Forbidden, Invalid) as refusal:
            for fault in refusal.faults:
                row = first + (fault.row or 0)
                faults[type(refusal)].add(row, fault.field, fault.code, fault.message)
        first += len(rows)
    for found in faults.values():
        found.refuse_if_any()
    return dict(columns)
