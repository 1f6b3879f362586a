"""`forecast-ledger resolutions`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_table
from forecast_ledger.cli.sending import file_arguments, send, sending_options
from forecast_ledger.cli.view_options import (
    event_option,
    limit_option,
    moment_options,
    output_options,
)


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


@command.command("list")
@click.argument("study")
@event_option
@click.option("--state", type=click.Choice(["resolved", "void", "disputed"]))
@limit_option
@moment_options
@output_options
def list_(study: str, format: Format, **query: Any) -> None:
    """List every resolution, including those that were corrected.

    \b
    Examples:
      forecast-ledger resolutions list rain --state void
      forecast-ledger resolutions list rain --format csv
    """
    with connect() as client:
        resolutions = client.list_resolutions(study, **query)
    print_table(resolutions, format)
