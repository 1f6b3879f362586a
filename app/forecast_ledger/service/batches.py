"""From a parsed body to valid columns. A long one is refused without all of it being held."""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import BaseModel

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Faults, Forbidden, Invalid
from forecast_ledger.records.validation import validate_rows
from forecast_ledger.service.parsing import Parts


def valid_columns(
    kind: type[BaseModel], parsed: object, models: list[str] | None = None
) -> Columns:
    """`parsed` is a row, a list of rows or `Parts`. `models` are the key's, if it has any."""
    if isinstance(parsed, Parts):
        return _of_parts(kind, parsed, models)
    rows = parsed if isinstance(parsed, list) else [parsed]
    if models:
        hold_to_models(rows, models)
    return validate_rows(kind, rows)


def _of_parts(kind: type[BaseModel], parts: Parts, models: list[str] | None) -> Columns:
    columns: Columns = defaultdict(list)
    faults, lists = Faults(Invalid), _allowed(parts, models)
    for first, rows in lists:
        try:
            for name, values in validate_rows(kind, rows, first=first).items():
                columns[name] += values
        except Invalid as refusal:
            if faults.extend(refusal.faults):
                break
    for _ in lists if models else ():
        pass  # Another's model, anywhere in the rest, outranks these faults.
    faults.refuse_if_any()
    return dict(columns)


def _allowed(parts: Parts, models: list[str] | None) -> Iterator[tuple[int, list[object]]]:
    """Each list with the number of its first row. At their end, refuses others' models."""
    first, faults = 0, Faults(Forbidden)
    for rows in parts.lists:
        try:
            if models:
                hold_to_models(rows, models, first=first)
        except Forbidden as refusal:
            if faults.extend(refusal.faults):
                break
        yield first, rows
        first += len(rows)
    faults.refuse_if_any()


def hold_to_models(rows: list[object], models: list[str], *, first: int = 0) -> None:
    """Fills in a key's only model, and refuses others. That outranks any fault in the rows."""
    faults, allowed = Faults(Forbidden), set(models)
    for number, row in enumerate(rows, first):
        if not isinstance(row, dict):
            continue
        model = row.get("model")
        if model is None and len(models) == 1:
            row["model"] = models[0]
        elif isinstance(model, str) and model not in allowed:
            names = ", ".join(f"'{name}'" for name in models[:10])
            message = f"This key does not speak for that model. Send forecasts by {names}."
            faults.add(number, "model", Code.WRONG_MODEL, message)
    faults.refuse_if_any()
