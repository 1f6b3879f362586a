"""The commands that follow a study as it runs."""

from typing import TYPE_CHECKING, Any

import click

from forecast_ledger.cli.connecting import connect, output_options
from forecast_ledger.cli.printing import Format, print_reply
from forecast_ledger.cli.queries import QueryCommand, result_command

if TYPE_CHECKING:
    from forecast_ledger.client import Client

commands = click.Group()

_NEEDS_ATTENTION = 3
"""Apart from 1 and 2, which mean that the command itself failed."""


@result_command(commands, "changes", "results.changes.ChangesQuery")
def changes(client: "Client", study: str, **query: Any) -> object:
    """Say what has moved the leaderboard, and why.

    Each model's change in score is split into new outcomes, corrections, voids and matching.

    \b
    Examples:
      forecast-ledger changes rain
      forecast-ledger changes rain --from-position 2 --format csv
    """
    return client.changes(study, **query)


@commands.command("status", cls=QueryCommand, records=["results.statuses.StatusQuery"])
@click.argument("study")
@click.option(
    "--check",
    is_flag=True,
    help=f"For cron: exit with {_NEEDS_ATTENTION} if something needs a person. Otherwise print "
    "nothing.",
)
@output_options
def status(study: str, check: bool, format: Format, **query: Any) -> None:
    """Show who owes what, and what is overdue or disputed.

    \b
    Examples:
      forecast-ledger status rain
      forecast-ledger status rain --check --within PT6H --grace P1D
    """
    with connect() as client:
        found = client.status(study, **query)
    if found.needs_attention or not check:
        print_reply(found, format)
    if found.needs_attention and check:
        raise click.exceptions.Exit(_NEEDS_ATTENTION)
