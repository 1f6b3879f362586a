"""`forecast-ledger losses`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_table
from forecast_ledger.cli.view_options import (
    event_option,
    limit_option,
    model_option,
    output_options,
    view_options,
)


@click.command("losses")
@click.argument("study")
@event_option
@model_option
@limit_option
@view_options
@output_options
def command(study: str, format: Format, **query: Any) -> None:
    """List each model's loss at each scored origin.

    Their weighted means are the leaderboard's scores.

    \b
    Examples:
      forecast-ledger losses rain --model emos
      forecast-ledger losses rain --format csv > losses.csv
    """
    with connect() as client:
        losses = client.list_losses(study, **query)
    print_table(losses, format)
