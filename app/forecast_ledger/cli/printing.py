"""What commands print: results on standard output, and progress and refusals on standard error.

Commands may import this at the top: it loads nothing slow until something is printed.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

import click

if TYPE_CHECKING:
    from rich.progress import TaskID

    from forecast_ledger.client.loading import Progress
    from forecast_ledger.client.replies import Printed
    from forecast_ledger.records.listings import Columns
    from forecast_ledger.records.refusals import Refusal
    from forecast_ledger.records.results import Leaderboard

Format = Literal["table", "json", "csv"]

_FAULTS_PRINTED = 20

format_option = click.option(
    "--format",
    type=click.Choice(["table", "json", "csv"]),
    default="table",
    show_default=True,
    help="How to print the result.",
)


def print_leaderboard(board: "Leaderboard", format: Format) -> None:
    from forecast_ledger.client.replies import Leaderboard

    print_reply(Leaderboard.model_construct(**dict(board)), format)


def print_reply(reply: "Printed", format: Format) -> None:
    if format == "json":
        print_json(reply.model_dump_json(indent=2))
    elif format == "csv":
        print_csv([reply.to_columns()])
    else:
        print_text(str(reply))


def print_text(text: str, *, err: bool = False) -> None:
    from forecast_ledger.client.text import printable

    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(printable(text, keep="\n").encode(encoding, "backslashreplace"), err=err)


def print_json(text: str, *, end: str = "\n") -> None:
    """JSON may hold some control characters as they are. Spelled out, they mean the same."""
    from forecast_ledger.client.text import printable

    click.echo((printable(text, keep="\n") + end).encode(), nl=False)


def print_csv(chunks: Iterable["Columns"]) -> None:
    """A file or a pipe gets every cell exactly. A terminal gets control characters spelled out."""
    from forecast_ledger.client.text import printable
    from forecast_ledger.files.writing import csv_chunks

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

    from forecast_ledger.client.text import printable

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
        number = lines.__getitem__ if lines is not None else None
        raise click.ClickException(refusal_text(refusal, number)) from None


def refusal_text(refusal: "Refusal", line_of: Callable[[int], int] | None = None) -> str:
    from forecast_ledger.client.errors import renumbered
    from forecast_ledger.client.text import printable
    from forecast_ledger.records import limits

    faults = refusal.faults
    if not faults or (len(faults) == 1 and line_of is None):
        return printable(refusal.detail, keep="\n")
    if line_of is None:
        texts = list(map(str, faults))
    else:
        faults = [renumbered(fault, line_of, unit="Lines") for fault in faults]
        texts = [str(f) if f.row is None else f"line{str(f).removeprefix('row')}" for f in faults]
    if len(texts) == 1:
        return printable(texts[0])
    count = f"{len(texts)}{' or more' if len(texts) >= limits.FAULTS_SHOWN else ''}"
    first = f". The first {_FAULTS_PRINTED}" if len(texts) > _FAULTS_PRINTED else ""
    listed = (f"  {printable(text)}" for text in texts[:_FAULTS_PRINTED])
    return "\n".join([f"There are {count} faults{first}:", *listed])
