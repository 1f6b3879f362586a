"""`forecast-ledger leaderboard`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_leaderboard
from forecast_ledger.cli.view_options import output_options, view_options


@click.command("leaderboard")
@click.argument("study")
@view_options
@output_options
def command(study: str, format: Format, **view: Any) -> None:
    """Rank a study's models, and say which differences are real.

    Filters that the plan did not register make the board exploratory.

    \b
    Examples:
      forecast-ledger leaderboard rain
      forecast-ledger leaderboard rain --tag site:airport --format csv
    """
    with connect() as client:
        board = client.leaderboard(study, **view)
    print_leaderboard(board, format)
