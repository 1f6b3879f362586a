"""`forecast-ledger events`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_table
from forecast_ledger.cli.sending import file_arguments, send, sending_options
from forecast_ledger.cli.view_options import (
    EVENT_STATES,
    event_option,
    limit_option,
    moment_options,
    output_options,
)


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


@command.command("list")
@click.argument("study")
@event_option
@click.option("--model", metavar="ID", help="Only events that this model has forecast.")
@click.option("--state", type=click.Choice(EVENT_STATES))
@limit_option
@moment_options
@output_options
def list_(study: str, format: Format, **query: Any) -> None:
    """List events and where they stand.

    \b
    Examples:
      forecast-ledger events list rain --state open
      forecast-ledger events list rain --format csv
    """
    with connect() as client:
        events = client.list_events(study, **query)
    print_table(events, format)


@command.command("owed")
@click.argument("study")
@click.argument("model")
@output_options
def owed(study: str, model: str, format: Format) -> None:
    """List the open events that a model has yet to forecast.

    \b
    Example:
      forecast-ledger events owed rain emos
    """
    with connect() as client:
        events = client.owed(study, model)
    print_table(events, format)


@command.command("overdue")
@click.argument("study")
@output_options
def overdue(study: str, format: Format) -> None:
    """List the events whose outcome is due and has not been sent.

    \b
    Example:
      forecast-ledger events overdue rain
    """
    with connect() as client:
        events = client.overdue(study)
    print_table(events, format)
