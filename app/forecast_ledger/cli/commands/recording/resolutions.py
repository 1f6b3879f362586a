"""`forecast-ledger resolutions`."""

from typing import TYPE_CHECKING, Any

import click

from forecast_ledger.cli.commands.recording.sending import file_arguments, send, sending_options
from forecast_ledger.cli.queries import result_command

if TYPE_CHECKING:
    from forecast_ledger.client import Client


@click.group("resolutions")
def command() -> None:
    """Submit outcomes, voids and corrections, and list them.

    \b
    Examples:
      forecast-ledger resolutions submit rain outcomes.csv --source "Airport gauge"
      forecast-ledger resolutions list rain
    """


@command.command("submit")
@file_arguments
@click.option("--source", metavar="TEXT", help="For rows that name none.")
@click.option("--data-version", metavar="TEXT", help="For rows that name none.")
@sending_options
def submit(**settings: Any) -> None:
    """Submit the resolutions in a file.

    FILE is a table or JSON with the fields event, outcome and source. A void or a dispute has a
    status and a reason instead. To replace a resolution, set correction and give a reason.

    \b
    Example:
      forecast-ledger resolutions submit rain outcomes.csv --source "Airport gauge"
    """
    send("resolutions", **settings)


@result_command(command, "list", "asked.queries.ResolutionsQuery")
def list_(client: "Client", study: str, **query: Any) -> object:
    """List every resolution, including those that were corrected.

    \b
    Examples:
      forecast-ledger resolutions list rain --state void
      forecast-ledger resolutions list rain --format csv
    """
    return client.list_resolutions(study, **query)
