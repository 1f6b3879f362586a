"""What `score` and `import` show while they read files, and when they cannot."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from forecast_ledger.cli.printing import progress_bars


class Quotable(click.Command):
    """Keeps its arguments as they were typed, to cite in a report or to build on in advice."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[__name__] = ["forecast-ledger", self.name, *args]
        return super().parse_args(ctx, args)


def typed(*more: str) -> str:
    """The command that is running, with more arguments and without its secrets."""
    words = iter(click.get_current_context().meta[__name__])
    shown = []
    for word in words:
        option, equals, _ = word.partition("=")
        if option in ("--key", "--url"):
            word = f"{option}={option[2:].upper()}"
            if not equals:
                next(words)
        shown.append(word)
    return shlex.join([*shown, *more])


@contextmanager
def reading_files() -> Iterator[Callable[[Sequence[Path]], Iterator[Path]]]:
    """Gives what shows progress through files, and ends a refusal with a command that works."""
    from forecast_ledger.importers.table.advice import Unsettled
    from forecast_ledger.records.refusals import Invalid

    with progress_bars() as report:

        def progress(paths: Sequence[Path]) -> Iterator[Path]:
            for done, path in enumerate(paths):
                report("Reading files", done, len(paths))
                yield path

        try:
            yield progress
        except Unsettled as refusal:
            raise Invalid(f"{refusal.detail}\n  {typed(*refusal.arguments)}") from None
