"""Fields and periods so large that they are summed in several parts."""

import tracemalloc

import numpy as np
import pytest
from pytest import approx

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings import breakdown
from forecast_ledger.ledger.memo import Memo
from forecast_ledger.records.asked.queries import LossesQuery
from tests.support.simulated.array_studies import ArrayStudy

FILL = {"matching": "benchmark_fill", "min_coverage": 0}


def sparse_field(models, events, share, plan=FILL, mode="live"):
    """Events are registered out of time order, and the last five have no outcome yet."""
    random = np.random.default_rng(0)
    stated = np.where(random.random((models, events)) < share, random.random(events), np.nan)
    stated = {f"m{n}": row ** random.uniform(0.5, 2) for n, row in enumerate(stated)}
    outcomes, days = random.integers(2, size=events), random.permutation(events) // 10
    study = ArrayStudy(days, stated, plan, mode=mode).resolve(outcomes[:-5], day=events)
    return study, stated, outcomes


def test_a_sparse_board_has_the_scores_and_verdicts_of_each_model_alone():
    study, stated, outcomes = sparse_field(300, 4000, 0.02)
    rows = study.resolve(outcomes[-5:], events=range(3995, 4000)).rows()
    losses = {model: (np.nan_to_num(own, nan=0.5) - outcomes) ** 2 for model, own in stated.items()}
    for model, own in losses.items():
        assert rows[model].scores["brier"] == approx(own.mean(), rel=1e-12)
        assert rows[model].filled == np.isnan(stated[model]).sum()
    for pair in pair_table(study.scope()).pairs[::60]:
        alone = study.compare(pair.a, pair.b).anytime
        assert alone.estimate == approx((losses[pair.a] - losses[pair.b]).mean())
        assert pair.mean_difference == approx(alone.estimate)
        assert pair.interval[0] <= alone.interval[0] < alone.interval[1] <= pair.interval[1]
        assert pair.p_value == approx(alone.p_value)
        assert rows[pair.b].p_value == approx(study.compare(pair.b, "@benchmark").p_value)


@pytest.mark.parametrize("mode", ["live", "retrospective"])
def test_a_sparse_board_kept_up_has_the_bits_of_a_fresh_one(mode):
    study, _, _ = sparse_field(150, 4000, 0.02, FILL | {"benchmark": {"kind": "base_rate"}}, mode)
    for event, outcome in [(3995, 1), (3999, 0), (7, None), (3995, 0)]:
        warm = leaderboard(study.resolve([outcome], events=[event]).scope())
    study.ledger.memo = Memo()
    assert leaderboard(study.scope()) == warm


def test_a_model_that_repeats_the_benchmark_where_it_forecasts_is_its_twin():
    random = np.random.default_rng(0)
    market, outcomes = random.random(2000), random.integers(2, size=2000)
    models = {"market": market, "echo": np.where(random.random(2000) < 0.05, market, np.nan)}
    plan = FILL | {"benchmark": {"kind": "model", "model": "market"}}
    for mode in ("live", "retrospective"):
        rows = ArrayStudy(np.arange(2000) // 20, models, plan, mode=mode).resolve(outcomes).rows()
        assert rows["echo"].scores == rows["market"].scores
        assert rows["echo"].reasons["skill_interval"] == "identical"


def test_a_sparse_board_takes_less_memory_than_a_number_for_each_model_and_event():
    study, _, _ = sparse_field(500, 20_000, 0.002)
    tracemalloc.start()
    try:
        study.rows()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 4 * 500 * 20_000


def test_a_page_of_losses_may_start_and_end_among_an_origins_models():
    study, stated, _ = sparse_field(40, 200, 0.2)
    selection = breakdown.losses(Panel(study.scope()), LossesQuery())
    for part in (slice(5, 25), slice(30, 55), slice(70, 300), slice(9, 9)):
        page = selection.columns(part)
        own = [stated[m][int(e[1:])] for m, e in zip(page["model"], page["event"], strict=True)]
        assert len(own) == part.stop - part.start
        assert page["probability"] == np.nan_to_num(own, nan=0.5).tolist()
        assert page["filled"] == np.isnan(own).tolist()


def test_a_crowded_period_counts_all_of_its_events():
    random = np.random.default_rng(0)
    (a, b), outcomes = random.random((2, 80_000)), random.integers(2, size=80_000)
    b[::7] = np.nan
    study = ArrayStudy(np.arange(80_000) // 70_000, {"a": a, "b": b}).resolve(outcomes)
    differences = (a - outcomes) ** 2 - (b - outcomes) ** 2
    assert study.compare().anytime.estimate == approx(np.nanmean(differences))
