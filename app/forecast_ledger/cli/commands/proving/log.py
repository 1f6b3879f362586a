"""`forecast-ledger log`."""

import click

from forecast_ledger.cli.connecting import connect, connection_options
from forecast_ledger.cli.printing import print_utf8


@click.group("log")
def command() -> None:
    """Fetch signed checkpoints and receipts.

    \b
    Examples:
      forecast-ledger log checkpoint rain > rain.checkpoint
      forecast-ledger log receipt rain 41 > rain-41.tlog-proof
    """


@command.command("checkpoint")
@click.argument("study")
@connection_options
def checkpoint(study: str) -> None:
    """Print the signed size and root of a study's log.

    Keep it: with it, `verify --checkpoint` shows that a later export has only grown.

    \b
    Example:
      forecast-ledger log checkpoint rain > rain.checkpoint
    """
    with connect() as client:
        signed = client.get_checkpoint(study)
    print_utf8(signed)


@command.command("receipt")
@click.argument("study")
@click.argument("position", type=click.IntRange(0))
@connection_options
def receipt(study: str, position: int) -> None:
    """Print the signed proof that an entry is in the log.

    \b
    Example:
      forecast-ledger log receipt rain 41 > rain-41.tlog-proof
    """
    with connect() as client:
        signed = client.get_signed_receipt(study, position)
    print_utf8(signed)
