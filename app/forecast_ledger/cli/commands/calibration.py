"""`forecast-ledger calibration`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_reply
from forecast_ledger.cli.view_options import output_options, score_option, view_options


@click.command("calibration")
@click.argument("study")
@click.argument("model")
@score_option
@click.option("--bins", type=click.IntRange(1), metavar="N", help="[default: the plan's]")
@click.option("--binning", type=click.Choice(["equal_width", "quantile", "exact"]))
@click.option(
    "--scope",
    type=click.Choice(["board", "own"]),
    help="The board's origins, or all that the model forecast.  [default: board]",
)
@click.option("--outcome", metavar="LABEL", help="Give the table of this label alone.")
@view_options
@output_options
def command(study: str, model: str, format: Format, **query: Any) -> None:
    """Say whether a model's probabilities mean what they say.

    CSV holds the reliability table. JSON also holds the curves to draw.

    \b
    Examples:
      forecast-ledger calibration rain emos
      forecast-ledger calibration rain emos --bins 5 --binning quantile --format csv
    """
    with connect() as client:
        found = client.calibration(study, model, **query)
    print_reply(found, format)
