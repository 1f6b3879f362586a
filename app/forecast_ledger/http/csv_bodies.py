"""Reads a `text/csv` body as the rows that a JSON body would have held."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import Request

from forecast_ledger.ledger.entries.rows import add_unknown_event
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.asked.file_options import CellOptions, Reading
from forecast_ledger.records.asked.queries import Query
from forecast_ledger.records.batches import BatchOptions, RowKind
from forecast_ledger.records.refusals import Fault, Faults, Invalid, Refusal
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.validation import validate
from forecast_ledger.service.batches import hold_to_models
from forecast_ledger.tables.rows import FileRows


class SharedFields(Query):
    """Values for the rows that lack them. They are checked as part of each row."""

    model: str | None = None
    model_version: str | None = None
    data_version: str | None = None
    data_cutoff: str | None = None
    source: str | None = None


class CsvOptions(BatchOptions, CellOptions, SharedFields):
    def shared(self) -> dict[str, str]:
        return self.model_dump(include=set(SharedFields.model_fields), exclude_none=True)

    def meaning(self) -> bytes:
        """Under other options the same bytes are other rows, and so not a retry."""
        return self.model_dump_json(include={*CellOptions.model_fields, *self.shared()}).encode()


def csv_options(request: Request) -> CsvOptions:
    asked = request.query_params
    return validate(CsvOptions, {**asked, "missing": asked.getlist("missing")})


def read_csv(body: bytes, kind: RowKind, options: CsvOptions, key: Key, ledger: Ledger) -> FileRows:
    # These import polars, which a server that is never sent CSV does without.
    from forecast_ledger.tables import cells, record_columns
    from forecast_ledger.tables.reader import read_table

    reading = Reading(**options.model_dump(include=set(CellOptions.model_fields)), request=True)
    table = read_table(body, reading, record_columns.FIELDS[kind])
    lines = table.lines.to_list()
    if key.models and (column := table.find("model")):
        with naming_lines(lines):  # A model that is not the key's outranks any fault in a cell.
            hold_to_models([{"model": name} for name in cells.texts(table, column)], key.models)
    try:
        records = record_columns.records_of(table, kind, outcome=ledger.study.outcome_form)
    except Invalid as refusal:
        faults = Faults(Invalid)
        faults.extend(refusal.faults)
        if "event" in record_columns.FIELDS[kind] and (column := table.find("event")):
            faults.extend(_unknown_events(ledger, cells.texts(table, column).to_list(), lines))
        faults.refuse_if_any()
        raise
    if shared := options.shared():
        records = [shared | record for record in records]
    return FileRows(records, lines, table.notes)


def _unknown_events(ledger: Ledger, events: list[str | None], lines: list[int]) -> list[Fault]:
    faults = Faults(Invalid)
    try:
        with naming_lines(lines):
            for row, event in enumerate(events):
                if event and event not in ledger.events.number_of:
                    add_unknown_event(faults, row, event)
            faults.refuse_if_any()
    except Invalid as refusal:
        return refusal.faults
    return []


@contextmanager
def naming_lines(lines: list[int]) -> Iterator[None]:
    """Adds its line in the body to each fault of a row."""
    try:
        yield
    except Refusal as refusal:
        if all(fault.row is None for fault in refusal.faults):
            raise
        raise refusal.of([_with_line(fault, lines) for fault in refusal.faults]) from None


def _with_line(fault: Fault, lines: list[int]) -> Fault:
    line = "" if fault.row is None else f"Line {lines[fault.row]}: "
    return fault.model_copy(update={"message": line + fault.message})
