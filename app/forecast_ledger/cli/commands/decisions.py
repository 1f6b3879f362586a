"""`forecast-ledger decisions`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_reply
from forecast_ledger.cli.view_options import output_options, view_options


@click.command("decisions")
@click.argument("study")
@view_options
@output_options
def command(study: str, format: Format, **view: Any) -> None:
    """Show what a plan's decision rules earned.

    CSV holds each rule's totals. JSON also holds its net over time.

    \b
    Examples:
      forecast-ledger decisions rain
      forecast-ledger decisions rain --plan 2 --format json
    """
    with connect() as client:
        found = client.decisions(study, **view)
    print_reply(found, format)
