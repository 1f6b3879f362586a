"""Short runs of the simulation, and that it tests just as a study does."""

import numpy as np
import pytest
from pytest import approx

from forecast_ledger.analysis.inference.sequence_history import past_guarded
from tests.analysis.inference import quantity_simulation, simulation, worlds
from tests.analysis.inference.worlds import PANEL, RARE, SHOCK
from tests.support.simulated.array_studies import ArrayStudy


@pytest.mark.parametrize("method", ["asymptotic", "range_adaptive"])
def test_a_run_of_the_simulation_has_the_verdicts_of_the_same_study(method):
    world = worlds.World("", worlds.unequal(1.5, 0.1), 10, (2,), 0.3)
    draw = world.draw(np.random.default_rng(0), 1, 200)
    cells, days = simulation.differences(world, draw), np.arange(2010) // 10
    models = {name: np.append(own, [0.5] * 10) for name, own in zip("ab", draw, strict=False)}
    study = ArrayStudy(days, models, {"anytime": method}, horizon=2)
    found = study.resolve(draw.outcomes.ravel().astype(int)).compare().anytime
    [seen] = simulation.looks(world, cells, method)
    assert found.first_separated_after == seen.argmax() + 1 > 1
    if method == "asymptotic":
        with np.errstate(all="ignore"):
            p_values = past_guarded(cells, simulation.design(world, method)).p_values()
        assert found.p_value == approx(p_values[0, -1])


@pytest.mark.slow
@pytest.mark.parametrize("world", [w for w in worlds.EQUAL if w.events <= 20], ids=lambda w: w.name)
def test_equal_models_seldom_get_a_verdict(world):
    _, guarded, *finals = simulation.false_alarms(world, 300, exact_runs=0, periods=365)
    assert guarded <= 0.05
    assert max(finals) <= 0.08  # 5%, and twice what chance adds to it in 300 runs.


@pytest.mark.parametrize("world", [PANEL, RARE], ids=lambda world: world.name)
def test_no_method_is_fooled_by_overlap_or_by_rare_events(world):
    assert max(simulation.false_alarms(world, 200, exact_runs=50, periods=365)) <= 0.07


def test_the_panel_does_fool_a_plain_t_test():
    draw = PANEL.draw(np.random.default_rng(0), 100, 250)
    gaps = ((draw.a - draw.outcomes) ** 2 - (draw.b - draw.outcomes) ** 2).reshape(100, -1)
    assert np.mean(abs(gaps.mean(axis=1)) > 1.96 * gaps.std(axis=1) / 50) > 0.35


def test_only_the_sequence_with_a_proof_withstands_a_hidden_shock():
    exact, guarded, *_ = simulation.false_alarms(SHOCK, 50, exact_runs=50, periods=365)
    assert exact <= 0.05 < guarded


def test_the_guarded_sequence_decides_rounds_of_questions_in_under_half_the_time():
    world, periods = worlds.UNEQUAL[-1]
    times = simulation.times_to_a_verdict(world, simulation.batches(world, 10, periods))
    exact, guarded = np.median(times, axis=1)
    assert 2 * guarded < exact < periods


@pytest.mark.slow
@pytest.mark.parametrize(
    "place", [0, 4, 6, 8, 12], ids=["counts", "heavy tails", "places", "squared", "log-normal"]
)
def test_false_alarms_on_quantities_are_rare(place):
    world = quantity_simulation.WORLDS[place]
    assert abs(world.table[0].mean()) < 1e-6 * world.table[0].std()
    exact, guarded, *finals = quantity_simulation.false_alarms(
        world, 300, exact_runs=50, periods=365, batches=quantity_simulation.batches
    )
    assert max(exact, guarded) <= 0.05
    assert 0 < max(finals) <= 0.08
