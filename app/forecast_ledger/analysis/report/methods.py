"""How the benchmark was built, what the clip changed, and what is done about overlap."""

import math
from collections.abc import Iterator

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference.fixed_sample import cosine_counts
from forecast_ledger.analysis.losses.by_period import board_losses
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.present import words
from forecast_ledger.present.numbers import stated
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.leaderboards import Leaderboard, Verdicts
from forecast_ledger.records.results.reports import Clipping, Overlap
from forecast_ledger.records.sent.benchmarks import (
    BaseRateBenchmark,
    ConstantBenchmark,
    ModelBenchmark,
    NoBenchmark,
    PersistenceBenchmark,
)
from forecast_ledger.records.times import format_duration
from forecast_ledger.scoring.arrays import group_sums
from forecast_ledger.scoring.inference import guarded

_MARGIN_REMOVALS = {
    "proportional": "by dividing their inverses by their sum",
    "shin": "by Shin's method",
}


def benchmark_method(panel: Panel) -> str:
    return " ".join([_benchmark(panel.scope), *_prices(panel)])


def _prices(panel: Panel) -> Iterator[str]:
    """The track has only closed events, so this does not tell the form of a sealed forecast."""
    rows, scope = panel.forecasters.track(BENCHMARK).rows, panel.scope
    prices = scope.snapshot.ledger.forecasts.prices
    if rows is not None and prices.odds.has(rows).any():
        yield f"The margin is taken out of its odds {_MARGIN_REMOVALS[scope.plan.margin_removal]}."
    if rows is not None and prices.bid.has(rows).any():
        yield "Its quotes are scored at their midpoints."


def _benchmark(scope: Scope) -> str:
    match benchmark := scope.plan.benchmark:
        case ModelBenchmark() if benchmark.model in scope.plan.pool_ids:
            return f"The benchmark is the plan's pool '{benchmark.model}'."
        case ModelBenchmark() if scope.plan.time_averaged:
            return (
                f"The benchmark is the model '{benchmark.model}': the forecast that it had "
                "standing at each instant. Time for which it had none is a loss of 0 for everyone."
            )
        case ModelBenchmark():
            return (
                f"The benchmark is the model '{benchmark.model}': its latest forecast at or before "
                "each origin. An origin at which it has none is not scored."
            )
        case NoBenchmark():
            return "There is no benchmark, so no skill is given and no gap can be filled."
        case BaseRateBenchmark() | PersistenceBenchmark() if (
            scope.snapshot.study.outcome_form == "number"
        ):
            return _from_outcomes(scope, benchmark)
        case ConstantBenchmark(probability=None, probabilities=None):
            return f"The benchmark gives every event {words.benchmark(scope.plan)}."
        case ConstantBenchmark(probabilities=None):
            return f"The benchmark gives every event the probability {benchmark.probability}."
        case ConstantBenchmark(probabilities=dict(by_label)):
            listed = ", ".join(f"'{label}' {value}" for label, value in by_label.items())
            return f"The benchmark gives every event the same probabilities: {listed}."
        case BaseRateBenchmark():
            latest = f"the latest {benchmark.window:,}" if benchmark.window else "all the"
            tag = f" and the same value of the tag '{benchmark.by}'" if benchmark.by else ""
            known = "recorded" if scope.snapshot.study.live else "stated to be known"
            start, prior = "1", ""
            if benchmark.prior is not None:
                start = "its prior times the number of outcomes"
                prior = f" The prior is {stated(benchmark.prior)}."
            return (
                f"The benchmark is a base rate: (k + {start}) / (n + the number of outcomes), "
                f"where an outcome came k times in n.{prior} It counts {latest} outcomes of events "
                f"with the same labels{tag} that were both due and {known} before the origin, as "
                "they stood then. No later outcome or correction changes it."
            )
    return "The benchmark gives each of an event's outcomes the same probability."


def _from_outcomes(scope: Scope, benchmark: BaseRateBenchmark | PersistenceBenchmark) -> str:
    if isinstance(benchmark, PersistenceBenchmark):
        made = "the latest outcome, spread both ways by earlier changes over the same span"
    else:
        latest = f"the latest {benchmark.window:,}" if benchmark.window else "the earlier"
        made = f"the forecast of someone to whom {latest} outcomes are equally likely"
    tag = f" of events with the same value of the tag '{benchmark.by}'" if benchmark.by else ""
    known = "recorded" if scope.snapshot.study.live else "stated to be known"
    return (
        f"The benchmark is {made}. It uses outcomes{tag} that were both due and {known} before the "
        "origin, as they stood then. An origin with too few of them is not scored."
    )


def clipping(board: Leaderboard) -> Clipping:
    return Clipping(
        clip=board.plan.clip,
        forecasts=sum(row.clipped for row in board.models),
        models=sum(row.clipped > 0 for row in board.models),
        benchmark=board.benchmark.clipped,
        infinite_models=sum(row.scores.get("log") == math.inf for row in board.models),
    )


def overlap(panel: Panel, verdicts: Verdicts) -> Overlap:
    by_period = board_losses(panel)
    periods, weights = by_period.periods, by_period.weights
    cosines = 0
    if len(periods):
        held = group_sums(periods.windows, by_period.event_weights[periods.events])
        _, typical = guarded.overlaps(np.arange(1, len(held)), held[None, 1:])
        effective = weights.sum() ** 2 / np.square(weights).sum()
        cosines = int(cosine_counts(len(periods), effective / typical)[0])
    return Overlap(
        periods=len(periods),
        most_origins=int(periods.sizes.max(initial=0)),
        overlap=periods.overlap,
        set_by=periods.event_with(periods.overlap),
        cosines=cosines,
        corrections=list(_corrections(panel.scope, verdicts, cosines)),
    )


def _corrections(scope: Scope, verdicts: Verdicts, cosines: int) -> Iterator[str]:
    yield (
        f"Origins in one period of {format_duration(scope.plan.period)} are one observation, "
        "however many they are."
    )
    if cosines:
        yield (
            f"Fixed-sample tests estimate the long-run variance from {cosines:,} cosines, which "
            "are also their degrees of freedom. More overlap means fewer cosines and wider "
            "intervals."
        )
    else:
        yield "There are too few periods, for their overlap, for a fixed-sample test."
    if verdicts.method == "range_adaptive":
        yield (
            "The anytime-valid verdicts count each origin that is still open at its worst, and "
            f"allow for an overlap of {verdicts.overlap:,} among all the origins issued."
        )
    elif verdicts.method == "asymptotic":
        yield (
            "The anytime-valid verdicts are approximate. They use a long-run variance that allows "
            "for the overlap of each pair's own origins."
        )
