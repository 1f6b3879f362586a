"""`forecast-ledger studies`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from forecast_ledger.cli.commands.organising.starter import starter
from forecast_ledger.cli.connecting import connect, limit_option, output_options
from forecast_ledger.cli.documents import failure, input_file, is_json, read_definition
from forecast_ledger.cli.printing import Format, clean_exit, note, print_reply, print_table
from forecast_ledger.cli.queries import result_command
from forecast_ledger.records.study_kinds import StudyKind

if TYPE_CHECKING:
    from forecast_ledger.client import Client


@click.group("studies")
def command() -> None:
    """Register studies, and look at them.

    \b
    Examples:
      forecast-ledger studies new rain.toml
      forecast-ledger studies register rain.toml
      forecast-ledger studies show rain
    """


@command.command("new")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--kind", type=click.Choice(get_args(StudyKind)), default="binary", show_default=True)
@click.option("--retrospective", is_flag=True, help="The study is to hold imported history.")
def new(file: Path, kind: StudyKind, retrospective: bool) -> None:
    """Write a commented TOML file to start a study from.

    \b
    Examples:
      forecast-ledger studies new rain.toml
      forecast-ledger studies new flu.toml --kind ordinal --retrospective
    """
    if is_json(file):
        raise failure(file, "The starter is TOML, for its comments. End its name with .toml.")
    id = re.sub("[^a-z0-9_]+", "-", file.stem.lower()).strip("-_")[:64]
    try:
        with file.open("x", encoding="utf-8") as output:
            output.write(starter(id, kind, retrospective=retrospective))
    except OSError as error:
        raise failure(file, f"{error.strerror}. Choose another name.") from None
    note(f"Wrote {file}. Fill it in, then run: forecast-ledger studies register {file}")


@command.command("register")
@click.argument("file", type=input_file)
@click.option("--dry-run", is_flag=True, help="Only check the file. It needs no server.")
@output_options
def register(file: Path, dry_run: bool, format: Format) -> None:
    """Register the study in a TOML or JSON file.

    This locks the study and its first plan for good. Registering the same file again changes
    nothing.

    \b
    Examples:
      forecast-ledger studies register --dry-run rain.toml
      forecast-ledger studies register rain.toml
    """
    definition = read_definition(file)
    if dry_run:
        for remark in _check(definition):
            note(remark)
        note(f"{file} is a valid study. Nothing was registered.")
        return
    with connect() as client:
        study = client.register_study(definition)
    print_reply(study, format)
    for remark in study.notes:
        note(remark)


def _check(definition: object) -> Sequence[str]:
    """Refuses what a server would, and returns the notes that it would give."""
    import time

    import orjson

    from forecast_ledger.client.session import document
    from forecast_ledger.ledger.entries.plans import StudyWrite
    from forecast_ledger.ledger.state import Ledger
    from forecast_ledger.records.sent.studies import StudyCreate
    from forecast_ledger.records.validation import validate

    with clean_exit():
        write = StudyWrite(validate(StudyCreate, orjson.loads(document(definition))))
        return write.admit(Ledger(write.study), time.time_ns() // 1000).notes


@command.command("list")
@limit_option
@output_options
def list_(limit: int | None, format: Format) -> None:
    """List the studies that the key may see.

    \b
    Example:
      forecast-ledger studies list
    """
    with connect() as client:
        studies = client.list_studies(limit=limit)
    print_table(studies, format)


@result_command(command, "show")
def show(client: "Client", study: str) -> object:
    """Show a study, its plans and how much it holds.

    \b
    Example:
      forecast-ledger studies show rain
    """
    return client.get_study(study)
