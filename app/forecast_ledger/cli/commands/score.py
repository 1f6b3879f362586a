"""`forecast-ledger score`."""

from pathlib import Path
from typing import Any

import click

from forecast_ledger.cli.file_report import Quotable, report_option, write_report
from forecast_ledger.cli.history_options import history_options
from forecast_ledger.cli.printing import Format, clean_exit, format_option, note, print_leaderboard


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

    A table is CSV, TSV, Parquet, JSON Lines or a workbook. It may be wide, with a column for each
    model, or long, with a row for each forecast. The board is that of a retrospective study, so
    it is not pre-registered. Times with no offset are UTC unless you give --timezone.

    \b
    Examples:
      forecast-ledger score rain.csv --outcome obs --time date --horizon P1D --report rain.html
      forecast-ledger score long.csv --outcome won --time day --id race --model who --probability p
      forecast-ledger score matches.xlsx --outcome result --time day --labels home,draw,away
      forecast-ledger score FluSight-forecast-hub --score rps --where horizon=0
    """
    from forecast_ledger.analysis.board.leaderboard import leaderboard
    from forecast_ledger.analysis.sample.scope import Scope
    from forecast_ledger.cli.histories import naming_options, read_snapshot
    from forecast_ledger.records.queries import View
    from forecast_ledger.records.times import to_micros
    from forecast_ledger.records.validation import validate

    with clean_exit():
        with naming_options():
            instant = validate(View, {"at": at}).at
        snapshot, has_horizon = read_snapshot(
            files, layout, plan, reading, at=to_micros(instant) if instant else None
        )
        scope = Scope.of(snapshot, View())
        board = leaderboard(scope, verdicts=has_horizon)
        if report:
            write_report(report, scope, verdicts=has_horizon)
    if not has_horizon:
        note("For verdicts, say when outcomes fell due: --horizon, such as P1D, or --resolves.")
    if any(row.reason == "low_coverage" for row in board.unranked):
        note(
            "To rank models with gaps, lower --min-coverage, or add --matching benchmark_fill too."
        )
    print_leaderboard(board, format)
