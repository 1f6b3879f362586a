"""Quantities that are forecast by draws from a distribution."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from forecast_ledger.kinds.kind import Labels
from forecast_ledger.kinds.quantity_kind import QuantityKind
from forecast_ledger.records import limits
from forecast_ledger.records.results.calibrations import RankBin
from forecast_ledger.records.scores import Score
from forecast_ledger.records.sent.plans import Combination, LockedPlan, Plan
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.calibration.quantities import Cases, ranks
from forecast_ledger.scoring.histories import quantiles_of
from forecast_ledger.scoring.pools import mixture
from forecast_ledger.scoring.rules.crps import Crps, FairCrps
from forecast_ledger.scoring.rules.point_errors import AbsoluteError

_BENCHMARK_SAMPLES = 1_000
"""A longer history is thinned to so many quantiles, since each origin holds its own copy."""


class Sample(QuantityKind):
    rules = (Crps, FairCrps, AbsoluteError)
    value_field, ragged, pools = "samples", True, ("linear",)

    @property
    def primary_scores(self) -> list[Score]:
        return ["crps", "fair_crps"]

    def width(self, labels: Labels) -> int:
        return limits.SAMPLES

    def _numbers(self, stated: list[float]) -> list[float]:
        return stated

    def _stated(self, numbers: list[float]) -> list[float]:
        return numbers

    def as_scored(self, values: Floats) -> Floats:
        return np.sort(values, axis=1)

    def summarised(self, outcomes: Floats, plan: Plan) -> Floats:
        if len(outcomes) <= _BENCHMARK_SAMPLES:
            return outcomes
        return quantiles_of(outcomes, Crps().levels_of(_BENCHMARK_SAMPLES))

    def pooled(self, pool: Combination, members: Iterable[Floats]) -> Floats:
        return mixture(list(members), pool.shares)

    def diagnostics(self, cases: Cases, plan: LockedPlan, bins: int | None) -> dict[str, Any]:
        bins = bins or min(plan.bins, max(block.shape[1] for _, block in cases.blocks()) + 1)
        places, histogram = np.minimum(np.floor(ranks(cases) * bins), bins - 1), []
        for place in range(bins):
            share, ends = cases.share(inside := places == place)
            edges = {"lower": place / bins, "upper": (place + 1) / bins}
            histogram.append(RankBin(**edges, count=inside.sum(), share=share, interval=ends))
        reasons = {} if histogram[0].interval else {"interval": "insufficient_data"}
        return {"rank_histogram": histogram, "reasons": reasons}
