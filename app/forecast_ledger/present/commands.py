"""The command that lists what holds up an answer, for layouts that have no links."""

import shlex
from urllib.parse import parse_qsl

from forecast_ledger.present.document import Block, Code, Document, Paragraph
from forecast_ledger.records.times import format_instant

_COMMANDS = {"origins": ["origins"], "amendments": ["amendments", "list"]}


def listing_withheld(document: Document) -> list[Block]:
    """The command asks for the document's own view and moment."""
    if not (document.listable and document.about):
        return []
    operation, _, query = document.listable.link.partition("?")
    words = ["forecast-ledger", *_COMMANDS[operation], document.about.study]
    for name, value in [*parse_qsl(query), ("at", format_instant(document.about.as_of.at))]:
        option = f"--{name.replace('_', '-')}"
        words += [option] if name == "exploratory" else [option, value]
    return [
        Paragraph("The study's server lists what holds up the verdict:"),
        Code(shlex.join(words)),
    ]
