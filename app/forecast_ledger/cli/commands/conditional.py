"""`forecast-ledger conditional`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_reply
from forecast_ledger.cli.view_options import output_options, view_options


@click.command("conditional")
@click.argument("study")
@click.argument("a")
@click.argument("b", default="@benchmark")
@click.option(
    "--covariate", multiple=True, metavar="NAME", help="May be repeated.  [default: the plan's]"
)
@click.option(
    "--variance",
    type=click.Choice(["ewc", "bartlett"]),
    help="bartlett is the classical chi-square test.  [default: ewc]",
)
@click.option(
    "--scope",
    type=click.Choice(["board", "pair"]),
    help="The board's origins, or all that the two share.  [default: board]",
)
@view_options
@output_options
def command(study: str, a: str, b: str, format: Format, **query: Any) -> None:
    """Say when one model is better than another.

    This is the Giacomini-White test on the events' covariates. With one model, it is compared
    with the benchmark. Covariates that the plan did not name make the result exploratory.

    \b
    Examples:
      forecast-ledger conditional rain emos climatology
      forecast-ledger conditional rain emos --covariate humidity
    """
    with connect() as client:
        found = client.conditional(study, a, b, **query)
    print_reply(found, format)
