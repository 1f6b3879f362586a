"""`forecast-ledger report`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect, connection_options
from forecast_ledger.cli.printing import print_reply, print_utf8
from forecast_ledger.cli.view_options import view_options


@click.command("report")
@click.argument("study")
@click.option(
    "--format",
    type=click.Choice(["markdown", "json"]),
    default="markdown",
    show_default=True,
    help="How to print the report.",
)
@view_options
@connection_options
def command(study: str, format: str, **view: Any) -> None:
    """Print a study's full report, with the command that verifies it.

    \b
    Examples:
      forecast-ledger report rain > rain.md
      forecast-ledger report rain --plan 2 --format json
    """
    with connect() as client:
        report = client.report(study, **view)
    if format == "json":
        print_reply(report, "json")
    else:
        print_utf8(str(report))
