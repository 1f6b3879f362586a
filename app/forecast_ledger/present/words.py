"""What the ledger's codes mean, for a reader who has not seen the manual."""

from collections.abc import Mapping, Sequence
from typing import Any

from forecast_ledger.present.numbers import stated
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.phrases import some_of
from forecast_ledger.records.results.reports import Counts
from forecast_ledger.records.sent import benchmarks, plans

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
    "other_tags": "without the plan's tags",
    "beyond_horizon": "due after the plan's horizon",
    "before_lock": "before the plan was locked",
    "before_registration": "before the event was defined",
    "known_early": "known before the origin",
}
TRANSFORMS = {"none": "", "log1p": " of log(1 + x)", "sqrt": " of square roots"}
UNRANKED = {"low_coverage": "It forecast too few origins", "not_in_plan": "It is not in the plan"}
_NAMES_LISTED = 10
_REASONS = {
    "no_data": "there is nothing to test yet",
    "infinite_loss": "a loss is infinite",
    "identical": "the losses are identical",
    "insufficient_data": "too few periods",
    "zero_variance": "the difference never varies",
    "negative_variance": "the estimate of the variance is negative",
    "unbounded_loss": "the loss has no bound, for want of a clip or a range",
    "overlap_exceeded": "more periods overlap than the plan allows",
    "zero_reference_loss": "the benchmark's loss is 0",
    "no_benchmark": "there is no benchmark",
    "asymmetric_levels": "the levels are not symmetric about 0.5",
    "not_decomposable": "this score does not split that way",
    "too_many_classes": "there are too many labels, so ask for one outcome",
    "too_many_bins": "there are too many to list",
    "not_requested": "it is not known when outcomes fell due",
}
_BY_KIND = {
    # An anytime verdict waits for a whole period, though the board scores each origin at once.
    ("anytime", "no_data"): "no period with an outcome is over yet",
    ("anytime", "insufficient_data"): "it is too early",
    ("conditional", "no_data"): "they share no resolved origin that has every covariate",
    ("conditional", "insufficient_data"): "there are too few periods for this many covariates",
    ("conditional", "collinear_covariates"): "a covariate is constant, or follows from the others",
    ("profit", "no_data"): "no period has ended and settled",
    ("profit", "identical"): "the trades are the same",
}


def why(reason: str | None, kind: str = "fixed_sample") -> str:
    """`kind` is the kind of verdict that is missing, or `profit`."""
    if reason is None:
        return ""
    return _BY_KIND.get((kind, reason)) or _REASONS.get(reason) or spaced(reason)


def spaced(code: str) -> str:
    return code.replace("_", " ")


def tally(counts: Mapping[Any, int], *left_out: str) -> str:
    """Such as "1 pending, 3 settled"."""
    kept = {code: n for code, n in counts.items() if n and code not in ("total", *left_out)}
    return ", ".join(f"{n:,} {spaced(code)}" for code, n in kept.items())


def names(listed: Sequence[str], total: int | None = None) -> str:
    """Quoted, so that a comma in one cannot pass for the end of it."""
    return some_of((f"'{name}'" for name in listed[:_NAMES_LISTED]), total or len(listed))


def uses(counts: Counts) -> str:
    if counts.distinct == 1:
        return next(iter(counts.most_used))
    shown = (f"{name} ({used:,})" for name, used in counts.most_used.items())
    return some_of(shown, counts.distinct)


def outcome(value: bool | float | str | None) -> str:
    return stated(value).capitalize() if isinstance(value, bool) else stated(value)


def forecaster(name: str) -> str:
    return "the benchmark" if name == BENCHMARK else name


def subject(name: str) -> str:
    """A forecaster at the start of a sentence."""
    return "The benchmark" if name == BENCHMARK else name


def held(plan: plans.LockedPlan) -> str:
    """Which values of a quantity are scored as others, if any are."""
    if plan.range:
        least, most = plan.range
        ends = f"{stated(least if plan.transform == 'none' else max(least, 0))} to {stated(most)}"
        return f"A forecast or an outcome outside {ends} counts as the nearer end."
    return "A negative forecast or outcome counts as 0." * (plan.transform != "none")


def benchmark(plan: plans.LockedPlan) -> str:
    match plan.benchmark:
        case benchmarks.ModelBenchmark(model=model):
            return f"the model '{model}'"
        case benchmarks.ConstantBenchmark(samples=list(samples)):
            return f"a constant {len(samples):,} samples"
        case benchmarks.ConstantBenchmark() as constant:
            [value] = constant.model_dump(exclude={"kind"}, exclude_none=True).values()
            return f"a constant {stated(value)}"
        case benchmarks.PersistenceBenchmark(by=tag):
            return f"persistence{f' by {tag}' if tag else ''}"
        case benchmarks.NoBenchmark():
            return "no benchmark"
        case benchmarks.BaseRateBenchmark(window=window, by=tag):
            latest = f" of the last {window:,} outcomes" if window else ""
            return f"the base rate{latest}{f' by {tag}' if tag else ''}"
    return "a uniform forecast"
