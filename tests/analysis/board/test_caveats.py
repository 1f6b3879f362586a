"""Each warning is given when its cause is there, and only then."""

import numpy as np
import pytest
from pytest import approx

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.asked.queries import View
from tests.analysis.inference.test_verdicts import field
from tests.support.simulated.array_studies import ArrayStudy

DAYS = np.arange(400) // 2


def warnings(study, **view):
    board = leaderboard(Scope.of(study.scope().snapshot, View(**view)))
    return {warning.code: warning.message for warning in board.warnings}


def test_an_ordinary_study_has_none():
    models, outcomes = field(400, a=0.2, b=1)
    plan, weights = {"benchmark": {"kind": "base_rate"}}, np.tile([1, 3], 200)
    study = ArrayStudy(DAYS, models, plan, weights=weights, mode="retrospective")
    assert warnings(study.resolve(outcomes)) == {}


def test_matching_that_drops_most_origins_and_the_what_ifs_that_mend_it():
    models, outcomes = field(400, **dict.fromkeys("abcdef", 0.3))
    for gap, own in enumerate(models.values()):
        own[gap::10] = np.nan
    study = ArrayStudy(DAYS, models).resolve(outcomes)
    assert "only 160 of 400" in warnings(study)["most_unmatched"]
    assert "most_unmatched" not in warnings(study, matching="benchmark_fill")

    strict = leaderboard(Scope.of(study.scope().snapshot, View(min_coverage=0.95)))
    assert (strict.exploratory, strict.what_if["min_coverage"].locked) == (True, 0.8)
    assert (strict.models, strict.origins["scored"], strict.origins["unmatched"]) == ([], 0, 400)
    assert "`min_coverage`" in strict.warnings[0].message


@pytest.mark.parametrize(("kept", "said"), [(0, "any closed origin"), (100, "300 of 400")])
def test_a_benchmark_model_that_is_mostly_absent(kept, said):
    models, outcomes = field(400, a=0.2, market=1)
    models["market"][kept:] = np.nan
    plan = {"benchmark": {"kind": "model", "model": "market"}}
    found = warnings(ArrayStudy(DAYS, models, plan).resolve(outcomes))
    assert said in found["benchmark_missing"]
    assert "most_unmatched" not in found


def test_a_few_events_that_hold_most_of_the_weight():
    models, outcomes = field(400, a=0.2)
    study = ArrayStudy(DAYS, models, weights=np.where(np.arange(400) < 3, 1000, 1))
    assert "the heaviest 2 hold" in warnings(study.resolve(outcomes))["concentrated_weights"]


def test_skill_that_comes_from_a_base_rates_warm_up_goes_with_a_prior():
    outcomes = (np.arange(400) % 100 == 99).astype(int)

    def study(**prior):
        plan = {"benchmark": {"kind": "base_rate", **prior}}
        models = {"constant": np.full(400, 0.01)}
        return ArrayStudy(np.arange(400) // 20, models, plan, mode="retrospective").resolve(
            outcomes
        )

    assert study().rows()["constant"].skill["brier"] > 0.5
    assert "`prior`" in warnings(study())["benchmark_warming_up"]
    assert study(prior=0.01).rows()["constant"].skill["brier"] == approx(0, abs=0.02)
    assert warnings(study(prior=0.01)) == {}


def test_a_pool_is_ranked_if_its_members_are():
    models, outcomes = field(400, a=0.3, b=0.3, c=0.3)
    for gap, own in enumerate(models.values()):
        own[gap::10] = np.nan
    plan = {"combinations": [{"id": "pool", "kind": "linear", "members": list(models)}]}
    row = ArrayStudy(DAYS, models, plan).resolve(outcomes).rows()["pool"]
    assert (row.coverage, row.filled) == (0.7, 0)

    # A plan of the last release has none of the fields that came later, and keeps its ranks.
    stored = ArrayStudy(DAYS, models, plan).resolve(outcomes)
    stored.ledger.plans.locked[0].model_fields_set.remove("unsettled")
    assert set(stored.rows()) == set(models)
