"""The options that say which server a command talks to, and as whom."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from forecast_ledger.cli.printing import clean_exit, format_option, progress_bars

if TYPE_CHECKING:
    from forecast_ledger.client import Client

Command = TypeVar("Command", bound=Callable[..., Any])

# A person is waiting, and a server that has not been started should be reported soon.
_RETRIES = 4


def options(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator, listed by `--help` in this order."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    if value is not None:
        context.meta.setdefault(__name__, {})[option.name] = value


def client_option(name: str, **settings: Any) -> Callable[[Command], Command]:
    """An option that goes to the `Client` that `connect` makes, and not to the command."""
    return click.option(name, expose_value=False, callback=_remember, **settings)


connection_options = options(
    client_option(
        "--url", metavar="URL", help="The server.  [default: LEDGER_URL, or http://127.0.0.1:8000]"
    ),
    client_option(
        "--key",
        metavar="KEY",
        help="The API key. Prefer LEDGER_KEY, which other users cannot see.  "
        "[default: LEDGER_KEY, or the default server's admin.key]",
    ),
)
output_options = options(format_option, connection_options)
limit_option = click.option(
    "--limit", type=click.IntRange(1), metavar="N", help="Only this many rows. By default, all."
)


@contextmanager
def connect() -> Iterator["Client"]:
    """The client that the options ask for, with progress bars, and a clean exit on a refusal.

    Print results after the block, when the bars have gone.
    """
    from forecast_ledger.client import Client

    settings = click.get_current_context().meta.get(__name__, {})
    with (
        clean_exit(),
        progress_bars() as progress,
        Client(**settings, retries=_RETRIES, progress=progress) as client,
    ):
        yield client
