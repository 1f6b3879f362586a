"""`forecast-ledger events`."""

from typing import TYPE_CHECKING, Any

import click

from forecast_ledger.cli.commands.recording.sending import file_arguments, send, sending_options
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


@result_command(command, "list", "queries.EventsQuery")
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
