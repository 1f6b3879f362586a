"""The entry point, which loads only the command that was asked for."""

import atexit
import gc
import importlib
import pkgutil

import click

from forecast_ledger.cli import commands

# A trailing underscore keeps a module's name from being a keyword, as `import` would be.
_MODULES = {
    module.name.removesuffix("_").replace("_", "-"): f"{commands.__name__}.{module.name}"
    for module in pkgutil.iter_modules(commands.__path__)
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = importlib.import_module(_MODULES[cmd_name]).command
        return command


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="forecast-ledger")
def main() -> None:
    """A pre-registered, append-only ledger that compares probability forecasts fairly."""
    # Imports and rows are many new objects and few cycles, so collecting often only costs time,
    # as does going through them all once more on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
