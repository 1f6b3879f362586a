"""`forecast-ledger keys`."""

from typing import TYPE_CHECKING

import click

from forecast_ledger.cli.connecting import connect, connection_options, limit_option, output_options
from forecast_ledger.cli.printing import Format, note, print_reply, print_table, print_text

if TYPE_CHECKING:
    from forecast_ledger.records.sent.keys import Role


@click.group("keys")
def command() -> None:
    """Make, list and revoke API keys.

    \b
    Examples:
      forecast-ledger keys make model rain --model emos
      forecast-ledger keys list rain
    """


@command.command("make")
@click.argument("role", type=click.Choice(["admin", "organiser", "model", "resolver", "analyst"]))
@click.argument("study", required=False)
@click.option("--model", multiple=True, metavar="ID", help="A model that a model key speaks for.")
@click.option("--label", metavar="TEXT", help="A note of who holds the key.")
@output_options
def make(
    role: "Role", study: str | None, model: tuple[str, ...], label: str | None, format: Format
) -> None:
    """Make a key, and print its secret this once.

    Only the secret goes to standard output, so a script can capture it.

    \b
    Examples:
      forecast-ledger keys make model rain --model emos --label "Nightly job"
      forecast-ledger keys make resolver rain
      forecast-ledger keys make organiser
    """
    if role == "model" and not model:
        raise click.UsageError("Name the model that this key speaks for, with --model.")
    with connect() as client:
        made = client.make_key(role, study, models=model or None, label=label)
    if format == "table":
        note(f"Made the {role} key {made.id}. Save its secret now: it cannot be shown again.")
        print_text(made.key)
    else:
        print_reply(made, format)


@command.command("list")
@click.argument("study", required=False)
@limit_option
@output_options
def list_(study: str | None, limit: int | None, format: Format) -> None:
    """List keys, without their secrets.

    \b
    Example:
      forecast-ledger keys list rain
    """
    with connect() as client:
        keys = client.list_keys(study, limit=limit)
    print_table(keys, format)


@command.command("revoke")
@click.argument("id")
@connection_options
def revoke(id: str) -> None:
    """Revoke a key by its id. What it sent stays.

    \b
    Example:
      forecast-ledger keys revoke 59998b121f5ac14b
    """
    with connect() as client:
        client.revoke_key(id)
    note(f"Revoked the key {id}.")
