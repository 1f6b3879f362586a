"""`forecast-ledger trades`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_table
from forecast_ledger.cli.view_options import (
    event_option,
    limit_option,
    output_options,
    view_options,
)


@click.command("trades")
@click.argument("study")
@click.option("--rule", metavar="ID", help="Only this rule's.")
@event_option
@click.option("--state", type=click.Choice(["pending", "known_early", "void", "settled"]))
@limit_option
@view_options
@output_options
def command(study: str, format: Format, **query: Any) -> None:
    """List the trades of a plan's decision rules.

    \b
    Examples:
      forecast-ledger trades rain --state pending
      forecast-ledger trades rain --rule value --format csv > trades.csv
    """
    with connect() as client:
        trades = client.list_trades(study, **query)
    print_table(trades, format)
