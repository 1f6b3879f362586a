"""Turns a parsed body into a write. A long body can be refused without holding all of it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count

from forecast_ledger.ledger.entries.rows import add_unknown_event
from forecast_ledger.ledger.entries.write import BatchWrite
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Fault, Faults, Forbidden, Invalid
from forecast_ledger.records.validation import validate_rows
from forecast_ledger.service.parsing import Parts

_Lists = Iterable[tuple[int, list[object]]]
"""A batch's rows in lists, each with the number of its first row."""


def batch_write(
    entry_type: type[BatchWrite], ledger: Ledger, parsed: object, models: list[str] | None
) -> BatchWrite:
    """`parsed` is a row, a list of rows or `Parts`. `models` are the key's, if it has any."""
    if not isinstance(parsed, Parts):
        rows = parsed if isinstance(parsed, list) else [parsed]
        if models:
            hold_to_models(rows, models)
        try:
            columns = validate_rows(entry_type.record, rows)
        except Invalid:
            columns = _valid_columns(entry_type, ledger, [(0, rows)])
        return entry_type(ledger, columns)
    lists = _allowed(parsed, models)
    try:
        return entry_type(ledger, _valid_columns(entry_type, ledger, lists))
    except Invalid:
        for _ in lists if models else ():
            pass  # Another's model, anywhere in the rest, outranks these faults.
        raise


def without_rows(parse: Callable[[], object], left_out: Collection[int | None]) -> Parts:
    """A batch less some of its rows. If it does not parse, or has no others, nothing is named."""

    def lists() -> Iterator[list[object]]:
        numbers, kept = count(), 0
        with suppress(Invalid):
            parsed = parse()
            whole = parsed if isinstance(parsed, list) else [parsed]
            for rows in parsed.lists if isinstance(parsed, Parts) else [whole]:
                yield (rest := [row for row in rows if next(numbers) not in left_out])
                kept += len(rest)
            if kept:
                return
        raise Invalid("No other row can be checked.")

    return Parts(lists())


def number_among_all(row: int, left_out: Collection[int | None]) -> int:
    """The number that a row of `without_rows` had before."""
    for number in sorted(each for each in left_out if each is not None):
        row += number <= row
    return row


def _valid_columns(entry_type: type[BatchWrite], ledger: Ledger, lists: _Lists) -> Columns:
    """If any row is malformed, the refusal also lists what else is invalid in the batch."""
    columns: Columns = defaultdict(list)
    faults, malformed = Faults(Invalid), set[int | None]()
    for first, rows in lists:
        try:
            valid = validate_rows(entry_type.record, rows, first=first)
        except Invalid as refusal:
            if faults.extend(refusal.faults):
                faults.refuse_if_any()
            malformed |= {fault.row for fault in refusal.faults}
            _add_unknown_events(ledger, rows, first, refusal.faults, faults)
            rest = [row for n, row in enumerate(rows, first) if n not in malformed]
            valid = validate_rows(entry_type.record, rest)
        for name, values in valid.items():
            columns[name] += values
    if malformed:
        number, of_rest = partial(number_among_all, left_out=malformed), Faults(Invalid)
        try:
            entry_type.checked(ledger, dict(columns), of_rest)
            of_rest.refuse_if_any()
        except Invalid as refusal:
            faults.extend([fault.renumbered(number) for fault in refusal.faults])
        faults.refuse_if_any()
    return dict(columns)


def _add_unknown_events(
    ledger: Ledger, rows: list[object], first: int, found: list[Fault], faults: Faults
) -> None:
    """Adds the unknown events of malformed rows, where `event` is itself well formed."""
    at_fault = {fault.row for fault in found} - {f.row for f in found if f.field == "event"}
    for number in sorted(row for row in at_fault if row is not None):
        match rows[number - first]:
            case {"event": str(event)} if event not in ledger.events.number_of:
                add_unknown_event(faults, number, event)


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
            message = f"This key does not speak for that model. It speaks for {names}."
            faults.add(number, "model", Code.WRONG_MODEL, message)
    faults.refuse_if_any()
