"""`forecast-ledger compare`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_reply
from forecast_ledger.cli.view_options import output_options, score_option, view_options


@click.command("compare")
@click.argument("study")
@click.argument("a", required=False)
@click.argument("b", default="@benchmark")
@score_option
@click.option(
    "--variance",
    type=click.Choice(["ewc", "hln", "bartlett"]),
    help="For the Diebold-Mariano test. hln is R's dm.test.  [default: ewc]",
)
@click.option(
    "--scope",
    type=click.Choice(["board", "pair"]),
    help="The board's origins, or all that the two share.  [default: board]",
)
@view_options
@output_options
def command(study: str, a: str | None, b: str, format: Format, **query: Any) -> None:
    """Say whether one model is better than another.

    With one model, compare it with the benchmark. With none, compare every pair.

    \b
    Examples:
      forecast-ledger compare rain emos climatology
      forecast-ledger compare rain emos
      forecast-ledger compare rain --format csv
    """
    if a is None:
        for name in ("score", "variance", "scope"):
            if query.pop(name):
                raise click.UsageError(f"--{name} is for one pair. Name the models.")
    with connect() as client:
        found = (
            client.compare_all(study, **query)
            if a is None
            else client.compare(study, a, b, **query)
        )
    print_reply(found, format)
