"""A what-if is the result of the plan that it describes, and is never taken for another."""

import copy
import random

import pytest

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.analysis.board.sensitivity import sensitivity
from forecast_ledger.analysis.calibration.decomposition import calibration
from forecast_ledger.analysis.comparison.pair import comparison
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.memo import Memo
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked.queries import CalibrationQuery, ComparisonQuery, View
from forecast_ledger.records.times import to_micros
from tests.support.simulated.random_studies import RandomStudy, hour

LABELS = {"exploratory", "confirmatory", "what_if", "filters"}


def views(study):
    """The plan itself, and what-ifs that differ from it and from each other in one thing."""
    constants = ["0.2", "0.7"] if study.kind == "binary" else ["x=.2,y=.3,z=.5", "x=.5,y=.3,z=.2"]
    benchmarks = ["uniform", "base_rate", '{"kind": "base_rate", "window": 2}', "a", "b"]
    return [
        View(),
        View(exploratory=True),
        View(exploratory=True, clip=0.3),
        *(View(primary_score=score) for score in ("brier", "log")),
        *(View(clip=clip) for clip in ("none", 0.3)),
        *(View(primary_score="log", clip=clip) for clip in ("none", 0.05, 0.3)),
        *(View(benchmark=benchmark) for benchmark in benchmarks + constants),
    ]


def results(ledger, at, view):
    whole = Snapshot(ledger, ledger.head.size - 1, to_micros(hour(40)))
    scope = Scope.of(whole.earlier(to_micros(hour(at))), view)
    found = [leaderboard(scope), pair_table(scope), sensitivity(scope)]
    found.append(comparison(scope, ComparisonQuery(a="a", b="@benchmark")))
    if scope.plan.clip == 0.05:
        found.append(calibration(scope, CalibrationQuery(model="@benchmark"), curves=False))
    return scope, [result.model_dump(mode="json") for result in found]


def with_no_memory(ledger, plan=None):
    other = copy.copy(ledger)
    other.memo, other.plans = Memo(), copy.copy(ledger.plans)
    other.plans.locked = [plan] if plan else ledger.plans.locked
    return other


def unlabelled(value):
    if isinstance(value, dict):
        return {name: unlabelled(part) for name, part in value.items() if name not in LABELS}
    return list(map(unlabelled, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("seed", range(8))
def test_what_was_asked_before_never_changes_an_answer(seed):
    choices = random.Random(seed)
    study = RandomStudy(choices)
    asked = [(at, view) for at in (17, 40) for view in views(study)]
    choices.shuffle(asked)
    for at, view in asked:
        scope, found = results(study.ledger, at, view)
        assert found == results(with_no_memory(study.ledger), at, view)[1]
        assert all(each["exploratory"] == (view != View()) for each in found[:3])
        if scope.changes and at == 40:
            locked = with_no_memory(study.ledger, scope.plan)
            planned = results(locked, at, View(exploratory=view.exploratory))[1]
            assert unlabelled(found) == unlabelled(planned)
    assert study.ledger.plans.locked == [study.plan]
