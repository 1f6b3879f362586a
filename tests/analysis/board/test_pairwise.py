"""Pairwise matching: each two models are compared on the origins that both forecast."""

import math
import tracemalloc
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.analysis.board.changes import changes
from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.analysis.board.sensitivity import sensitivity
from forecast_ledger.analysis.board.skill_over_time import skill_over_time
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings import breakdown
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.present import claims, columns, terminal
from forecast_ledger.present.sections import board as board_section
from forecast_ledger.records.asked.queries import LossesQuery, View
from forecast_ledger.records.results.changes import ChangesQuery
from forecast_ledger.scoring import relative_skill
from tests.analysis.reference import Reference
from tests.analysis.test_against_reference import scope_at
from tests.support import quantities
from tests.support.simulated.array_studies import ArrayStudy
from tests.support.simulated.memory_studies import MemoryStudy, day
from tests.support.simulated.random_studies import HOURS, RandomStudy, hour
from tests.support.studies import event, outcome

PAIRWISE = {"matching": "pairwise", "min_coverage": 0}
GAP = math.nan
LOSSES = {"a": [1, 2, 3, GAP], "b": [2, 2, GAP, 4], "c": [GAP, 1, 6, 2]}
SKILLS = {"a": 0.508698914, "c": 0.601900672, "b": 0.816496581}


def example(plan=PAIRWISE, **others):
    """Nothing happens, so the Brier losses are sixteenths, and the uniform benchmark's are 4."""
    models = {name: np.sqrt(own) / 4 for name, own in (LOSSES | others).items()}
    return ArrayStudy(np.arange(4), models, plan).resolve([0] * 4)


def plainly(losses):
    """Relative skills and pairs left out, from each forecaster's weighted losses by event."""
    found = {}
    for name, own in losses.items():
        logs = []
        for other in (theirs for rival, theirs in losses.items() if rival != name):
            a, b = (sum(each[e] for e in own if e in other) for each in (own, other))
            if own.keys() & other and (a == b == 0 or 0 < min(a, b) <= max(a, b) < math.inf):
                logs.append(math.log(a / b) if a else 0)
        worst, skill = max(own.values(), default=None), math.exp(sum(logs) / (len(logs) + 1))
        found[name] = worst if worst in (None, 0, math.inf) else skill, len(losses) - 1 - len(logs)
    return found


def test_the_worked_example():
    board = leaderboard(example().scope())
    assert {row.model: row.relative_skill for row in board.models} == approx(SKILLS)
    assert [(row.model, row.rank, row.origins, row.filled) for row in board.models] == [
        ("a", 1, 3, 0),
        ("c", 2, 3, 0),
        ("b", 3, 3, 0),
    ]
    assert [16 * row.scores["brier"] for row in board.models] == approx([2, 3, 8 / 3])
    assert (board.benchmark.relative_skill, board.benchmark.origins) == (1, 4)
    assert (board.pairs_left_out, board.origins["scored"]) == (0, 4)
    assert "different_samples" in [warning.code for warning in board.warnings]


def test_a_benchmark_that_is_ranked_counts_once():
    plan = PAIRWISE | {"benchmark": {"kind": "model", "model": "base"}}
    rows = example(plan, base=[4] * 4).rows()
    assert {name: row.relative_skill for name, row in rows.items()} == approx(SKILLS | {"base": 1})


