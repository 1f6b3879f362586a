"""Skill over time and the costliest forecasts agree with the board and with its losses."""

import math
from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.skill_over_time import skill_over_time
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings import breakdown
from forecast_ledger.analysis.listings.costliest import OwnForecasts
from forecast_ledger.records.asked.queries import LossesQuery
from tests.analysis.test_any_study import scope_at
from tests.support.simulated.array_studies import ArrayStudy
from tests.support.simulated.random_studies import HOURS, RandomStudy


def test_skill_over_time_is_cumulative():
    study = ArrayStudy([0, 1, 2], {"a": [1, 0.5, 0]}).resolve([1, 1, 1])
    progress = skill_over_time(study.scope(), ["a"])
    assert [start.day for start in progress.starts] == [1, 2, 3]
    assert progress.skill["a"] == approx([1, 1 - 0.25 / 0.5, 1 - 1.25 / 0.75])


def no_texts(table, columns, rows):
    return {name: [""] * len(rows) for name in columns}


def losses(scope, model):
    columns = breakdown.losses(Panel(scope), LossesQuery(model=model)).columns(slice(0, 10_000))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def given_to_outcome(row):
    if "probabilities" in row:
        return row["probabilities"][row["outcome"]]
    return row["probability"] if row["outcome"] else 1 - row["probability"]


@settings(max_examples=40)
@given(st.integers(0, 10**9))
def test_they_agree_with_the_board_in_any_study(seed):
    scope = scope_at(RandomStudy(Random(seed)), HOURS + 9)
    score, benchmark = scope.plan.primary_score, losses(scope, "@benchmark")
    for row in leaderboard(scope).models:
        skills = skill_over_time(scope, [row.model]).skill[row.model]
        if row.skill[score] is None:
            assert np.isnan(skills[-1:]).all()
        else:
            assert skills[-1] == approx(row.skill[score])

        own, listed = OwnForecasts(scope, row.model), losses(scope, row.model)
        pairs = zip(listed, benchmark, strict=True)
        costs = [(a[score] - b[score]) * a["weight"] for a, b in pairs]
        expected = sorted(cost for cost in costs if not math.isnan(cost) and cost > 0)[::-1]
        assert [each.cost for each in own.costliest(no_texts)] == approx(expected[:10])
        stated = {each["event"]: given_to_outcome(each) for each in listed}
        assert all(each.stated == approx(stated[each.event]) for each in own.costliest(no_texts))
        sent = [each["model_version"] for each in listed if not each["filled"]]
        used = {use.model_version: use.origins for use in own.versions()[0]}
        assert used == {version: sent.count(version) for version in sent if version}
