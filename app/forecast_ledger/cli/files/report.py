"""`--report`: the HTML report of a history that was scored with no server."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from forecast_ledger.cli.documents import failure
from forecast_ledger.cli.files.advice import typed
from forecast_ledger.cli.printing import note

if TYPE_CHECKING:
    from forecast_ledger.importers.scoring import ScoredFiles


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


def write_report(path: Path, board: "ScoredFiles") -> None:
    from forecast_ledger.http.pages.report import report_page
    from forecast_ledger.records.phrases import in_words
    from forecast_ledger.records.times import format_instant

    context, scope = click.get_current_context(), board.scope
    found = board.report(
        typed(*() if context.params["at"] else ("--at", format_instant(board.as_of.at)))
    )
    names = [file.resolve().name for file in context.params["files"]]
    found.definition = found.definition.model_copy(update={"title": in_words(names, "and")})
    page = report_page(scope, found)
    try:
        path.write_text(page, "utf-8", "backslashreplace")
    except OSError as error:
        raise failure(path, f"It cannot be written: {error.strerror}.") from None
    note(f"Saved the report as {path}.")
