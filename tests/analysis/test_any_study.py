"""What holds of every result, in random studies full of gaps, voids, ties and infinite losses."""

import json
from collections import Counter
from functools import partial
from itertools import combinations
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.analysis.board.verdicts import VERDICT_FIELDS
from forecast_ledger.analysis.calibration.decomposition import calibration
from forecast_ledger.analysis.comparison.pair import comparison
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.memo import Memo
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked.queries import CalibrationQuery, ComparisonQuery, View
from forecast_ledger.records.times import to_micros
from tests.analysis.inference import sequence_reference as reference
from tests.support.simulated.random_studies import HOURS, RandomStudy, hour

seeds = st.integers(0, 10**9)
a_third = settings(max_examples=settings().max_examples // 3)


def scope_at(study, hours):
    whole = Snapshot(study.ledger, study.ledger.head.size - 1, study.ledger.head.clock)
    return Scope.of(whole.earlier(to_micros(hour(hours))), View())


def as_json(reply):
    text = reply.model_dump_json()
    assert '"NaN"' not in text
    return json.loads(text)


@a_third
@given(seeds)
def test_what_is_remembered_never_changes_a_bit(seed):
    study, moments = RandomStudy(Random(seed)), [9.5, 10.5, 17.5, 18.5, 12.5, HOURS - 1, HOURS + 9]
    warm = [leaderboard(scope_at(study, at)).model_dump_json() for at in moments]
    for at, remembered in zip(moments, warm, strict=True):
        study.ledger.memo = Memo()
        assert leaderboard(scope_at(study, at)).model_dump_json() == remembered


@a_third
@given(seeds)
def test_every_null_verdict_has_a_reason(seed):
    scope = scope_at(RandomStudy(Random(seed)), seed % (HOURS + 9) + 0.5)
    for row in as_json(leaderboard(scope))["models"]:
        assert all((row[field] is None) == (field in row["reasons"]) for field in VERDICT_FIELDS)
        assert row["p_value"] != 0
    for row in as_json(pair_table(scope))["pairs"]:
        assert (row["interval"] is None) == (row["reason"] is not None)


@a_third
@given(seeds, st.sampled_from(["ewc", "hln", "bartlett"]), st.sampled_from(["board", "pair"]))
def test_a_comparison_has_a_result_or_a_reason_and_mirrors_its_reverse(seed, variance, sample):
    scope = scope_at(RandomStudy(Random(seed)), HOURS - 1.5)
    for a, b in combinations([*scope.snapshot.models[:2], "@benchmark"], 2):
        one, other = (
            as_json(comparison(scope, ComparisonQuery(a=x, b=y, variance=variance, scope=sample)))
            for x, y in [(a, b), (b, a)]
        )
        assert (one["mean_difference"] is None) == (one["reason"] is not None)
        assert sum(point["periods"] for point in one["by_period"]) == one["periods"]
        for kind in ("diebold_mariano", "anytime"):
            interval = one[kind]["interval"]
            assert (interval is None) == (one[kind]["reason"] is not None)
            assert other[kind]["interval"] == (interval and approx([-interval[1], -interval[0]]))
            assert other[kind]["p_value"] == approx(one[kind]["p_value"])


class LooseStudy(RandomStudy):
    """Its level is so loose that a few periods give an interval."""

    def _plan(self):
        method = self.random.choice(["asymptotic", "range_adaptive"])
        return super()._plan() | {"anytime": method, "alpha": 0.5, "tightest_at": 3}


def test_both_sequences_are_the_ones_that_plain_loops_give(monkeypatch):
    reference.show_every_interval(monkeypatch)
    checked = Counter()
    for seed in range(80):
        study, at = LooseStudy(Random(seed)), HOURS - seed % 12 - 0.5
        scope = scope_at(study, at)
        for model in scope.snapshot.models[:2]:
            periods, overlap = reference.pair_periods(study, hour(at), model, "@benchmark")
            found = comparison(scope, ComparisonQuery(a=model, b="@benchmark")).anytime
            assert (found.periods, found.pending_periods) == reference.period_counts(periods)
            if found.reason not in (None, "insufficient_data"):
                continue
            if found.method == "asymptotic":
                bound = partial(reference.guarded_bound, alpha=0.5, tightest_at=3)
            else:
                unit = sum(origin.weight for origin in next(filter(None, periods)))
                bound = partial(
                    reference.range_adaptive_bound, unit=unit, overlap=overlap, alpha=0.5
                )
            weight = sum(origin.weight for own in periods for origin in own if origin.counted)
            wanted = reference.bounds(bound, periods)
            assert found.interval == (wanted and approx([end / weight for end in wanted], abs=1e-6))
            checked[found.method] += bool(wanted)
    assert min(checked["asymptotic"], checked["range_adaptive"]) > 5


@a_third
@given(seeds)
def test_what_stands_side_by_side_agrees(seed):
    scope = scope_at(LooseStudy(Random(seed)), HOURS + 9)
    board, pairs = leaderboard(scope), pair_table(scope).pairs
    for row in board.models:
        if ends := row.advantage_interval:
            assert row.beats_benchmark == (ends[0] > 0)
            assert (row.adjusted_p_value < 0.5) == (not ends[0] <= 0 <= ends[1])
        if ends := row.skill_interval:
            assert ends[0] - 1e-12 <= row.tested_skill <= ends[1] + 1e-12
        if row.rank_interval:
            rivals = [
                pair.better for pair in pairs if pair.better and row.model in (pair.a, pair.b)
            ]
            assert row.rank_interval[0] == 1 + len(rivals) - rivals.count(row.model)
            assert row.possibly_best == (row.rank_interval[0] == 1)
    for pair in pairs:
        if ends := pair.interval:
            assert ends[0] - 1e-12 <= pair.mean_difference <= ends[1] + 1e-12
            assert pair.better == (pair.a if ends[1] < 0 else pair.b if ends[0] > 0 else None)


@settings(max_examples=settings().max_examples // 8)
@given(seeds, st.sampled_from(["equal_width", "quantile", "exact"]))
def test_both_decompositions_add_up_to_the_score_on_the_board(seed, binning):
    study = RandomStudy(Random(seed))
    scope = scope_at(study, HOURS + 9)
    for row in leaderboard(scope).models[:1]:
        query = CalibrationQuery(
            model=row.model, score="brier", scope="board", binning=binning, bins=3
        )
        result = calibration(scope, query)
        assert as_json(result)["mean_score"] == approx(row.scores["brier"])
        if result.mean_score is None:
            assert result.reasons["corp"] == "no_data"
            continue
        corp, parts = result.corp, result.murphy
        assert corp.mcb - corp.dsc + corp.unc == approx(result.mean_score, abs=1e-12)
        binned = parts.reliability - parts.resolution + parts.uncertainty
        within = parts.within_bin_variance - parts.within_bin_covariance
        assert binned + within == approx(result.mean_score, abs=1e-12)
