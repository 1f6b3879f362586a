"""Verdicts on studies too long to send over HTTP in a quick test."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.analysis.board.verdicts import VERDICT_FIELDS
from forecast_ledger.analysis.calibration.decomposition import calibration
from forecast_ledger.ledger.memo import Memo
from forecast_ledger.present.numbers import p_value
from forecast_ledger.present.sections import board as boards
from forecast_ledger.present.sections import calibration as calibrations
from forecast_ledger.present.sections import comparisons
from forecast_ledger.present.terminal import text
from forecast_ledger.records.asked.queries import CalibrationQuery
from tests.support.simulated.array_studies import ArrayStudy
from tests.support.simulated.vectors import A, B, Y

KINDS = [("live", "range_adaptive"), ("live", "asymptotic"), ("retrospective", "range_adaptive")]
EXACT = {"anytime": "range_adaptive"}


def field(count, seed=0, **errors):
    """Models that see the truth with errors of these sizes, and the outcomes."""
    random = np.random.default_rng(seed)
    truth = random.normal(0, 1.5, count)
    models = {name: expit(truth + random.normal(0, size, count)) for name, size in errors.items()}
    return models, (random.random(count) < expit(truth)).astype(int)


@pytest.mark.parametrize(("mode", "method"), KINDS)
def test_clear_differences_are_found_and_a_tie_is_not(mode, method):
    models, outcomes = field(3000, seed=1, a=0.3, b=0.3, c=1.1, d=9)
    study = ArrayStudy(np.arange(3000) // 10, models, {"anytime": method}, mode=mode)
    rows = study.resolve(outcomes).rows()
    found = {m: (r.rank_interval, r.possibly_best, r.beats_benchmark) for m, r in rows.items()}
    best = ((1, 2), True, True)
    assert found == {"a": best, "b": best, "c": ((3, 3), False, True), "d": ((4, 4), False, False)}
    assert all(r.skill_interval[0] < r.skill["brier"] < r.skill_interval[1] for r in rows.values())
    assert rows["d"].advantage_interval[1] < 0

    # On a fixed sample the five pairs that pass hand their shares on to the sixth.
    plan = {"anytime": method, "alpha": 0.05 / 6 if mode == "live" else 0.05}
    strict = ArrayStudy(np.arange(3000) // 10, models, plan, mode=mode).resolve(outcomes)
    for pair in pair_table(study.scope()).pairs:
        assert pair.interval == approx(strict.compare(pair.a, pair.b).interval)
        assert pair.better == (None if {pair.a, pair.b} == {"a", "b"} else pair.a)
        assert pair.p_value <= pair.adjusted_p_value <= 6.000001 * pair.p_value


@pytest.mark.parametrize(("mode", "method"), KINDS)
@pytest.mark.parametrize("matching", ["intersection", "benchmark_fill"])
def test_a_board_kept_up_through_resolutions_has_the_bits_of_a_fresh_one(mode, method, matching):
    random, (models, outcomes) = np.random.default_rng(2), field(2400, a=0.3, b=0.6, c=0.9)
    models["c"][random.random(2400) < 0.1] = np.nan
    plan = {"anytime": method, "matching": matching, "benchmark": {"kind": "base_rate"}}
    days, weights = np.sort(random.uniform(0, 300, 2400)), random.choice([0, 0.3, 1, 7], 2400)
    study = ArrayStudy(days, models, plan, weights=weights, mode=mode).resolve(outcomes[:2390])
    warm = {}
    for event, outcome in [(2395, 1), (2390, 0), (0, None), (1200, 1), (1200, 0), (7, None)]:
        scope = study.resolve([outcome], events=[event], day=302).scope()
        warm[leaderboard(scope).model_dump_json(exclude={"as_of"})] = scope
    assert len(warm) >= 3
    for remembered, scope in warm.items():
        study.ledger.memo = Memo()
        assert leaderboard(scope).model_dump_json(exclude={"as_of"}) == remembered


@pytest.mark.parametrize("horizon", [1, 3])
def test_the_curve_is_what_a_daily_reader_saw(horizon):
    models, outcomes = field(240, a=4, b=0.1)
    study = ArrayStudy(
        np.arange(240) // 6, models, {"max_overlap": horizon, **EXACT}, horizon=horizon
    )
    seen = []
    for day in range(40):
        study.resolve(
            outcomes[6 * day : 6 * day + 6],
            events=range(6 * day, 6 * day + 6),
            day=day + horizon - 0.5,
        )
        seen.append(study.compare(day=day + horizon).anytime)
    curve = seen[-1].curve
    assert [point.interval for point in curve] == [s.interval and approx(s.interval) for s in seen]
    assert seen[-1].first_separated_after == next((s.periods for s in seen if s.better), None)
    assert horizon > 1 or seen[-1].better == "b"


def test_known_values_with_two_periods_pending():
    models = {"a": np.tile(A, 11)[:122], "b": np.tile(B, 11)[:122]}
    study = ArrayStudy(np.arange(122), models, {"max_overlap": 3, **EXACT}, horizon=3)
    found = study.resolve(np.tile(Y, 10)).compare().anytime
    assert (found.periods, found.pending_periods, found.better) == (120, 2, "b")
    assert found.interval == approx((0.005898118, 0.241207142), abs=1e-8)
    assert (found.log_e_b_better, found.log_e_a_better) == approx((4.156472822, -0.905987117))


def test_the_guarded_sequence_is_the_default_and_does_not_wait_for_an_overdue_event():
    study = ArrayStudy(np.arange(132), {"a": np.tile(A, 11), "b": np.tile(B, 11)})
    early = study.resolve(Y).compare()
    assert (early.anytime.reason, early.periods_needed > 0) == ("insufficient_data", True)
    assert early.verdict == "Too early to tell b from a."
    found = study.resolve(np.tile(Y, 9), events=range(12, 120)).compare()
    assert found.interval == approx((0.068664181, 0.162692556), abs=1e-9)
    assert (found.anytime.approximate, found.anytime.log_e_b_better > np.log(40)) == (True, True)
    assert (found.better, found.proven) == ("b", True)
    found = study.resolve(Y[1:], events=range(121, 132)).compare()
    assert (found.anytime.periods, found.unsettled, found.better) == (132, 1, "b")
    assert leaderboard(study.scope()).verdicts.held_up_by == "e120"


def test_the_guarded_curve_is_what_a_daily_reader_saw():
    models, outcomes = field(900, a=4, b=0.1)
    study, seen = ArrayStudy(np.arange(900) // 20, models, horizon=1), []
    for day in range(45):
        events = range(20 * day, 20 * day + 20)
        seen.append(study.resolve(outcomes[events], events=events).compare().anytime)
    assert [p.interval for p in seen[-1].curve] == [s.interval and approx(s.interval) for s in seen]
    assert seen[-1].first_separated_after == next(s.periods for s in seen if s.better)


@pytest.mark.parametrize("method", ["asymptotic", "range_adaptive"])
def test_one_long_event_and_a_few_unresolved_ones_cost_no_verdict(method):
    models, outcomes = field(3650, a=1, b=0.1)
    horizons, sent = np.where(np.arange(3650) % 3000 == 600, 90, 1), np.arange(3650) % 200 > 0
    study = ArrayStudy(np.arange(3650) // 10, models, {"anytime": method}, horizon=horizons)
    found = study.resolve(outcomes[sent], events=np.flatnonzero(sent), day=366).compare()
    assert (found.better, found.anytime.overlap, found.unsettled) == ("b", 1, 18)


@pytest.mark.parametrize("method", ["asymptotic", "range_adaptive"])
def test_the_periods_said_to_be_needed_are_about_those_that_it_takes(method):
    models = {"a": np.tile(A, 20), "b": np.tile(B, 20)}
    study = ArrayStudy(np.arange(240), models, {"anytime": method}).resolve(Y)
    needed = study.compare().periods_needed
    took = (
        study.resolve(np.tile(Y, 19), events=range(12, 240)).compare().anytime.first_separated_after
    )
    assert 12 + needed == approx(took, rel=0.4)


def test_the_sequence_keeps_its_power_after_one_trial_event():
    models, outcomes = field(200_001, a=0.61, b=0.3)
    study = ArrayStudy((np.arange(200_001) + 999) // 1000, models, EXACT).resolve(outcomes)
    result = study.compare()
    assert result.mean_difference == approx(0.01, abs=0.001)
    assert result.anytime.better == "b"
    assert result.anytime.first_separated_after < 150


@pytest.mark.parametrize("matching", ["intersection", "benchmark_fill"])
def test_no_third_models_gaps_can_change_a_pairs_live_verdict(matching):
    models, outcomes = field(1500, a=0.9, b=0.2, c=0.5)
    b_loses = abs(models["b"] - outcomes) > abs(models["a"] - outcomes)
    seen = []
    for skipped in (np.zeros(1500, bool), ~b_loses, b_loses, np.arange(1500) > 3):
        gappy = models | {"c": np.where(skipped, np.nan, models["c"])}
        plan = {"matching": matching, "min_coverage": 0.2}
        study = ArrayStudy(np.arange(1500) // 5, gappy, plan).resolve(outcomes)
        result, row = study.compare(), study.rows()["b"]
        seen.append((result.mean_difference, (result.anytime, row.skill_interval, row.p_value)))
    assert all(verdict == seen[0][1] for _, verdict in seen)
    assert seen[0][1][0].better == "b"
    assert (seen[1][0] < 0) == (matching == "intersection")


def test_a_late_void_keeps_its_weight():
    models, outcomes = field(100, a=1, b=0.1)
    study = ArrayStudy(np.arange(100), models).resolve([*outcomes[:80].tolist(), *[None] * 20])
    result = study.compare()
    assert (result.periods, result.anytime.periods) == (80, 100)
    assert result.anytime.estimate == approx(0.8 * result.mean_difference)


def test_overlap_beyond_the_plans_gives_no_verdict():
    models, outcomes = field(60, a=1, b=0.1)
    study = ArrayStudy(np.arange(60), models, {"max_overlap": 2, **EXACT}, horizon=3).resolve(
        outcomes
    )
    assert study.compare().anytime.reason == "overlap_exceeded"
    assert {study.rows()["a"].reasons[name] for name in VERDICT_FIELDS} == {"overlap_exceeded"}


@pytest.mark.parametrize("mode", ["live", "retrospective"])
def test_in_a_large_field_each_model_meets_the_leader(mode):
    models, outcomes = field(600, best=0, **{f"m{n}": 0.1 + 8 * (n % 2) for n in range(110)})
    study = ArrayStudy(np.arange(600) // 3, models, mode=mode).resolve(outcomes)
    board, table = leaderboard(study.scope()), pair_table(study.scope())
    method = "union_bound" if mode == "live" else "holm"
    assert (board.verdicts.all_pairs, board.verdicts.set_method) == (False, method)
    assert {row.model for row in board.models if not row.possibly_best} == set(list(models)[2::2])
    assert board.models[0].rank_interval == (1, 56)
    assert (len(table.pairs), table.family, table.complete) == (110, 111 * 55, False)


def test_twins_share_a_result_and_an_infinite_loss_has_none():
    models, outcomes = field(600, a=0.2, c=1.5)
    models |= {"twin": models["a"], "d": models["c"], "rash": np.zeros(600)}
    plan = {"primary_score": "log", "benchmark": {"kind": "model", "model": "c"}}
    rows = ArrayStudy(np.arange(600), models, plan, mode="retrospective").resolve(outcomes).rows()
    assert rows["a"].set_p_value == rows["twin"].set_p_value == 1
    assert max(rows["c"].set_p_value, rows["d"].set_p_value) < 1e-6
    assert (rows["d"].p_value, rows["d"].beats_benchmark) == (1, False)
    assert rows["d"].reasons["skill_interval"] == "identical"
    assert {rows["rash"].reasons[name] for name in VERDICT_FIELDS} == {"infinite_loss"}


@pytest.mark.parametrize("mode", ["live", "retrospective"])
@pytest.mark.parametrize("others", [0, 1, 5])
def test_a_model_has_one_verdict_against_a_benchmark_that_is_ranked(mode, others):
    errors = {"a": 0.2, "market": 0.7, **{f"m{n}": 0.3 + n / 4 for n in range(others)}}
    models, outcomes = field(2000, **errors)
    models["a"][::17] = models["market"][::23] = np.nan
    plan = {"benchmark": {"kind": "model", "model": "market"}}
    study = ArrayStudy(np.arange(2000) // 10, models, plan, mode=mode).resolve(outcomes)
    rows, pairs = study.rows(), pair_table(study.scope()).pairs
    for pair in (pair for pair in pairs if "market" in (pair.a, pair.b)):
        row = rows[pair.a if pair.b == "market" else pair.b]
        assert row.adjusted_p_value == approx(pair.adjusted_p_value)
        assert np.ptp(row.advantage_interval) == approx(np.ptp(pair.interval))
        assert row.beats_benchmark == (pair.better == row.model)
    assert rows["a"].beats_benchmark
    assert others or rows["a"].adjusted_p_value == rows["a"].p_value


def test_a_model_with_no_interval_yet_could_be_the_best_like_those_that_have_one():
    models, outcomes = field(1500, a=0.2, b=0.3, late=0.3)
    models["late"][:1450] = np.nan
    study = ArrayStudy(np.arange(1500) // 10, models, {"min_coverage": 0}).resolve(outcomes)
    rows = study.rows()
    assert rows["late"].reasons["advantage_interval"] == "insufficient_data"
    assert [(row.rank_interval, row.possibly_best) for row in rows.values()] == [((1, 3), True)] * 3


def test_the_skill_interval_is_the_advantage_over_the_benchmarks_loss():
    models, outcomes = field(250, a=0.5, b=1)
    plan = {"benchmark": {"kind": "model", "model": "b"}}
    study = ArrayStudy(np.arange(250), models, plan, mode="retrospective")
    row, reference = study.resolve(outcomes).rows()["a"], ((models["b"] - outcomes) ** 2).mean()
    assert np.multiply(row.skill_interval, reference) == approx(row.advantage_interval)
    assert row.tested_skill == approx(row.skill["brier"])


def test_a_skill_interval_that_says_nothing_is_not_given():
    plan = {"benchmark": {"kind": "constant", "probability": 0.001}}
    study = ArrayStudy(np.arange(60), {"a": np.full(60, 0.0005)}, plan).resolve([0] * 60)
    row = study.rows()["a"]
    assert row.advantage_interval[0] < 0 < row.advantage_interval[1]
    assert (row.skill_interval, row.reasons["skill_interval"]) == (None, "insufficient_data")


def test_a_board_without_verdicts_says_so_and_one_model_is_the_best():
    study = ArrayStudy(np.arange(8), {"a": A[:8]}, mode="retrospective").resolve(Y[:8])
    board = leaderboard(study.scope(), verdicts=False)
    assert board.verdicts is None
    assert {board.models[0].reasons[name] for name in VERDICT_FIELDS} == {"not_requested"}
    row = study.rows()["a"]
    assert (row.rank_interval, row.possibly_best) == ((1, 1), True)
    assert row.reasons["beats_benchmark"] == "insufficient_data"


@pytest.mark.parametrize("weight", [5e-324, 1e-200, 1e12])
@pytest.mark.parametrize(("mode", "method"), KINDS)
def test_the_scale_of_the_weights_does_not_matter(mode, method, weight):
    models, outcomes = field(200, a=2, b=0.1)
    plain, scaled = (
        ArrayStudy(np.arange(200), models, {"anytime": method}, weights=w, mode=mode)
        .resolve(outcomes)
        .rows()["b"]
        for w in (1, weight)
    )
    assert scaled.skill_interval == approx(plain.skill_interval)


def test_a_registered_reference_weight_replaces_the_first_periods():
    models, outcomes = field(200, a=2, b=0.1)

    def interval(plan):
        study = ArrayStudy(np.arange(200) // 4, models, plan | EXACT).resolve(outcomes)
        return study.compare().anytime.interval

    assert interval({"reference_weight": 4}) == interval({}) != interval({"reference_weight": 300})


def test_a_long_board_has_the_sums_of_each_pair_alone():
    random, (models, outcomes) = np.random.default_rng(3), field(9000, a=0.3, b=0.6, c=0.9)
    models["a"][random.random(9000) < 0.1] = np.nan
    models["b"][:1000] = np.nan
    study = ArrayStudy(np.arange(9000) // 30, models).resolve(outcomes)
    for pair in pair_table(study.scope()).pairs:
        differences = (models[pair.a] - outcomes) ** 2 - (models[pair.b] - outcomes) ** 2
        alone = study.compare(pair.a, pair.b).anytime
        assert alone.estimate == approx(np.nanmean(differences))
        assert pair.p_value == approx(alone.p_value)


def test_a_voided_event_stops_raising_the_overlap():
    models, outcomes = field(1000, a=2, b=0.1)
    horizons = np.where(np.arange(1000) == 0, 36_500, 1)
    study = ArrayStudy(np.arange(1000) // 5, models, horizon=horizons)
    study.resolve([None], day=1.5).resolve(outcomes[1:], events=range(1, 1000))
    found = study.compare().anytime
    assert (found.overlap, found.better) == (1, "b")
    assert study.compare().unsettled == 1


def test_corp_cannot_tell_apart_forecasts_that_the_clip_makes_equal():
    stated, outcomes = np.repeat([0.01, 0.05, 0.95, 0.99], 5), np.zeros(20, int)
    outcomes[[0, 5, 6, 10, 11, 12, 15, 16, 17, 18]] = 1
    plan, query = {"primary_score": "log", "clip": 0.1}, CalibrationQuery(model="a")
    raw, clipped = (
        calibration(ArrayStudy(np.arange(20), {"a": p}, plan).resolve(outcomes).scope(), query).corp
        for p in (stated, stated.clip(0.1, 0.9))
    )
    assert raw.model_dump() == approx(clipped.model_dump())
    assert raw.dsc == approx(np.log(2) + 0.3 * np.log(0.3) + 0.7 * np.log(0.7))


def test_a_scored_origin_in_the_period_under_way_is_not_called_unscored():
    study = ArrayStudy([0.1], {"a": [0.7], "b": [0.4]}, horizon=0.1).resolve([1])
    board, why = leaderboard(study.scope()), "no period with an outcome is over yet"
    assert (board.origins["scored"], board.verdicts.periods) == (1, 0)
    assert f"No verdict for a or b: {why}." in text(boards.document(board))
    assert why in text(comparisons.pairs(pair_table(study.scope())))
    assert why in study.compare().verdict
    assert "nothing has been scored" not in text(comparisons.comparison(study.compare()))


def test_live_verdicts_are_printed_when_other_models_gaps_leave_nothing_scored():
    models, outcomes = field(1000, a=0.2, c=0.5, d=0.5)
    models["c"][::2] = models["d"][1::2] = np.nan
    study = ArrayStudy(np.arange(1000) // 5, models, {"min_coverage": 0.4}).resolve(outcomes)
    board = leaderboard(study.scope())
    assert board.origins["scored"] == 0
    assert "Shown to beat the benchmark: a, c and d." in text(boards.document(board))


@pytest.mark.parametrize(("a_day", "said"), [(1, False), (10, True)])
def test_calibration_in_words_says_when_its_p_value_errs_high(a_day, said):
    models, outcomes = field(600, a=2)
    scope = ArrayStudy(np.arange(600) // a_day, models).resolve(outcomes).scope()
    found = calibration(scope, CalibrationQuery(model="a"))
    printed = text(calibrations.document(found))
    assert f"slope has a p-value of {p_value(found.curves.test.p_value)}." in printed
    assert ("errs high" in printed) == said