@pytest.mark.parametrize("kind", ["point", "sample", "quantile"])
@pytest.mark.parametrize("has_benchmark", [True, False])
def test_quantities_have_the_same_skills_with_a_benchmark_or_none(kind, has_benchmark):
    # A forecast that is sure of x loses x under each of these scores when the outcome is 0.
    constant = {"kind": "constant", **quantities.value(kind, [4] * 5)}
    plan = PAIRWISE | {"benchmark": constant if has_benchmark else {"kind": "none"}}
    plan |= {"primary_score": "absolute_error"} if kind == "point" else {}
    study = MemoryStudy(**quantities.terms(kind, plan, mode="retrospective"))
    study.send(9, "events", *(event(f"e{n}", day(n)) for n in range(4)))
    stated = {m: {n: x for n, x in enumerate(own) if x > 0} for m, own in LOSSES.items()}
    for model, own in stated.items():
        rows = (quantities.stating(kind, f"e{n}", model, [x] * 5) for n, x in own.items())
        study.send(9, "forecasts", *rows)
    study.send(9, "resolutions", *(outcome(f"e{n}", 0) for n in range(4)))
    board, undivided = study.board(10), {m: skill for m, (skill, _) in plainly(stated).items()}
    skills = {row.model: row.relative_skill for row in board.models}
    assert skills == approx(SKILLS if has_benchmark else undivided)
    assert (board.benchmark.relative_skill, board.pairs_left_out) == (has_benchmark or None, 0)
    assert sensitivity(study.scope(10)).board.leaders == ["a"]


def test_a_what_if_is_the_board_of_that_plan():
    other = leaderboard(Scope.of(example({}).scope().snapshot, View(**PAIRWISE)))
    assert other.exploratory
    assert other.models == leaderboard(example().scope()).models


def test_one_perfect_answer_does_not_settle_a_rivals_skill():
    rows = example(lucky=[0, GAP, GAP, 9], late=[GAP, GAP, GAP, 1]).rows()
    assert all(0 < row.relative_skill < math.inf for row in rows.values())
    assert [rows[name].pairs_left_out for name in ("a", "lucky", "late", "b")] == [2, 1, 1, 0]


def test_every_view_follows_the_board():
    study = example()
    scope, board = study.scope(), leaderboard(study.scope())
    assert [(row.a, row.b) for row in pair_table(scope).pairs] == [
        ("a", "c"),
        ("a", "b"),
        ("c", "b"),
    ]
    pair = study.compare("a", "c")
    assert (pair.origins, 16 * pair.mean_a, 16 * pair.mean_b) == approx((2, 2.5, 3.5))
    assert "2 origins that the two share" in claims.of_pair(pair).detail

    listed = breakdown.losses(Panel(scope), LossesQuery()).columns(slice(0, 99))
    assert listed["model"] == list("aaabbbccc")
    assert not any(listed["filled"])
    assert np.multiply(listed["brier"], 16) == approx([1, 2, 3, 2, 2, 4, 1, 6, 2])

    lines = skill_over_time(scope, list(SKILLS)).skill
    assert [line[-1] for line in lines.values()] == approx([r.skill["brier"] for r in board.models])
    assert lines["c"] == approx([GAP, 0.75, 0.125, 0.25], nan_ok=True)
    assert columns.leaderboard_columns(board)["relative_skill"] == approx([*SKILLS.values(), 1])
    said = " ".join(terminal.text(board_section.document(board)).split())
    assert "relative skill is 0.509, from 3 origins" in said
    assert "not on one sample" in said


def test_sensitivity_ranks_by_relative_skill():
    # The second has the lower mean only because it forecast the two easy events alone.
    models = {"all": [0.1, 0.1, 0.6, 0.6], "easy": [0.2, 0.2, GAP, GAP]}
    study = ArrayStudy(np.arange(4), models, PAIRWISE).resolve([0] * 4)
    found = sensitivity(study.scope())
    assert (found.board.leaders, found.board.best_score) == (["all"], approx(0.185))
    changing = [each for each in found.variations if each.leader_changes]
    assert [(each.kind, each.leaders, each.affected) for each in changing] == [
        ("matching", ["easy"], 2)
    ]


def test_changes_add_up_on_each_models_own_origins():
    study = example().resolve([1], events=[1], day=9)
    found = changes(study.scope(), ChangesQuery(from_position=2))
    rows = study.rows()
    for row in found.models:
        assert (row.rank_now, row.score_now) == (
            rows[row.model].rank,
            rows[row.model].scores["brier"],
        )
        assert row.causes["corrections"] == approx(row.change)
        assert row.change > 0


