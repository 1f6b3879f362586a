"""The entry point, which gathers the commands."""

import atexit
import gc
import importlib
import pkgutil

import click

from forecast_ledger.cli import commands


def _commands() -> dict[str, click.Command]:
    found: dict[str, click.Command] = {}
    for entry in pkgutil.walk_packages(commands.__path__, f"{commands.__name__}."):
        module = importlib.import_module(entry.name)
        if hasattr(module, "command"):
            found[module.command.name] = module.command
        elif hasattr(module, "commands"):
            found |= module.commands.commands
    return found


@click.group(
    commands=_commands(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="forecast-ledger")
def main() -> None:
    """A pre-registered, append-only ledger that compares probability forecasts fairly."""
    # Imports and rows are many new objects and few cycles, so collecting often only costs time,
    # as does going through them all once more on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
