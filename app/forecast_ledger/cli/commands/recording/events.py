"""`forecast-ledger events`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forecast_ledger.cli.commands.recording.sending import (
    file_arguments,
    print_load,
    send,
    sending_options,
)
from forecast_ledger.cli.connecting import connect, output_options
from forecast_ledger.cli.documents import read_definition
from forecast_ledger.cli.printing import Format
from forecast_ledger.cli.queries import result_command

if TYPE_CHECKING:
    from forecast_ledger.client import Client


@click.group("events")
def command() -> None:
    """Define events, and see which are open, owed or overdue.

    \b
    Examples:
      forecast-ledger events define rain events.csv
      forecast-ledger events owed rain emos
      forecast-ledger events overdue rain
    """


@command.command("define")
@file_arguments
@sending_options
def define(**settings: Any) -> None:
    """Define the events in a file.

    FILE is a table or JSON with the fields id, question, closes_at and resolves_at, and perhaps
    outcomes, weight, tags.NAME and covariates.NAME. Exact repeats of stored events are skipped.

    \b
    Examples:
      forecast-ledger events define rain events.csv
      forecast-ledger events define rain events.xlsx --timezone Africa/Niamey --dry-run
    """
    send("events", **settings)


@command.command("schedule")
@file_arguments
@click.option(
    "--ahead",
    metavar="DURATION",
    help="Define those that close within this long.  [default: the file's `ahead`, or P14D]",
)
@click.option("--dry-run", is_flag=True, help="Check everything and store nothing.")
@output_options
def schedule(study: str, file: Path, ahead: str | None, dry_run: bool, format: Format) -> None:
    """Define the coming events of a recurring series.

    FILE is TOML or JSON with the fields of the first event, `every`, and perhaps `until` and
    `timezone`. In a text, {closes_at} stands for each event's date, and {closes_at:%d %B} for
    another format. Stored events are skipped, so cron can run this daily.

    \b
    Example:
      forecast-ledger events schedule rain daily.toml --ahead P7D
    """
    template = read_definition(file) | ({"ahead": ahead} if ahead else {})
    with connect() as client:
        load = client.schedule_events(study, template, dry_run=dry_run)
    print_load(load, format)


@result_command(command, "list", "asked.queries.EventsQuery")
def list_(client: "Client", study: str, **query: Any) -> object:
    """List events and where they stand.

    \b
    Examples:
      forecast-ledger events list rain --state open
      forecast-ledger events list rain --format csv
    """
    return client.list_events(study, **query)


@result_command(command, "owed")
@click.argument("model")
def owed(client: "Client", study: str, model: str) -> object:
    """List the open events that a model has yet to forecast.

    \b
    Example:
      forecast-ledger events owed rain emos
    """
    return client.owed(study, model)


@result_command(command, "overdue")
def overdue(client: "Client", study: str) -> object:
    """List the events whose outcome is due and has not been sent. Disputes are left out.

    \b
    Example:
      forecast-ledger events overdue rain
    """
    return client.overdue(study)
