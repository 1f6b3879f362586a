"""`forecast-ledger score`."""

from pathlib import Path
from typing import Any

import click

from forecast_ledger.cli.files.advice import Quotable, reading_files
from forecast_ledger.cli.files.options import history_options
from forecast_ledger.cli.files.report import report_option, write_report
from forecast_ledger.cli.printing import (
    Format,
    clean_exit,
    format_option,
    note,
    print_reply,
    print_text,
)


@click.command("score", cls=Quotable)
@history_options
@click.option("--at", metavar="TIME", help="Score outcomes due by this instant.  [default: now]")
@report_option
@format_option
def command(
    files: tuple[Path, ...],
    layout: dict[str, Any],
    plan: dict[str, Any],
    reading: dict[str, Any],
    at: str | None,
    report: Path | None,
    format: Format,
) -> None:
    """Rank the models in a table, a hubverse hub or ForecastBench files, with no server.

    A table is CSV, TSV, Parquet, Arrow, JSON Lines or a workbook, with a column for each model or
    a row for each forecast. Several files, a folder, an archive or - for standard input are read as
    one. The board is not pre-registered. Times with no offset are UTC unless you give --timezone.

    \b
    Examples:
      forecast-ledger score rain.csv --outcome obs --time date --horizon P1D --report rain.html
      forecast-ledger score long.csv --outcome won --time day --id race --model who --probability p
      forecast-ledger score matches.xlsx --outcome result --time day --labels home,draw,away
      forecast-ledger score games.csv --outcome 'score1 > score2' --models elo_prob1
      forecast-ledger score FluSight-forecast-hub --score rps --where horizon=0
      forecast-ledger score FluSight-forecast-hub --output-type quantile --transform log1p
      forecast-ledger score backtest.csv --kind point --score absolute_error
    """
    from forecast_ledger.importers.scoring import score
    from forecast_ledger.present.terminal import text

    with clean_exit():
        with reading_files() as progress:
            board = score(files, at=at, progress=progress, **layout, **plan, **reading)
        for remark in board.notes:
            note(remark)
        if report:
            write_report(report, board)
    if format == "table":
        print_text(text(board.document()))
    else:
        print_reply(board, format)
