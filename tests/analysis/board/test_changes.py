"""What moved a board: the causes add up, and each is the right one."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.analysis.board.changes import changes
from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.present.sections.changes import document
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.changes import ChangesQuery
from tests.analysis.test_any_study import scope_at
from tests.support.simulated.memory_studies import MemoryStudy, day
from tests.support.simulated.random_studies import HOURS, RandomStudy, hour
from tests.support.studies import HOUR, correction, dispute, event, forecast, outcome, void


@given(st.integers(0, 10**9))
def test_the_causes_add_up_to_the_change_between_the_two_boards(seed):
    random = Random(seed)
    study, start = RandomStudy(random), random.randrange(8, HOURS) + 0.5
    end = start + random.randrange(15)
    found = changes(scope_at(study, end), ChangesQuery(from_at=hour(start)))
    then, now = (
        {
            row.model: (row.rank, row.scores[study.plan.primary_score])
            for row in leaderboard(scope_at(study, at), verdicts=False).models
            if row.rank
        }
        for at in (start, end)
    )
    assert {r.model: (r.rank_then, r.score_then) for r in found.models if r.rank_then} == then
    assert {r.model: (r.rank_now, r.score_now) for r in found.models if r.rank_now} == now
    for row in [*found.models, found.benchmark]:
        if row.causes is None:
            assert {row.score_then, row.score_now} & {None, float("inf")}
        else:
            assert sum(row.causes.values()) == approx(row.score_now - row.score_then, abs=1e-12)
            assert all(found.origins[cause] for cause, part in row.causes.items() if part)
    assert not (study.live and found.origins["forecasts"])
    assert document(found).answer.headline


def five_events(plan=None, **fields):
    """All are yes. `steady` loses 0.09 at each; `bold` loses 0.81 at the first and 0.01 after."""
    study = MemoryStudy(plan, **fields)
    study.send(0, "events", *(event(f"e{i}", day(1 + i), horizon=HOUR) for i in range(5)))
    study.send(0, "forecasts", *(forecast(f"e{i}", "steady", 0.7) for i in range(5)))
    study.send(0, "forecasts", *(forecast(f"e{i}", "bold", 0.9 if i else 0.1) for i in range(5)))
    return study


def since(study, start, end):
    found = changes(study.scope(end), ChangesQuery(from_at=day(start)))
    return found, {row.model: row for row in found.models}


def causes(row):
    return {cause: part for cause, part in row.causes.items() if abs(part) > 1e-12}


def test_a_newcomer_that_reaches_the_coverage_flips_the_lead_through_matching():
    study = five_events()
    study.send(0, "forecasts", *(forecast(f"e{i}", "new", 0.5) for i in range(1, 5)))
    study.send(4.5, "resolutions", *(outcome(f"e{i}", True) for i in range(4)))
    study.send(5.5, "resolutions", outcome("e4", True))
    found, rows = since(study, 4.6, 6)

    bold = rows["bold"]
    assert (bold.rank_then, bold.rank_now, bold.change) == (2, 1, approx(0.01 - 0.21))
    assert causes(bold) == approx({"matching": -0.6 / 4, "new_outcomes": -0.2 / 4})
    assert [(each.event, each.cause) for each in bold.events] == [
        ("e0", "matching"),
        ("e4", "new_outcomes"),
    ]
    assert (found.newly_ranked, rows["new"].change) == (["new"], None)
    said = "bold has taken the lead from steady, mostly through matching."
    assert document(found).answer.headline == said


def test_corrections_disputes_and_voids_are_told_apart():
    study = five_events()
    study.send(6, "resolutions", *(outcome(f"e{i}", True) for i in range(5)))
    study.send(7, "resolutions", correction(outcome("e1", False)))
    study.send(8, "resolutions", correction(void("e0")))
    study.send(9, "resolutions", correction(dispute("e1")))
    study.send(10, "resolutions", *(correction(outcome(id, True)) for id in ("e0", "e1")))
    assert [causes(since(study, n - 0.5, n + 0.5)[1]["bold"]) for n in range(7, 11)] == [
        approx({"corrections": 0.16}),
        approx({"voids": -0.12}),
        approx({"corrections": -0.2}),
        approx({"corrections": 0.16}),
    ]


def test_history_that_is_loaded_later_is_a_cause_of_its_own():
    study = five_events(mode="retrospective")
    study.send(6, "resolutions", *(outcome(f"e{i}", True) for i in range(5)))
    study.send(7, "forecasts", forecast("e0", "bold", 0.9))
    found, rows = since(study, 6.5, 8)
    assert (causes(rows["bold"]), causes(rows["steady"])) == (approx({"forecasts": -0.16}), {})
    assert found.origins["forecasts"] == 1


def test_the_earlier_moment_is_held_to_the_plans_life():
    study = five_events()
    study.lock(2, {})
    assert changes(study.scope(3, plan=2), ChangesQuery(from_position=0)).since.at == day(2)
    for query in [
        {"from_at": day(4)},
        {"from_position": 9},
        {"from_at": day(1), "from_position": 1},
    ]:
        with pytest.raises(Invalid, match="from_"):
            changes(study.scope(3), ChangesQuery(**query))
