"""A short run of the simulation, on the two shapes of study that mislead the usual tests most."""

import pytest

from tests.analysis.inference import simulation
from tests.analysis.inference.simulation import PANEL, STAGGERED, rate


@pytest.mark.parametrize("world", [PANEL, STAGGERED], ids=str)
def test_the_fixed_test_errs_as_often_as_it_says(world):
    assert 0.03 <= rate(simulation.fixed_alarm, world, 600) <= 0.07


@pytest.mark.parametrize("world", [PANEL, STAGGERED], ids=str)
def test_the_live_verdict_is_seldom_ever_wrong_in_a_thousand_looks(world):
    assert rate(simulation.live_alarm, world, 80) <= 0.05


def test_the_panel_does_fool_a_plain_t_test():
    assert rate(simulation.naive_alarm, PANEL, 100) > 0.35
