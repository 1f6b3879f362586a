"""A leaderboard as text."""

from collections.abc import Iterator

from forecast_ledger.present.terminal import cell, fixed, grid, interval, printable, words
from forecast_ledger.present.views.heading import heading, moment
from forecast_ledger.present.views.verdicts import against_benchmark, rank_range, verdict_lines
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.phrases import level
from forecast_ledger.records.results.leaderboards import Leaderboard


def board_text(board: Leaderboard) -> str:
    findings, notes = "\n".join(verdict_lines(board)), "\n".join(_notes(board))
    sections = [heading(board, "Leaderboard"), _scores(board), findings, notes]
    return "\n\n".join(filter(None, sections))


def _scores(board: Leaderboard) -> str:
    models, primary = board.models, board.plan.primary_score
    scores = sorted(board.benchmark.scores, key=lambda score: score != primary)
    columns: dict[str, list[object]] = {
        "rank": [*(row.rank for row in models), ""],
        "model": [*(row.model for row in models), BENCHMARK],
    }
    for score in scores:
        of_models = (row.scores[score] for row in models)
        columns[score] = list(map(fixed, (*of_models, board.benchmark.scores[score])))
    columns[f"{primary} skill"] = [*(fixed(row.skill[primary], "+.1%") for row in models), ""]
    if any(row.skill_interval for row in models):
        spans = (interval(row.skill_interval, "+.1%") for row in models)
        columns[f"{level(board.plan.alpha)} interval"] = [*spans, ""]
    columns["coverage"] = [*(fixed(row.coverage, ".1%") for row in models), ""]
    for name in ("filled", "clipped"):
        if any(counts := [getattr(row, name) for row in models]):
            columns[name] = [*counts, getattr(board.benchmark, name, "")]
    if any(row.rank_interval for row in models):
        columns["could rank"] = [*map(rank_range, models), ""]
    if any(row.advantage_interval for row in models):
        columns["vs benchmark"] = [*map(against_benchmark, models), ""]
    return grid(columns)


def _notes(board: Leaderboard) -> Iterator[str]:
    origins = board.origins
    others = [
        f"{count:,} {state}"
        for state, count in origins.items()
        if count and state not in ("total", "scored")
    ]
    rest = f" ({', '.join(others)})" if others else ""
    yield f"Scored {origins['scored']:,} of {origins['total']:,} origins{rest}."
    if excluded := [f"{n:,} {words(reason)}" for reason, n in board.excluded_by.items() if n]:
        yield f"Excluded: {', '.join(excluded)}."
    for row in board.unranked:
        coverage = "" if row.coverage is None else f", {row.coverage:.1%} covered"
        yield f"Unranked: {cell(row.model)} ({words(row.reason)}{coverage})."
    for warning in board.warnings:
        yield f"Warning: {printable(warning.message)}"
    yield moment(board)