@pytest.mark.parametrize("mode", ["live", "retrospective"])
def test_picking_questions_buys_a_rank_but_no_claim(mode):
    random = np.random.default_rng(0)
    outcomes, picked = random.integers(2, size=4000), random.random(4000) < 0.3
    sure = [np.where(picked, random.uniform(0.8, 0.9, 4000), GAP), np.where(picked, 0.7, 0.8)]
    models = {n: np.where(outcomes, p, 1 - p) for n, p in zip(["picky", "all"], sure, strict=True)}
    study = ArrayStudy(np.arange(4000) // 20, models, PAIRWISE, mode=mode).resolve(outcomes)
    board = leaderboard(study.scope())
    assert (board.models[0].model, board.verdicts.better) == ("picky", None)
    assert board.verdicts.withheld.code == "skipped_origins"


@settings(max_examples=max(settings().max_examples, 60))
@given(st.integers(0, 10**9))
def test_any_study_has_the_relative_skills_of_a_plain_reference(seed):
    study, at = RandomStudy(Random(seed)), hour(HOURS + 9)
    snapshot, reference = scope_at(study, at).snapshot, Reference(study, at)
    board, score = (
        leaderboard(Scope.of(snapshot, View(matching="pairwise"))),
        study.plan.primary_score,
    )
    ranked = list(reference.board()["models"])
    resolved = [event for event in reference.events if reference._state(event) == "resolved"]
    scored = [event for event in resolved if any(reference.forecast(m, event) for m in ranked)]
    benchmark = "c" if study.plan.benchmark.kind == "model" and "c" in ranked else "@benchmark"
    own = {m: [e for e in scored if reference.forecast(m, e)] for m in {*ranked, benchmark}}
    losses = {
        name: {e.id: e.weight * reference.losses(name, e)[0][score] for e in events if e.weight}
        for name, events in own.items()
    }
    expected = plainly(losses)
    unit = expected[benchmark][0] if expected[benchmark][0] not in (None, 0, math.inf) else 1

    assert board.origins["scored"] == len(scored)
    assert board.pairs_left_out == sum(left_out for _, left_out in expected.values()) // 2
    assert sorted(row.model for row in board.models) == sorted(ranked)
    for row in board.models:
        (skill, left_out), weight = expected[row.model], sum(e.weight for e in own[row.model])
        assert row.relative_skill == approx(skill and skill / unit)
        assert (row.origins, row.pairs_left_out) == (len(own[row.model]), left_out)
        mean = sum(losses[row.model].values()) / weight if weight else None
        assert row.scores[score] == approx(mean)
    skills = [row.relative_skill for row in board.models if row.rank]
    assert skills == approx(sorted(skills))


@pytest.mark.parametrize("share", [0.04, 0.6])
def test_a_field_summed_in_parts_has_the_same_skills(share, monkeypatch):
    monkeypatch.setattr(relative_skill, "_NUMBERS_AT_ONCE", 500)
    random = np.random.default_rng(0)
    origins = [np.flatnonzero(random.random(80) < share) for _ in range(60)]
    losses = [random.choice([0, 0.3, 2, np.inf], len(o), p=[0.2, 0.4, 0.39, 0.01]) for o in origins]
    by_event = [dict(zip(*own, strict=True)) for own in zip(origins, losses, strict=True)]
    skills, left_out = zip(*plainly(dict(enumerate(by_event))).values(), strict=True)
    found = relative_skill.relative_skills(origins, losses)
    assert found.skills == approx(np.array(skills, float), nan_ok=True)
    assert found.left_out.tolist() == list(left_out)


@pytest.mark.slow
def test_a_crowd_takes_less_memory_than_the_two_sums_of_every_pair():
    random = np.random.default_rng(0)
    stated = np.where(random.random((2000, 5000)) < 0.005, random.random((2000, 5000)), GAP)
    study = ArrayStudy(np.arange(5000) // 25, {f"m{n}": p for n, p in enumerate(stated)}, PAIRWISE)
    study.resolve(random.integers(2, size=5000))
    tracemalloc.start()
    try:
        board = leaderboard(study.scope())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert all(row.rank for row in board.models)
    assert board.pairs_left_out > 1_500_000
    assert peak < 2 * 8 * 2000**2
