"""Benchmarks, pools, transforms, verdicts and calibration of quantities, in memory."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.calibration.decomposition import calibration
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.records.asked.queries import CalibrationQuery
from forecast_ledger.scoring.rules.crps import Crps
from tests.support.quantities import LEVELS, terms
from tests.support.simulated.array_studies import ArrayStudy

NAN, NORMAL = np.nan, stats.norm.ppf(LEVELS)


def study(kind, models, plan=None, *, days=None, horizon=0.5, **fields):
    """By default an event closes each day, and is due before the next does."""
    days = np.arange(len(next(iter(models.values())))) if days is None else days
    return ArrayStudy(days, models, horizon=horizon, **terms(kind, plan, **fields))


def past(kind, models, outcomes, plan=None, **fields):
    return study(kind, models, plan, mode="retrospective", **fields).resolve(outcomes)


def forecasts(made, name="@benchmark"):
    track, found = Panel(made.scope()).forecasters.track(name), {}
    for some, block in track.blocks():
        found |= dict(zip(track.events[some].tolist(), block.tolist(), strict=True))
    return found


def benchmark(kind, outcomes, plan, *, score=None, **fields):
    models = {"m": np.zeros((len(outcomes), 1 if kind == "point" else len(LEVELS)))}
    plan = {"benchmark": plan, **({"primary_score": score} if score else {})}
    return forecasts(past(kind, models, outcomes, plan, **fields))


def test_a_base_rate_is_the_earlier_outcomes_in_the_form_of_the_kind():
    outcomes, rate = [9, 1, 2, 5], {"kind": "base_rate"}
    assert benchmark("sample", outcomes, rate) == {2: [1, 9], 3: [1, 2, 9]}
    assert benchmark("sample", outcomes, rate | {"window": 2}) == {2: [1, 9], 3: [1, 2]}
    assert benchmark("quantile", outcomes, rate)[3] == approx(np.quantile([9, 1, 2], LEVELS))
    assert benchmark("point", outcomes, rate) == {1: [9], 2: [5], 3: [4]}
    assert benchmark("point", outcomes, rate, score="absolute_error")[3] == [2]


def test_persistence_is_spread_by_changes_over_the_same_span_in_the_same_place():
    outcomes, plan = [10, 11, 14, 20, 30, 50], {"kind": "persistence"}
    assert benchmark("sample", outcomes, plan)[3] == [11, 13, 15, 17]
    assert benchmark("sample", outcomes, plan, horizon=1.5) == {4: [10, 18], 5: [11, 16, 24, 29]}
    assert benchmark("sample", outcomes, plan, days=[0, 31, 59, 90, 120, 151])[3] == [
        11,
        13,
        15,
        17,
    ]
    tags = [{"place": place} for place in "ababab"]
    by_place = benchmark("point", outcomes, plan | {"by": "place"}, tags=tags)
    assert by_place == {2: [10], 3: [11], 4: [14], 5: [20]}


def test_a_benchmark_knows_only_what_was_recorded_by_each_origin():
    made = study(
        "sample", {"m": np.zeros((7, 2))}, {"benchmark": {"kind": "base_rate", "window": 3}}
    )
    made.resolve([1, 2], day=1.5).resolve([4], events=[3], day=3.6).resolve(
        [3], events=[2], day=4.6
    )
    made.resolve([20], events=[1], day=4.7).resolve([None], events=[3], day=5.7)
    made.resolve([7], events=[6])
    assert forecasts(made) == {2: [1, 2], 3: [1, 2], 4: [1, 2, 4], 5: [3, 4, 20], 6: [1, 3, 20]}


def pools(*kinds, members="abc"):
    return {
        "combinations": [{"id": kind, "kind": kind, "members": list(members)} for kind in kinds]
    }


def test_pools_are_by_level_and_for_samples_a_mixture():
    row = np.arange(5.0)
    models = {"a": [row, row], "b": [row + 1, row * NAN], "c": [row * 2 + 5, row]}
    made = past("quantile", models, [0, 0], pools("median", "linear"))
    assert forecasts(made, "median") == {0: [1, 2, 3, 4, 5]}
    assert forecasts(made, "linear")[0] == approx(row * 4 / 3 + 2)
    models = {"a": [[3, 1], [1, 3]], "b": [[2, 4, NAN, NAN], [8, 6, 4, 2]]}
    made = past("sample", models, [0, 0], pools("linear", members="ab"))
    assert forecasts(made, "linear") == {0: [1, 2, 3, 4], 1: [1, 1, 2, 3, 3, 4, 6, 8]}


@pytest.mark.parametrize(
    ("plan", "errors", "clipped"),
    [
        ({}, [12, 5, 18], 0),
        ({"transform": "sqrt"}, [3, 1, 4], 2),
        ({"transform": "log1p"}, np.log([10, 2, 17]), 2),
        ({"range": [-5, 10]}, [12, 5, 12], 1),
    ],
)
def test_forecasts_and_outcomes_are_scored_on_the_scale_of_the_plan(plan, errors, clipped):
    row = past("point", {"m": [[-3], [4], [16]]}, [9, 9, -2], plan).rows()["m"]
    assert (row.scores["absolute_error"], row.clipped) == (approx(np.mean(errors)), clipped)


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([3, 9]), st.sampled_from(["none", "all"]))
def test_ranges_are_exact_whatever_numbers_of_samples_the_field_sends(seed, most, filling):
    random, names, count = np.random.default_rng(seed), "abcdef", 6
    draws = random.normal(20, 5, (len(names), count, most))
    draws[np.arange(most) >= random.choice([0, *range(2, most + 1)], (*draws.shape[:2], 1))] = NAN
    outcomes = random.normal(20, 5, count)
    made = past("sample", dict(zip(names, draws, strict=True)), outcomes)
    issued = IssuedOrigins(Panel(made.scope()), "crps")
    pairs = [(a, b) for a in names for b in names if a < b]
    cells, fills = issued.differences(pairs, filling), forecasts(made) if filling == "all" else {}
    stated = {name: fills | forecasts(made, name) for name in names}
    for place, pair in enumerate(pairs):
        for event, y in enumerate(outcomes):
            both, expected = [stated[name].get(event) for name in pair], [0, 0, 0]
            if None not in both:
                ys = np.array([y, *both[0], *both[1]])
                gaps = np.subtract(*(Crps().loss(np.tile(own, (len(ys), 1)), ys) for own in both))
                expected = [gaps[0], gaps.min(), gaps.max()]
            found = [table[place, event] / issued.scale for table in cells[:3]]
            assert found == approx(expected, abs=1e-9)


def contest(kind, plan=None, *, size=1, settled=300, **fields):
    """`a` sees most of what is coming, and `b` little of it."""
    random = np.random.default_rng(1)
    signal, luck, noise = random.normal(size=(3, 300))
    spread = NORMAL[2:3] if kind == "point" else NORMAL
    models = {
        "a": (signal[:, None] + spread) * size,
        "b": ((signal + 2 * noise)[:, None] + spread) * size,
    }
    return study(kind, models, plan, **fields).resolve(((signal + luck) * size)[:settled], day=302)


@pytest.mark.parametrize("size", [1e-15, 1, 1e15])
@pytest.mark.parametrize("anytime", ["asymptotic", "range_adaptive"])
@pytest.mark.parametrize("kind", ["quantile", "sample"])
def test_a_verdict_does_not_depend_on_the_unit(kind, anytime, size):
    made = contest(kind, {"anytime": anytime}, size=size, settled=298)
    found = made.compare()
    assert (found.better, found.proven, found.unsettled) == ("a", True, 2)
    assert found.p_value == approx(
        contest(kind, {"anytime": anytime}, settled=298).compare().p_value, rel=1e-6, abs=0
    )
    assert [row.rank for row in made.rows().values()] == [1, 2]


@pytest.mark.parametrize("size", [1e-15, 1, 1e15])
@pytest.mark.parametrize("mode", ["live", "retrospective"])
def test_a_low_forecast_does_not_win_by_squared_error_for_want_of_a_large_outcome(mode, size):
    """The two are equally far from the mean, but the largest outcomes have not come yet."""
    law, models = stats.lognorm(2, scale=size), {"a": 0.6, "b": 1.4}
    outcomes = np.random.default_rng(1).permutation(law.ppf(np.arange(1, 60) / 62))
    models = {name: np.full((59, 1), factor * law.mean()) for name, factor in models.items()}

    def better(outcomes):
        return study("point", models, mode=mode).resolve(outcomes).compare().better

    assert better(outcomes) is None
    assert better(np.random.default_rng(1).normal(outcomes.mean(), outcomes.std(), 59)) == "a"


@pytest.mark.parametrize("mode", ["live", "retrospective"])
def test_one_unsettled_squared_error_withholds_a_claim_unless_it_is_bounded_or_ignored(mode):
    assert contest("point", mode=mode).compare().better == "a"
    held = contest("point", settled=299, mode=mode).compare()
    assert (held.better, held.interval, held.untested) == (None, None, "unbounded_loss")
    assert (held.withheld.code, held.withheld.count) == ("unsettled_origins", 1)
    for plan in ({"unsettled": "ignored"}, {"range": [-8, 8]}, {"primary_score": "absolute_error"}):
        assert contest("point", plan, settled=299, mode=mode).compare().better == "a"


@pytest.mark.parametrize(
    ("kind", "plan"),
    [("point", {}), ("quantile", {"lead_times": ["P1D"]})],
    ids=["squared", "sealed"],
)
def test_the_range_adaptive_sequence_gives_nothing_where_it_has_no_proof(kind, plan):
    def found(**more):
        spread = NORMAL[2:3] if kind == "point" else NORMAL
        models = {"a": np.tile(spread, (400, 1)), "b": np.tile(spread + 3, (400, 1))}
        made = study(
            kind, models, {"anytime": "range_adaptive", **plan, **more}, days=np.arange(400) + 2
        )
        return made.resolve(np.random.default_rng(1).normal(size=399)).compare()

    assert (found().better, found().untested) == (None, "unbounded_loss")
    assert found(range=[-6, 6]).better == "a"


@pytest.mark.parametrize("size", [1e-300, 1e-80, 1e99])
@pytest.mark.parametrize("kind", ["quantile", "point"])
@pytest.mark.parametrize("mode", ["live", "retrospective"])
def test_the_largest_and_smallest_values_leave_no_number_undefined(kind, mode, size):
    made = contest(kind, size=size, mode=mode)
    query = CalibrationQuery(model="a")
    for result in (leaderboard(made.scope()), made.compare(), calibration(made.scope(), query)):
        assert "NaN" not in result.model_dump_json()


def calibrated(made, **query):
    return calibration(made.scope(), CalibrationQuery(model="m", **query))


@settings(max_examples=20)
@given(st.integers(0, 999), st.integers(3, 60), st.sampled_from([1e-6, 1, 1e9]))
def test_the_regression_agrees_with_statsmodels(seed, count, size):
    random = np.random.default_rng(seed)
    stated, weights = random.normal(5, 1, count), random.uniform(0.1, 3, count)
    outcomes = random.normal(1 + stated / 2)
    made = past("point", {"m": stated[:, None] * size}, outcomes * size, weights=weights)
    found = calibrated(made).mincer_zarnowitz
    expected = sm.WLS(outcomes, sm.add_constant(stated), weights).fit().params
    assert [found.intercept / size, found.slope] == approx(expected)
    assert (found.p_value is None) == (count < 32)


def test_the_regression_finds_a_wrong_slope_and_seldom_a_right_one():
    def fit(seed, slope):
        stated, luck = np.random.default_rng(seed).normal(size=(2, 300))
        overlapping = np.convolve(luck, np.ones(3), "same")
        made = past(
            "point", {"m": stated[:, None] * 3}, slope * stated * 3 + overlapping, horizon=2.5
        )
        return calibrated(made).mincer_zarnowitz

    right = [fit(seed, 1) for seed in range(60)]
    assert 1 <= sum(each.p_value < 0.1 for each in right) <= 12
    assert sum(each.slope_interval[0] < 1 < each.slope_interval[1] for each in right) >= 52
    assert fit(0, 0.7).p_value < 0.001
    assert (
        calibrated(past("point", {"m": [[1], [1]]}, [1, 2])).mincer_zarnowitz.reason
        == "collinear_covariates"
    )


def test_coverage_includes_the_ends_and_its_intervals_allow_for_shared_luck():
    assert calibrated(past("quantile", {"m": [range(5)] * 2}, [1, 3])).intervals[0].inside == 1
    luck, days = np.random.default_rng(1).normal(size=2000), np.arange(2000) // 20
    widths = []
    for outcomes in (luck, luck[days]):
        made = past("quantile", {"m": np.tile(NORMAL, (2000, 1))}, outcomes, days=days)
        lower, upper = calibrated(made).intervals[0].interval
        assert lower < 0.5 < upper
        widths.append(upper - lower)
    assert widths[1] > 2.5 * widths[0]


def test_ranks_are_flat_for_a_calibrated_model_even_with_ties_and_mixed_sizes():
    random = np.random.default_rng(1)
    draws = random.poisson(0.5, (4000, 10)).astype(float)
    draws[::2, 5:] = NAN

    def shares(outcomes, seed=0):
        made = past("sample", {"m": draws[:, 1:]}, outcomes, {"seed": seed})
        return [each.share for each in calibrated(made, bins=4).rank_histogram]

    assert shares(draws[:, 0]) == approx([0.25] * 4, abs=0.02)
    assert shares(draws[:, 0]) == shares(draws[:, 0]) != shares(draws[:, 0], seed=1)
    assert shares(draws[:, 0] + 99) == [0, 0, 0, 1]
    few = calibrated(past("sample", {"m": [[1, 2, 4, 9]] * 3}, [0, 3, 3.5]))
    assert [each.count for each in few.rank_histogram] == [1, 0, 2, 0, 0]


def warnings(made):
    return [warning.code for warning in leaderboard(made.scope()).warnings]


def test_the_board_says_when_large_places_hold_most_of_the_loss():
    sizes = np.tile([1e4, *[100] * 24], 8)
    outcomes = sizes * np.random.default_rng(1).lognormal(0, 0.2, len(sizes))
    models = {"m": sizes[:, None] * np.exp(0.2 * NORMAL)}
    assert warnings(past("quantile", models, outcomes)) == ["concentrated_losses"]
    assert warnings(past("quantile", models, outcomes, {"transform": "log1p"})) == []


@pytest.mark.parametrize("learner", ["base_rate", "persistence"])
def test_the_board_says_when_outcomes_came_too_late_for_the_benchmark(learner):
    models, plan = {"m": np.tile(NORMAL, (20, 1))}, {"benchmark": {"kind": learner}}
    late = study("quantile", models, plan).resolve(np.arange(20.0))
    assert warnings(late) == ["nothing_matched", "benchmark_missing"]
    assert warnings(past("quantile", models, np.arange(20.0), plan)) == []


def test_a_pairwise_board_may_have_neither_a_ranked_model_nor_a_benchmark():
    plan = {"matching": "pairwise", "benchmark": {"kind": "none"}, "min_coverage": 0.9}
    board = leaderboard(
        past("point", {"a": [[1], [NAN]], "b": [[NAN], [1]]}, [1.0, 2.0], plan).scope()
    )
    assert (board.models, board.origins["scored"]) == ([], 0)


def test_two_far_samples_lead_only_by_the_fair_crps_and_the_board_says_so():
    draws = np.random.default_rng(1).normal(size=(50, 21))
    models = {"honest": draws[:, 1:], "sly": np.tile([-1e9, 1e9], (50, 1))}
    assert past("sample", models, draws[:, 0]).rows()["honest"].rank == 1
    fair = past("sample", models, draws[:, 0], {"primary_score": "fair_crps"})
    assert (fair.rows()["sly"].rank, warnings(fair)) == (1, ["fair_crps_lead"])


@pytest.mark.parametrize("mode", ["live", "retrospective"])
@pytest.mark.parametrize("reach", [3, 1e9])
def test_picked_samples_buy_no_claim_under_the_fair_crps(mode, reach):
    draws = np.random.default_rng(1).normal(size=(400, 21))
    models = {"honest": draws[:, 1:], "sly": np.tile([-reach, reach], (400, 1))}
    made = study("sample", models, {"primary_score": "fair_crps"}, mode=mode)
    verdicts = leaderboard(made.resolve(draws[:, 0]).scope()).verdicts
    assert verdicts.better is None
    assert (verdicts.withheld.code, verdicts.withheld.model) == ("picked_samples", "sly")
    honest = made.rows()["honest"]
    assert (honest.possibly_best, honest.beats_benchmark) == (True, True)
    pair = made.compare("sly", "honest")
    assert (pair.better, pair.withheld.code) == (None, "picked_samples")
    assert "the plain CRPS does not bear that out" in str(pair)
    assert "forecast-ledger origins" not in str(pair)


@settings(max_examples=12)
@given(
    st.integers(0, 999),
    st.sampled_from(["quantile", "sample", "point"]),
    st.sampled_from(["live", "retrospective"]),
)
def test_a_board_read_after_every_resolution_ends_as_one_read_once(seed, kind, mode):
    """With gaps, mixed horizons, late outcomes, voids and corrections."""
    random, count = np.random.default_rng(seed), 60
    width, truth = 1 if kind == "point" else len(LEVELS), random.lognormal(2, 2, count)
    models = {
        name: np.sort(truth[:, None] * random.lognormal(0, 1, (count, width))) for name in "abc"
    }
    models["c"][random.random(count) < 0.15] = NAN
    plan = pools("linear") | {
        "benchmark": {"kind": str(random.choice(["base_rate", "persistence"]))},
        "matching": str(random.choice(["intersection", "benchmark_fill", "pairwise"])),
        "transform": str(random.choice(["none", "log1p"])),
    }
    horizons = random.choice([0.5, 1.5, 4.5], count)
    watched, fresh = (study(kind, models, plan, horizon=horizons, mode=mode) for _ in "12")
    for day in range(10, count + 11, 10):
        events = np.union1d(
            np.arange(day - 10, min(day, count)), random.integers(min(day - 9, count), size=2)
        )
        outcomes = [
            None if random.random() < 0.1 else y for y in truth[events] * random.lognormal()
        ]
        for made in (watched, fresh):
            made.resolve(outcomes, events=events, day=day)
        board = leaderboard(watched.scope())
    assert board.origins["scored"] > 10
    assert board.model_dump() == leaderboard(fresh.scope()).model_dump()


@pytest.mark.parametrize("benchmark", ["a", "baseline"])
def test_skipping_buys_no_claim_where_the_benchmark_has_a_gap_too(benchmark):
    random, hard = np.random.default_rng(0), np.arange(600) % 6 == 4
    truth = random.normal(size=600)
    outcomes = truth + random.normal(size=600) / 4
    plan = {"benchmark": {"kind": "model", "model": benchmark}, "primary_score": "absolute_error"}

    def compared(gaps):
        rival = np.where(hard, truth, truth + random.choice([-1, 1], 600))
        models = {benchmark: np.where(gaps, NAN, 0), "a": np.where(gaps, NAN, truth), "b": rival}
        return past("point", {m: v[:, None] for m, v in models.items()}, outcomes, plan).compare()

    skipping = compared(hard)
    assert (skipping.better, skipping.withheld.count) == (None, hard.sum())
    assert compared(np.zeros(600, bool)).better == "a"
