"""`forecast-ledger origins`."""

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

_STATES = ["excluded", "void", "open", "disputed", "pending", "unmatched", "scored"]


@click.command("origins")
@click.argument("study")
@event_option
@click.option("--state", type=click.Choice(_STATES))
@limit_option
@view_options
@output_options
def command(study: str, format: Format, **query: Any) -> None:
    """Say why each event was or was not scored.

    \b
    Example:
      forecast-ledger origins rain --state unmatched
    """
    with connect() as client:
        origins = client.list_origins(study, **query)
    print_table(origins, format)
