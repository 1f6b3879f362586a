"""`forecast-ledger sensitivity`."""

from typing import Any

import click

from forecast_ledger.cli.connecting import connect
from forecast_ledger.cli.printing import Format, print_reply
from forecast_ledger.cli.view_options import output_options, view_options


@click.command("sensitivity")
@click.argument("study")
@view_options
@output_options
def command(study: str, format: Format, **view: Any) -> None:
    """Say whether the leader depends on a choice.

    It tries the other scores, the other matching rule, first outcomes in place of corrected ones,
    and putting back what was voided after an outcome or excluded as known early.

    \b
    Examples:
      forecast-ledger sensitivity rain
      forecast-ledger sensitivity rain --plan 2 --format json
    """
    with connect() as client:
        found = client.sensitivity(study, **view)
    print_reply(found, format)
