"""The entry point, which gathers the commands."""

import atexit
import gc
import importlib
import os
import pkgutil
from typing import Any

import click

from forecast_ledger.cli import commands, installation

_LIBRARY_SETTINGS = {
    # numpy's threads otherwise spin for 0.1 s when it is imported, and after each product.
    "OPENBLAS_THREAD_TIMEOUT": "4",
    # polars otherwise keeps a file's freed text: 170 to 270 MiB of the peak for 10M forecasts.
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:100,muzzy_decay_ms:0",
}
"""Each library reads its own when it is imported, which only a running command does."""


def _commands() -> dict[str, click.Command]:
    found: dict[str, click.Command] = {}
    for entry in pkgutil.walk_packages(commands.__path__, f"{commands.__name__}."):
        module = importlib.import_module(entry.name)
        if hasattr(module, "command"):
            found[module.command.name] = module.command
        elif hasattr(module, "commands"):
            found |= module.commands.commands
    return found


class _Main(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ImportError as error:
            if not installation.is_light():
                raise
            raise click.ClickException(
                f"This needs the full package ({error}). {installation.GET_THE_FULL_PACKAGE}"
            ) from None


def _print_version(context: click.Context, option: click.Parameter, asked: bool) -> None:
    if asked:
        click.echo(installation.name_and_version())
        context.exit()


@click.group(
    cls=_Main,
    commands=_commands(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version and exit.",
)
def main() -> None:
    """A pre-registered, append-only ledger that compares probability forecasts fairly."""
    collect_garbage_less_often()
    for name, value in _LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)


def collect_garbage_less_often() -> None:
    """Imports and rows are many new objects and few cycles, so collecting mostly costs time."""
    gc.set_threshold(50_000)  # Parsing 100,000 forecasts then takes 156 ms of CPU, not 390.
    atexit.register(gc.freeze)  # Skips the collection at exit.
