"""`forecast-ledger forecasts`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_table
from forecast_ledger.cli.sending import file_arguments, send, sending_options
from forecast_ledger.cli.view_options import (
    EVENT_STATES,
    event_option,
    limit_option,
    model_option,
    moment_options,
    output_options,
)


@click.group("forecasts")
def command() -> None:
    """Submit forecasts, and list them.

    \b
    Examples:
      forecast-ledger forecasts submit rain forecasts.csv
      forecast-ledger forecasts list rain --model emos
    """


@command.command("submit")
@file_arguments
@click.option("--model", metavar="ID", help="For rows that name none.")
@click.option("--model-version", metavar="TEXT", help="For rows that name none.")
@click.option("--data-version", metavar="TEXT", help="For rows that name none.")
@click.option("--data-cutoff", metavar="TIME", help="For rows that name none.")
@sending_options
def submit(**settings: Any) -> None:
    """Submit the forecasts in a file.

    FILE is a table or JSON with the fields event, model, probability (or probabilities.LABEL),
    model_version and data_version. A key that has one model need not name it.

    \b
    Examples:
      forecast-ledger forecasts submit rain forecasts.csv
      predict | forecast-ledger forecasts submit rain - --model-version 1.4 --data-version 0630
    """
    send("forecasts", **settings)


@command.command("list")
@click.argument("study")
@event_option
@model_option
@click.option("--state", type=click.Choice(EVENT_STATES), help="The state of the event.")
@limit_option
@moment_options
@output_options
def list_(study: str, format: Format, **query: Any) -> None:
    """List forecasts as they were sent.

    Until an event closes, only the key that sent a forecast sees its probabilities.

    \b
    Examples:
      forecast-ledger forecasts list rain --model emos
      forecast-ledger forecasts list rain --format csv
    """
    with connect() as client:
        forecasts = client.list_forecasts(study, **query)
    print_table(forecasts, format)
