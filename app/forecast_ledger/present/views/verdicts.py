"""What a board's evidence amounts to, in plain words."""

from collections.abc import Iterator, Sequence

from forecast_ledger.present.reasons import why
from forecast_ledger.present.terminal import cell
from forecast_ledger.records.phrases import counted, in_words, level
from forecast_ledger.records.results.leaderboards import Leaderboard, ModelRow

_NAMES_LISTED = 8


def rank_range(row: ModelRow) -> str:
    return "-".join(map(str, dict.fromkeys(row.rank_interval or ()))) or "-"


def against_benchmark(row: ModelRow) -> str:
    if row.advantage_interval is None:
        return "-"
    if row.beats_benchmark:
        return "better"
    return "worse" if row.advantage_interval[1] < 0 else "unclear"


def verdict_lines(board: Leaderboard) -> Iterator[str]:
    verdicts, models = board.verdicts, board.models
    if verdicts is None or not (board.origins["scored"] or verdicts.periods) or not models:
        return
    best = [row.model for row in models if row.possibly_best]
    sure = f"{level(board.plan.set_alpha)} confidence"
    judged = sum(row.possibly_best is not None for row in models)
    among = "" if judged == len(models) else " among those with a verdict"
    if len(best) > 1:
        yield f"Too close to call: the best{among} could be {_names(best, 'or')} ({sure})."
    elif best and judged > 1:
        yield f"Best{among}: {cell(best[0])}. The others are shown to be worse ({sure})."

    if beating := [row.model for row in models if row.beats_benchmark]:
        yield f"Shown to beat the benchmark: {_names(beating, 'and')}."
    elif any(row.beats_benchmark is not None for row in models):
        yield "No model has been shown to beat the benchmark."

    lacking: dict[str, list[str]] = {}
    for row in models:
        for name in ("possibly_best", "advantage_interval"):
            if row.reasons.get(name, "not_applicable") != "not_applicable":
                lacking.setdefault(row.reasons[name], []).append(row.model)
                break
    for reason, names in lacking.items():
        yield f"No verdict for {_names(names, 'or')}: {why(reason, verdicts.kind)}."

    yield basis(verdicts.kind, verdicts.confirmatory, periods=verdicts.periods) + (
        " The guarantee is approximate." if verdicts.approximate else ""
    )


def basis(kind: str, confirmatory: bool, *, periods: int | None = None) -> str:
    """How far a reader can rely on verdicts of this kind."""
    holds = "hold however often you look" if kind == "anytime" else "hold for one look"
    rest = "" if periods is None else f"rest on {counted(periods, 'period')} and "
    return f"Verdicts {rest}{holds}." + ("" if confirmatory else " They are not confirmatory.")


def _names(models: Sequence[str], conjunction: str) -> str:
    return in_words(list(map(cell, models)), conjunction, most=_NAMES_LISTED)
