"""Ten seasons of baseball, on which our sequence is measured against the published one."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.analysis.inference.empirical_bernstein import EmpiricalBernstein
from tests.support.requirements import data_set
from tests.support.simulated.array_studies import ArrayStudy
from tests.support.simulated.vectors import DIFFERENCES


@pytest.fixture(scope="module")
def games():
    return pd.read_csv(data_set("mlb-2010-2019") / "mlb_2010_2019.csv")


def advantage(games, model, rival):
    return ((games[rival] - games["y"]) ** 2 - (games[model] - games["y"]) ** 2).to_numpy()


def test_the_yardstick_is_that_of_confseq_and_comparecast():
    yardstick = EmpiricalBernstein(np.tile(DIFFERENCES, 50), tuned_at=10)
    assert list(map(yardstick.boundary, [1, 10, 100])) == approx(
        [10.08627526, 17.19456811, 42.321699554]
    )
    assert yardstick.log_mixture(20, 10) == approx(4.7657064611)
    assert yardstick.interval(12) == approx((-0.723022938, 0.958022938), abs=1e-8)
    assert yardstick.interval(600) == approx((0.088179469, 0.146820531), abs=1e-8)


def test_the_yardstick_gives_its_authors_intervals(games):
    published = json.loads((data_set("mlb-2010-2019") / "expected.json").read_text())["published"]
    bounds = [row for row in published if row["figure"].endswith(("lcb", "ucb"))]
    assert len(bounds) == 20
    for row in bounds:
        model, _, rival, end = row["figure"].split()
        interval = EmpiricalBernstein(advantage(games, model, rival), 100).interval(len(games))
        assert interval[end == "ucb"] == approx(row["published"], abs=5e-6)


def test_our_sequence_needs_at_most_half_as_many_games(games):
    models = {name: games[name] for name in ("fivethirtyeight", "vegas")}
    study = ArrayStudy(
        np.arange(len(games)), models, {"max_overlap": 1, "anytime": "range_adaptive"}
    ).resolve(games["y"])
    ours = study.compare(*models).anytime
    differences = advantage(games, "vegas", "fivethirtyeight")
    theirs = [EmpiricalBernstein(differences, at).first_separated_after() for at in (10, 100)]
    assert (ours.first_separated_after, *theirs) == (4857, 10263, 9891)
    assert ours.better == "vegas"
    assert 2 * ours.first_separated_after <= min(theirs)
