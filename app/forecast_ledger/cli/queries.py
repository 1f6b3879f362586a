"""Commands whose options are made from the query records of the HTTP interface.

A field that is added to such a record becomes an option, with its description as the help.
"""

import functools
import inspect
import pkgutil
from collections.abc import Callable, Sequence
from typing import Any

import click

from forecast_ledger.cli.connecting import connect, output_options
from forecast_ledger.cli.printing import Format, print_result

_NOT_OPTIONS = ("cursor", "format")  # The client turns the pages, and lays out the result.
_METAVARS = {"date-time": "TIME", "integer": "N", "number": "NUMBER"}
_LIMIT = {"type": "integer", "minimum": 1, "description": "Only this many rows. By default, all."}


class QueryCommand(click.Command):
    """Has an option for each field of `records`, and is passed only those that were given.

    The records are named, as in "asked.queries.View", and not imported, so that listing the
    commands does not load pydantic. A parameter that the command declares itself is left as it is.
    """

    def __init__(self, *args: Any, records: Sequence[str], **settings: Any) -> None:
        super().__init__(*args, **settings)
        self._records = records

    @functools.cached_property
    def _options(self) -> dict[str, click.Option]:
        fields: dict[str, Any] = {}
        for name in self._records:
            record = pkgutil.resolve_name(f"forecast_ledger.records.{name}")
            schema = record.model_json_schema()["properties"]
            own = inspect.get_annotations(record)  # These matter more than inherited ones.
            for field in sorted(schema, key=lambda field: field not in own):
                fields.setdefault(field, _LIMIT if field == "limit" else schema[field])
        taken = {*_NOT_OPTIONS, *(parameter.name for parameter in self.params)}
        return {name: _option(name, field) for name, field in fields.items() if name not in taken}

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self._options.values(), *super().get_params(ctx)]

    def invoke(self, ctx: click.Context) -> Any:
        for name in self._options:
            if ctx.params[name] in (None, ()):
                del ctx.params[name]
        return super().invoke(ctx)


def _option(name: str, field: dict[str, Any]) -> click.Option:
    """The option for a field's JSON schema. Values are checked in full by whoever is sent them."""
    flag, default = f"--{name.replace('_', '-')}", field.get("default")
    help = field.get("description", "").replace("`", "")
    match [member for member in field.get("anyOf", [field]) if member.get("type") != "null"]:
        case [{"type": "boolean"}]:
            flags = flag if default is False else f"{flag}/--no-{flag[2:]}"
            return click.Option([flags], is_flag=True, default=None, help=help)
        case [{"type": "array", "items": item}]:
            help = f"{help} May be repeated."
            return click.Option([flag], multiple=True, help=help, **_value(item))
        case [value]:
            settings = _value(value)
        case _:
            settings = {"metavar": "VALUE"}
    help += "" if default is None else f"  [default: {default}]"
    return click.Option([flag], help=help.strip(), **settings)


def _value(schema: dict[str, Any]) -> dict[str, Any]:
    if "enum" in schema:
        return {"type": click.Choice(schema["enum"])}
    if schema.get("pattern", "").lstrip("^").startswith("P"):
        return {"metavar": "DURATION"}
    metavar = _METAVARS.get(schema.get("format", schema.get("type", "")))
    if schema.get("type") == "integer":
        whole = click.IntRange(schema["minimum"]) if "minimum" in schema else click.INT
        return {"type": whole, "metavar": metavar}
    return {"metavar": metavar}


def result_command(
    group: click.Group, name: str, *records: str
) -> Callable[[Callable[..., object]], click.Command]:
    """Makes a command that prints what `fetch(client, study, **given)` returns."""

    def decorate(fetch: Callable[..., object]) -> click.Command:
        @functools.wraps(fetch)
        def run(format: Format, **given: Any) -> None:
            with connect() as client:
                result = fetch(client, **given)
            print_result(result, format)

        with_parameters = click.argument("study")(output_options(run))
        command: click.Command = group.command(name, cls=QueryCommand, records=records)(
            with_parameters
        )
        return command

    return decorate
