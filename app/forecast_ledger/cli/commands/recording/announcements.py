"""`forecast-ledger amendments`, `models` and `notices`: each sends rows, or lists them."""

from typing import TYPE_CHECKING, Any

import click

from forecast_ledger.cli.commands.recording.sending import file_arguments, send, sending_options
from forecast_ledger.cli.queries import result_command

if TYPE_CHECKING:
    from forecast_ledger.client import Client
    from forecast_ledger.records.batches import RowKind

commands = click.Group()


def _add_group(kind: "RowKind", *, purpose: str, fields: str, listed: str) -> None:
    submitting = f"forecast-ledger {kind} submit league {kind}.csv"
    listing = f"forecast-ledger {kind} list league"
    group = click.Group(kind, help=f"{purpose}\n\n\b\nExamples:\n  {submitting}\n  {listing}")
    commands.add_command(group)

    @group.command(
        "submit",
        help=f"{purpose}\n\nFILE is a table or JSON with {fields}\n\n\b\nExample:\n  {submitting}",
    )
    @file_arguments
    @sending_options
    def submit(**settings: Any) -> None:
        send(kind, **settings)

    def list_(client: "Client", study: str, **query: Any) -> object:
        return getattr(client, f"list_{kind}")(study, **query)

    list_.__doc__ = f"List {listed}\n\n\b\nExample:\n  {listing}"
    result_command(group, "list", f"batches.{kind.title()}Query")(list_)


_add_group(
    "amendments",
    purpose="Move or close open events, mend their questions, or add notes.",
    fields="the fields event and reason, and any of closes_at, resolves_at, close_now, question "
    "and note.",
    listed="every amendment, with its reason.",
)
_add_group(
    "models",
    purpose="Say who stands behind each model, or retire it.",
    fields="the field model, and any of owner, description, url and retired.",
    listed="each model, with its owner and when it entered and retired.",
)
_add_group(
    "notices",
    purpose="Publish, retitle or abandon a study.",
    fields="the fields kind (publish, retitle or abandon) and reason. To retitle, add title or "
    "description.",
    listed="every notice, with its reason.",
)
