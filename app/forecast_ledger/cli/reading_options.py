"""The options that settle what is ambiguous in a file, for every command that reads one."""

import functools
from collections.abc import Callable
from typing import Any

import click

_OPTIONS: dict[str, dict[str, Any]] = {
    "--timezone": {"metavar": "ZONE", "help": "The zone of times with no offset: Europe/Paris."},
    "--date-order": {"type": click.Choice(["dmy", "mdy", "ymd"]), "help": "How to read 03/04/27."},
    "--epoch": {
        "type": click.Choice(["s", "ms", "excel"]),
        "help": "Times are Unix seconds, Unix milliseconds or spreadsheet day numbers.",
    },
    "--percent/--no-percent": {"default": None, "help": "Probabilities run from 0 to 100."},
    "--decimal": {"type": click.Choice(["point", "comma"]), "help": "The decimal mark in 1,234."},
    "--missing": {
        "multiple": True,
        "metavar": "TEXT",
        "help": "Another spelling of a missing value, beside a blank and NA. May be repeated.",
    },
    "--encoding": {"metavar": "NAME", "help": "If the file is not UTF-8: cp1252, utf-16."},
    "--sheet": {"metavar": "NAME", "help": "The sheet of a workbook to read."},
}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Passes the options that were given as `reading`, a dict of keywords for `read_rows`."""
    return option_group("reading", _OPTIONS)(command)


def option_group(
    keyword: str, options: dict[str, dict[str, Any]]
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds options to a command, and passes those that were given as one dict."""
    names = {flag: f"{keyword}_{flag[2:].partition('/')[0].replace('-', '_')}" for flag in options}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def gathered(*positional: Any, **values: Any) -> None:
            taken = {name.removeprefix(f"{keyword}_"): values.pop(name) for name in names.values()}
            given = {name: value for name, value in taken.items() if value not in (None, ())}
            command(*positional, **values, **{keyword: given})

        for flag, settings in reversed(options.items()):
            click.option(flag, names[flag], **settings)(gathered)
        return gathered

    return decorate
