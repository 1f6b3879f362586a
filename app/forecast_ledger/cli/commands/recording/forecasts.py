"""`forecast-ledger forecasts`."""

from typing import TYPE_CHECKING, Any

import click

from forecast_ledger.cli.commands.recording.sending import file_arguments, send, sending_options
from forecast_ledger.cli.queries import result_command

if TYPE_CHECKING:
    from forecast_ledger.client import Client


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
@click.option(
    "--late",
    type=click.Choice(["refuse", "skip"]),
    help="With skip, the punctual rows are stored and the late ones named.  [default: refuse]",
)
@sending_options
def submit(**settings: Any) -> None:
    """Submit the forecasts in a file.

    FILE is a table or JSON with the fields event, model, model_version and data_version, and
    the forecast: probability, probabilities.LABEL, quantiles.LEVEL, samples or value. A key that
    has one model need not name it. A row may have a rationale, and withdrawn in place of its
    forecast.

    \b
    Examples:
      forecast-ledger forecasts submit rain forecasts.csv
      predict | forecast-ledger forecasts submit rain - --model-version 1.4 --data-version 0630
    """
    send("forecasts", **settings)


@result_command(command, "list", "asked.queries.ForecastsQuery")
def list_(client: "Client", study: str, **query: Any) -> object:
    """List forecasts as they were sent.

    Until an event closes, only the key that sent a forecast sees its values.

    \b
    Examples:
      forecast-ledger forecasts list rain --model emos
      forecast-ledger forecasts list rain --format csv
    """
    return client.list_forecasts(study, **query)
