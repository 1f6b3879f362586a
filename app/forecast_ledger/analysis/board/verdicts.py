"""The leaderboard's verdicts: anytime-valid until the sample is fixed, and fixed-sample then."""

import math
from collections.abc import Sequence

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference import pair_tests
from forecast_ledger.analysis.inference.anytime import sequential_findings
from forecast_ledger.analysis.inference.fixed_sample import FixedSample
from forecast_ledger.analysis.inference.pair_tests import Findings
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.losses.pair_differences import Pair
from forecast_ledger.analysis.losses.steps import IssuedOrigins
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.common import Interval
from forecast_ledger.records.results.leaderboards import ModelRow, Verdicts
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Mask
from forecast_ledger.scoring.inference.model_sets import holm, rank_intervals

_AGAINST_BENCHMARK = ("advantage_interval", "beats_benchmark", "p_value", "adjusted_p_value")
_AMONG_MODELS = ("rank_interval", "possibly_best", "set_p_value")
VERDICT_FIELDS = ("skill_interval", *_AGAINST_BENCHMARK, *_AMONG_MODELS)


class BoardTests:
    """The tests behind a board: first each ranked model against the benchmark, then the rivals."""

    def __init__(self, panel: Panel, by_period: PeriodLosses, leader: str | None) -> None:
        scope, score = panel.scope, panel.scope.plan.primary_score
        self._plan, self._count = scope.plan, len(panel.ranked)
        self.pairs: list[Pair] = pair_tests.board_pairs(scope, panel.ranked, leader)
        self.field = len(panel.forecasters.roster)
        """Models that are not ranked still count, so that none can be dropped to help a test."""
        self.fixed: FixedSample | None = None
        self.found: Findings
        if pair_tests.sampled_once(scope):
            self.fixed = FixedSample(by_period, score, [*panel.ranked, BENCHMARK])
            self.found, periods = (
                self.fixed.findings(self.pairs, self._plan.alpha),
                by_period.periods,
            )
            counted = len(periods)
        else:
            issued = IssuedOrigins(panel, score)
            self.found = sequential = sequential_findings(issued, self.pairs, "board")
            self._references, periods = sequential.reference, issued.periods
            counted = int(sequential.periods.max(initial=0))
        complete = pair_tests.all_pairs(scope, panel.ranked)
        self.method = Verdicts(
            kind="fixed_sample" if self.fixed else "anytime",
            method="ewc" if self.fixed else self._plan.anytime,
            set_method="calibrated_mcs" if self.fixed and complete else "union_bound",
            approximate=bool(self.fixed) or self._plan.anytime == "asymptotic",
            confirmatory=pair_tests.primary(scope),
            all_pairs=complete,
            periods=counted,
            overlap=periods.overlap,
            overlap_set_by=periods.overlap_set_by,
        )

    def skill_interval(self, place: int) -> Interval | str:
        """That of the model at a place among the ranked, or the reason that it has none."""
        if reason := self.found.reasons[place]:
            return reason
        reference = float(self.fixed.means[-1] if self.fixed else self._references[place])
        if not reference:
            return "zero_reference_loss"
        if self.fixed:
            with np.errstate(over="ignore", invalid="ignore"):
                lower, upper = self.fixed.skill_interval(self.pairs[place], self._plan.alpha)
        else:
            lower = -float(self.found.upper[place]) / reference
            upper = -float(self.found.lower[place]) / reference
        finite = math.isfinite(lower) and math.isfinite(upper)
        return (min(lower, 1.0), min(upper, 1.0)) if finite else "zero_reference_loss"

    def decided(self) -> Mask:
        """Which pairs of rivals have a winner. All of these claims hold at once."""
        one_sided, family = self.found.p_values[self._count :] / 2, self.field * (self.field - 1)
        adjusted = holm(one_sided, family) if self.fixed else one_sided * family
        tested = np.array([not reason for reason in self.found.reasons[self._count :]], bool)
        decided: Mask = tested & (adjusted <= self._plan.set_alpha)
        return decided


def give_verdicts(panel: Panel, by_period: PeriodLosses, rows: Sequence[ModelRow]) -> Verdicts:
    """Fills in the verdicts of `rows`, which are those of `panel.ranked` and in its order."""
    tests = BoardTests(panel, by_period, next((row.model for row in rows if row.rank == 1), None))
    _against_benchmark(tests, rows)
    _among_models(panel, tests, rows)
    return tests.method


def _against_benchmark(tests: BoardTests, rows: Sequence[ModelRow]) -> None:
    found = tests.found
    adjusted = holm(found.p_values[: len(rows)], tests.field)
    for place, row in enumerate(rows):
        if interval := found.interval(place):
            row.advantage_interval = -interval[1], -interval[0]
        row.p_value, row.adjusted_p_value = found.p_value(place), found.p_value(place, adjusted)
        if row.p_value is not None:
            row.beats_benchmark = interval is not None and interval[1] < 0
        if reason := found.reasons[place]:
            _explain(row, _AGAINST_BENCHMARK, reason)
        skill = tests.skill_interval(place)
        if isinstance(skill, str):
            row.reasons["skill_interval"] = skill
        else:
            row.skill_interval = skill


def _among_models(panel: Panel, tests: BoardTests, rows: Sequence[ModelRow]) -> None:
    plan, count = panel.scope.plan, len(rows)
    places = {row.model: place for place, row in enumerate(rows)}
    rivals = np.array([places[name] for pair in tests.pairs[count:] for name in pair], np.intp)
    rivals, decided = rivals.reshape(-1, 2), tests.decided()
    ordered = np.where(tests.found.b_leads[count:, None], rivals[:, ::-1], rivals)[decided]
    best, worst = rank_intervals(count, winners=ordered[:, 0], losers=ordered[:, 1])

    reasons = _untested(tests, rows, plan.primary_score)
    in_set: dict[str, float] = {}
    tested = [row.model for row in rows if row.model not in reasons]
    if tests.fixed and tests.method.set_method == "calibrated_mcs":
        enough = tests.fixed.enough and len(tested) > 1
        in_set = (
            tests.fixed.set_p_values(tested, plan.seed) if enough else dict.fromkeys(tested, 1.0)
        )
    for place, row in enumerate(rows):
        if row.model not in reasons:
            row.rank_interval = int(best[place]), int(worst[place])
            row.set_p_value = p_value = in_set.get(row.model)
            row.possibly_best = (
                bool(best[place] == 1) if p_value is None else p_value > plan.set_alpha
            )
        _explain(row, _AMONG_MODELS, reasons.get(row.model, "not_applicable"))


def _untested(tests: BoardTests, rows: Sequence[ModelRow], score: Score) -> dict[str, str]:
    """The models that have no place among the others, each with the reason."""
    count = len(rows)
    tested: set[str] = set()
    obstacles: dict[str, str] = {row.model: "no_data" for row in rows if row.rank is None}
    for pair, reason in zip(tests.pairs[count:], tests.found.reasons[count:], strict=True):
        if reason is None or reason == "zero_variance":
            tested.update(pair)
        elif reason in ("insufficient_data", "overlap_exceeded", "unbounded_loss"):
            obstacles |= dict.fromkeys(pair, reason)
    infinite = {row.model: "infinite_loss" for row in rows if row.scores[score] == math.inf}
    return {model: reason for model, reason in obstacles.items() if model not in tested} | infinite


def _explain(row: ModelRow, fields: Sequence[str], reason: str) -> None:
    row.reasons |= {field: reason for field in fields if getattr(row, field) is None}
