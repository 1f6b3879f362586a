"""Fixed-sample findings: Diebold-Mariano tests, skill intervals and the model confidence set."""

import math
from collections.abc import Sequence
from hashlib import sha256
from itertools import combinations

import numpy as np

from forecast_ledger.analysis.inference.pair_tests import Findings, first_reasons
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.losses.pair_differences import Pair
from forecast_ledger.records.results.common import Reason
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Floats, Ints
from forecast_ledger.scoring.inference import mean_tests, model_sets

_ROWS_AT_ONCE = 128


class FixedSample:
    """Some forecasters on one sample. Each is reduced to its mean and its cosine terms."""

    def __init__(self, by_period: PeriodLosses, score: Score, names: Sequence[str]) -> None:
        self._by_period, self._score, self._n = by_period, score, len(by_period.periods)
        self._places = {name: place for place, name in enumerate(names)}
        self.count = mean_tests.term_count(self._n, by_period.periods.overlap)
        self.enough = self.count >= mean_tests.FEWEST_TERMS
        self.means, self.largest = np.zeros((2, len(names)))
        self._terms = np.zeros((len(names), max(self.count, 1)))
        self._twins = np.zeros(len(names), np.intp)
        """For each forecaster, the first whose losses are the same."""
        digests: dict[bytes, int] = {}
        for first in range(0, len(names) if self._n else 0, _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            sums = self._sums(names[rows])
            self.means[rows] = sums.sum(axis=1) / by_period.weights.sum()
            for place, own in enumerate(sums, first):
                self._twins[place] = digests.setdefault(sha256(own).digest(), place)
            series = mean_tests.linearise(np.where(np.isinf(sums), 0, sums), by_period.weights)
            self.largest[rows] = np.abs(series).max(axis=1)
            if self.enough:
                self._terms[rows] = mean_tests.cosine_terms(series, self.count)

    def series(self, names: Sequence[str]) -> Floats:
        """A row for each of some forecasters of finite loss. Its mean is their score."""
        return mean_tests.linearise(self._sums(names), self._by_period.weights)

    @np.errstate(invalid="ignore")
    def findings(self, pairs: Sequence[Pair], alpha: float) -> Findings:
        a, b = self._sides(pairs)
        reasons, estimates = self._reasons(a, b), self.means[a] - self.means[b]
        errors = self._errors(a, b)
        usable = np.array([not reason for reason in reasons], bool)
        statistics = np.divide(estimates, errors, out=np.zeros(len(pairs)), where=usable)
        count = max(self.count, 1)
        p_values = np.where(usable, 2 * mean_tests.tail(np.abs(statistics), count), 1)
        radii = mean_tests.quantile(alpha, count) * errors
        bounds = estimates - radii, estimates + radii
        return Findings(reasons, estimates, *bounds, p_values, estimates > 0)

    def skill_interval(self, pair: Pair, alpha: float) -> tuple[float, float]:
        """For 1 - a / b, by the delta method. The pair must have a finding, and b a loss."""
        a, b = (self._places[name] for name in pair)
        ratio = float(self.means[a] / self.means[b])
        terms = (self._terms[a] - ratio * self._terms[b]) / self.means[b]
        error = float(mean_tests.long_run_deviation(terms)) / math.sqrt(self._n)
        lower, upper = mean_tests.MeanTest(1 - ratio, error, self.count).interval(alpha)
        return lower, min(upper, 1.0)

    def set_p_values(self, models: Sequence[str], seed: int) -> dict[str, float]:
        """From our calibrated model confidence set. There must be enough data, and finite losses.

        The classical set takes its bootstrap's variances as known, and discards good models far
        too often. Here the observed statistics are the cosine ones, put on a normal scale.
        """
        twins = self._twins[[self._places[model] for model in models]].tolist()
        distinct = list(dict(zip(twins, models, strict=True)).items())
        pairs = [(a, b) for (_, a), (_, b) in combinations(distinct, 2)]
        a, b = self._sides(pairs)
        usable = np.array([not reason for reason in self._reasons(a, b)], bool)
        ratios = np.zeros(len(pairs))
        np.divide(self.means[a] - self.means[b], self._errors(a, b), out=ratios, where=usable)

        above = np.triu_indices(len(distinct), 1)
        statistics = np.zeros((len(distinct), len(distinct)))
        testable = np.zeros(statistics.shape, bool)
        statistics[above], testable[above] = model_sets.normal_scores(ratios, self.count), usable
        length = model_sets.block_length(self._n, self._by_period.periods.overlap)
        bootstrap = model_sets.seeded_bootstrap(self._n, length, seed)
        errors = bootstrap.errors(self.series([model for _, model in distinct]))
        p_values = model_sets.confidence_set(
            statistics - statistics.T, errors, testable | testable.T
        )
        of_twin = dict(zip(dict(distinct), p_values.tolist(), strict=True))
        return {model: of_twin[twin] for model, twin in zip(models, twins, strict=True)}

    def _sums(self, names: Sequence[str]) -> Floats:
        return np.stack([self._by_period.of(name).sums[self._score] for name in names])

    def _sides(self, pairs: Sequence[Pair]) -> tuple[Ints, Ints]:
        places = np.array([self._places[name] for pair in pairs for name in pair], np.intp)
        return places[::2], places[1::2]

    def _errors(self, a: Ints, b: Ints) -> Floats:
        deviations = mean_tests.long_run_deviation(self._terms[a] - self._terms[b])
        return deviations / math.sqrt(self._n or 1)

    def _reasons(self, a: Ints, b: Ints) -> list[Reason | None]:
        noise = mean_tests.NOISE * np.maximum(self.largest[a], self.largest[b])
        return first_reasons(
            {
                "no_data": not self._n,
                "infinite_loss": np.isinf(self.means[a] + self.means[b]),
                "identical": self._twins[a] == self._twins[b],
                "insufficient_data": not self.enough,
                "zero_variance": self._errors(a, b) * math.sqrt(self._n) <= noise,
            },
            len(a),
        )
