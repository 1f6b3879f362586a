"""`--report`: the HTML report of a history that was scored with no server."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from forecast_ledger.cli.documents import failure
from forecast_ledger.cli.printing import note

if TYPE_CHECKING:
    from forecast_ledger.analysis.sample.scope import Scope


class Quotable(click.Command):
    """Keeps its arguments as they were typed, so that a report can say how to make it again."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[__name__] = ["forecast-ledger", self.name, *args]
        return super().parse_args(ctx, args)


def _html_file(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    # A slip such as `--report *.csv` must not overwrite the data.
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("Name a file that ends in .html.")
    return path


report_option = click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_html_file,
    help="Also write the whole report, with charts, as one HTML file.",
)


def write_report(path: Path, scope: "Scope", *, verdicts: bool) -> None:
    from forecast_ledger.analysis.report.assembly import report
    from forecast_ledger.http.pages.report import report_page
    from forecast_ledger.records.phrases import in_words
    from forecast_ledger.records.results.reports import Reproduction
    from forecast_ledger.records.times import format_instant

    context = click.get_current_context()
    moment = [] if context.params["at"] else ["--at", format_instant(scope.snapshot.at)]
    command = shlex.join([*context.meta[__name__], *moment])
    reproduction = Reproduction(checkpoint=None, verifier_key=None, commands=[command])
    found = report(scope, reproduction, verdicts=verdicts)
    names = [file.resolve().name for file in context.params["files"]]
    found.definition = found.definition.model_copy(update={"title": in_words(names, "and")})
    page = report_page(scope, found)
    try:
        path.write_text(page, "utf-8", "backslashreplace")
    except OSError as error:
        raise failure(path, f"It cannot be written: {error.strerror}.") from None
    note(f"Saved the report as {path}.")
