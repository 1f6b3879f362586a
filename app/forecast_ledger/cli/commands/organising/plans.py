"""`forecast-ledger plans`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from forecast_ledger.cli.commands.recording.sending import retry_options
from forecast_ledger.cli.connecting import connect, output_options
from forecast_ledger.cli.documents import input_file, read_definition
from forecast_ledger.cli.printing import Format, note, print_reply
from forecast_ledger.cli.queries import result_command

if TYPE_CHECKING:
    from forecast_ledger.client import Client


@click.group("plans")
def command() -> None:
    """Lock further plans, and list a study's plans.

    \b
    Examples:
      forecast-ledger plans lock rain log-loss.toml
      forecast-ledger plans list rain
    """


@command.command("lock")
@click.argument("study")
@click.argument("file", type=input_file)
@retry_options
@output_options
def lock(
    study: str, file: Path, dry_run: bool, idempotency_key: str | None, format: Format
) -> None:
    """Lock the plan in a TOML or JSON file.

    The file holds a plan's fields, or a [plan] table as a study's file does. A plan cannot be
    withdrawn, and every result says how many the study has.

    \b
    Example:
      forecast-ledger plans lock rain log-loss.toml
    """
    plan = read_definition(file)
    if isinstance(plan.get("plan"), dict):
        if others := sorted(plan.keys() - {"plan"}):
            note(f"Only [plan] is read. Left out: {', '.join(others)}.")
        plan = plan["plan"]
    with connect() as client:
        if dry_run:
            for remark in client.check_plan(study, plan):
                note(remark)
            note(f"{file} is a valid plan. Nothing was locked.")
            return
        locked = client.lock_plan(study, plan, idempotency_key=idempotency_key)
    print_reply(locked, format)
    for remark in locked.notes:
        note(remark)


@result_command(command, "list")
def list_(client: "Client", study: str) -> object:
    """List every plan that a study has locked.

    \b
    Example:
      forecast-ledger plans list rain
    """
    return client.list_plans(study)
