"""What commands print: results on standard output, and progress and refusals on standard error.

Commands may import this at the top: it loads nothing slow until something is printed.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

import click

if TYPE_CHECKING:
    from rich.progress import TaskID

    from forecast_ledger.client.loads.loading import Progress
    from forecast_ledger.client.replies import Printed
    from forecast_ledger.client.tables import Table
    from forecast_ledger.records.fields import Columns
    from forecast_ledger.records.refusals import Refusal

Format = Literal["table", "json", "csv"]

_FAULTS_PRINTED = 20


def formats(*names: str) -> Callable[[Any], Any]:
    """The option `--format`. The first is the default."""
    return click.option(
        "--format",
        type=click.Choice(names),
        default=names[0],
        show_default=True,
        help="How to print the result.",
    )


format_option = formats("table", "json", "csv")


def print_result(result: Any, format: Format) -> None:
    from forecast_ledger.client.tables import Table

    (print_table if isinstance(result, Table) else print_reply)(result, format)


def print_reply(reply: "Printed", format: Format) -> None:
    if format == "json":
        print_json(reply.model_dump_json(indent=2))
    elif format == "csv":
        print_csv([reply.to_columns()])
    else:
        print_text(str(reply))


def print_table(table: "Table[Any]", format: Format) -> None:
    """As JSON and CSV, a listing is laid out as the server's is, with all its pages in one."""
    import orjson

    from forecast_ledger.present.columns import json_rows
    from forecast_ledger.records.limits import PAGE

    if format == "table":
        print_text(table.to_text())
        return
    chunks = (table[start : start + PAGE] for start in range(0, len(table) or 1, PAGE))
    if format == "csv":
        print_csv(chunk.to_labelled_columns() for chunk in chunks)
    else:
        about = orjson.dumps({**table.about, "complete": table.complete}).decode()
        before = f'{about[:-1]},"items":[\n'
        for chunk in chunks:
            rows = b",\n".join(map(orjson.dumps, json_rows(chunk.to_columns())))
            print_utf8(before + rows.decode())
            before = ",\n"
        print_json("\n]}")
    if not table.complete:
        note(f"These are the first {len(table):,} rows. There are more.")


def print_text(text: str, *, err: bool = False) -> None:
    from forecast_ledger.present.terminal import printable

    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(printable(text, keep="\n").encode(encoding, "backslashreplace"), err=err)


def print_json(text: str) -> None:
    """JSON may hold some control characters as they are. Spelled out, they mean the same."""
    print_utf8(f"{text}\n")


def print_utf8(text: str) -> None:
    """For a format that is UTF-8 whatever the terminal's encoding."""
    from forecast_ledger.present.terminal import printable

    click.echo(printable(text, keep="\n").encode(), nl=False)


def print_csv(chunks: Iterable["Columns"]) -> None:
    """A file or a pipe gets every cell exactly. A terminal gets control characters spelled out."""
    from forecast_ledger.present.csv import csv_chunks
    from forecast_ledger.present.terminal import printable

    for chunk in csv_chunks(chunks):
        if sys.stdout.isatty():
            chunk = printable(chunk.decode().replace("\r\n", "\n"), keep="\n").encode()
        click.echo(chunk, nl=False)


def note(text: str) -> None:
    """A remark for the person, which stays out of a pipe."""
    print_text(text, err=True)


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """Gives `report(doing, done, total)`. The bars show only on a terminal, and vanish after."""
    if not sys.stderr.isatty():
        yield lambda doing, done, total: None
        return

    from rich import progress
    from rich.console import Console

    from forecast_ledger.present.terminal import printable

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    tasks: dict[str, TaskID] = {}

    def report(doing: str, done: int, total: int) -> None:
        if doing not in tasks:
            bars.start()
            tasks[doing] = bars.add_task(printable(doing), total=None)
        bars.update(tasks[doing], completed=done, total=total or None)

    try:
        yield report
    finally:
        if tasks:
            bars.stop()


@contextmanager
def clean_exit(lines: Sequence[int] | None = None) -> Iterator[None]:
    """Turns a refusal into a message and exit status 1. `lines` has each row's line in its file."""
    from forecast_ledger.records.refusals import Refusal

    try:
        yield
    except Refusal as refusal:
        raise click.ClickException(refusal_text(refusal, lines)) from None


def refusal_text(refusal: "Refusal", lines: Sequence[int] | None = None) -> str:
    from forecast_ledger.present.terminal import printable
    from forecast_ledger.records import limits

    faults = refusal.faults
    if not faults or (len(faults) == 1 and lines is None):
        return printable(refusal.detail, keep="\n")
    if lines is None:
        texts = list(map(str, faults))
    else:
        texts = [fault.renumbered(lines.__getitem__).text("line") for fault in faults]
    if len(texts) == 1:
        return printable(texts[0])
    count = f"{len(texts)}{' or more' if len(texts) >= limits.FAULTS_SHOWN else ''}"
    first = f". The first {_FAULTS_PRINTED}" if len(texts) > _FAULTS_PRINTED else ""
    listed = (f"  {printable(text)}" for text in texts[:_FAULTS_PRINTED])
    return "\n".join([f"There are {count} faults{first}:", *listed])
