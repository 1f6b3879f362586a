"""What the ledger's codes mean, for a reader who has not seen the manual."""

from forecast_ledger.present.html.figures import share
from forecast_ledger.present.reasons import why
from forecast_ledger.records.results.leaderboards import Leaderboard, ModelRow
from forecast_ledger.records.sent.plans import (
    BaseRateBenchmark,
    ConstantBenchmark,
    LockedPlan,
    ModelBenchmark,
)

SCORES = {"brier": "Brier score", "log": "Log loss", "rps": "Ranked probability score"}
STATES = {
    "scored": "Counted on the board.",
    "unmatched": "Resolved, but a forecast that the plan needs is missing.",
    "pending": "Closed, and waiting for its outcome.",
    "disputed": "Its outcome is in dispute.",
    "open": "Still taking forecasts.",
    "void": "Voided by the resolver.",
    "excluded": "Left out by the plan or the filters.",
}
EXCLUSIONS = {
    "filtered": "filtered out",
    "outside_window": "outside the plan's window",
    "before_lock": "before the plan was locked",
    "before_registration": "before the event was defined",
    "known_early": "known before the origin",
}
UNRANKED = {"low_coverage": "It forecast too few origins", "not_in_plan": "It is not in the plan"}


def no_verdict(board: Leaderboard, row: ModelRow) -> str:
    reason = row.reasons.get("advantage_interval", "no_data")
    return why(reason, board.verdicts.kind) if board.verdicts else why(reason)


def benchmark_model(plan: LockedPlan) -> str | None:
    return plan.benchmark.model if isinstance(plan.benchmark, ModelBenchmark) else None


def benchmark(plan: LockedPlan) -> str:
    match plan.benchmark:
        case ModelBenchmark(model=model):
            return f"the model “{model}”"
        case ConstantBenchmark(probability=stated, probabilities=by_label):
            each = ", ".join(f"{label} {share(p)}" for label, p in (by_label or {}).items())
            return f"a constant {each or share(stated)}"
        case BaseRateBenchmark(window=window, by=tag):
            latest = f" of the last {window:,} outcomes" if window else ""
            return f"the base rate{latest}{f' by {tag}' if tag else ''}"
    return "a uniform forecast"
