"""Sends the rows of a file, and says in the file's own terms what went wrong."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forecast_ledger.cli import installation
from forecast_ledger.cli.connecting import client_option, connect, options, output_options
from forecast_ledger.cli.documents import failure, input_file, is_json, parse_json, read_bytes
from forecast_ledger.cli.printing import (
    Format,
    clean_exit,
    note,
    print_csv,
    print_json,
    print_text,
    refusal_text,
)
from forecast_ledger.cli.reading_options import reading_options
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code

if TYPE_CHECKING:
    from forecast_ledger.client import Client, Load
    from forecast_ledger.records.batches import RowKind
    from forecast_ledger.records.refusals import Invalid

_WORKBOOK_OR_PARQUET = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15")

retry_options = options(
    click.option("--dry-run", is_flag=True, help="Check everything and store nothing."),
    click.option(
        "--idempotency-key",
        metavar="TEXT",
        help="A name for this write. Running it again under that name adds nothing twice.",
    ),
)
file_arguments = options(click.argument("study"), click.argument("file", type=input_file))
sending_options = options(
    retry_options,
    client_option(
        "--receipts",
        type=click.Path(dir_okay=False),
        help="Add the receipts to this file.  [default: LEDGER_RECEIPTS]",
    ),
    client_option(
        "--batch-rows",
        type=click.IntRange(1, limits.ROWS),
        metavar="N",
        help="The most rows to send in one request.",
    ),
    reading_options,
    output_options,
)


def send(
    kind: "RowKind",
    *,
    study: str,
    file: Path,
    reading: dict[str, Any],
    idempotency_key: str | None,
    format: Format,
    **keywords: Any,
) -> None:
    """`keywords` go to the client's method for this kind of row."""
    from forecast_ledger.client import LoadInterrupted
    from forecast_ledger.client.operations.organising import request_key
    from forecast_ledger.records.batches import BATCHES
    from forecast_ledger.records.refusals import Invalid

    with connect() as client:
        key = request_key(idempotency_key)
        go_on = f"To finish without storing a row twice, run it again with --idempotency-key {key}"
        lines: Sequence[int] | None = None
        if installation.is_light() and not is_json(file):
            write = partial(_send_unread, client, study, kind, file, **reading)
        else:
            rows, lines = _read(client, study, kind, file, reading)
            method = getattr(client, BATCHES[kind].operation)
            write = partial(method, study, rows, timezone=reading.get("timezone"))
        with clean_exit(lines):
            try:
                load = write(idempotency_key=key, **keywords)
            except LoadInterrupted as stop:
                cause = refusal_text(stop.cause, lines)
                raise click.ClickException(f"{cause}\n{stop.summary}\n{go_on}") from None
            except Invalid as refusal:
                raise _offering_options(refusal, keywords) from None
            except KeyboardInterrupt:
                note(go_on)
                raise
    print_load(load, format)


def _offering_options(refusal: "Invalid", fillable: Collection[str]) -> "Invalid":
    """Where a row lacks a field that an option would fill, names that option."""
    for fault in refusal.faults:
        if fault.code == Code.MISSING and fault.field and fault.field in fillable:
            fault.message += f" To give it for every row, use --{fault.field.replace('_', '-')}."
    return refusal.of(refusal.faults) if refusal.faults else refusal


def _read(
    client: "Client", study: str, kind: "RowKind", file: Path, reading: dict[str, Any]
) -> tuple[Any, Sequence[int] | None]:
    """The rows, and unless they are plain JSON, the line of each."""
    if is_json(file):
        if unused := sorted(reading.keys() - {"timezone"}):
            flag = unused[0].replace("_", "-")
            raise click.UsageError(f"--{flag} is for tables. A .json file is sent as it is.")
        return parse_json(file, read_bytes(file)), None
    from forecast_ledger.tables.rows import read_rows

    outcome = client.get_study(study).outcome_form if kind in ("forecasts", "resolutions") else None
    source = read_bytes(file) if str(file) == "-" else file
    read = read_rows(source, kind, outcome=outcome, **reading)
    for remark in read.notes:
        note(remark)
    return read.records, read.lines


def _send_unread(
    client: "Client",
    study: str,
    kind: "RowKind",
    file: Path,
    *,
    encoding: str = "utf-8",
    **keywords: Any,
) -> "Load":
    """The light client has no reader of tables, so it has the server read CSV."""
    from forecast_ledger.records.refusals import Refusal

    content = read_bytes(file, limits.CSV_BYTES + 1)
    is_binary = "sheet" in keywords or content.startswith(_WORKBOOK_OR_PARQUET)
    is_json_lines = file.suffix.lower() in (".jsonl", ".ndjson")
    if is_binary or is_json_lines or len(content) > limits.CSV_BYTES:
        can = f"The light client sends .json files, and CSV of up to {limits.CSV_BYTES >> 20} MiB."
        raise failure(file, f"{can} {installation.GET_THE_FULL_PACKAGE}")
    try:
        text = content.decode(encoding)
    except (LookupError, UnicodeError):
        advice = "Save it as UTF-8, or name its encoding, such as --encoding cp1252."
        raise failure(file, f"It cannot be read as {encoding}. {advice}") from None
    try:
        return client.send_csv(study, kind, text, **keywords)
    except Refusal as refusal:
        if not refusal.faults:
            raise
        # The server's messages give lines, beside which rows counted from 0 would confuse.
        raise refusal.of([fault.renumbered(lambda _: None) for fault in refusal.faults]) from None


def print_load(load: "Load", format: Format) -> None:
    import json

    totals = {name: getattr(load, name) for name in ("study", "count", "skipped", "position")}
    totals["dry_run"] = load.dry_run
    if format == "json":
        # A seed unseals its forecasts, and what a job prints is often public.
        receipts = [receipt.model_dump(mode="json", exclude={"seed"}) for receipt in load.receipts]
        print_json(json.dumps({**totals, "receipts": receipts}, indent=2))
    elif format == "csv":
        print_csv([{name: [value] for name, value in totals.items()}])
    else:
        print_text(str(load))
