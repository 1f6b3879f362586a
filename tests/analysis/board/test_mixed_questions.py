"""Plans that choose their events by tag and horizon, and boards by the values of a tag."""

import numpy as np
import pytest
from pytest import approx

from forecast_ledger.analysis.board.slices import sliced
from forecast_ledger.analysis.listings.owed import Owed
from forecast_ledger.records.refusals import Invalid
from tests.support.simulated.memory_studies import MemoryStudy, day
from tests.support.studies import DAY, HOUR, amendment, event, forecast, outcome

SHORT = {"max_horizon": "P3D", "ends_at": day(5), "settlement": "P1D"}


def test_a_plan_counts_and_asks_for_only_the_events_with_its_tags():
    study = MemoryStudy({"where": {"league": ["east", "west"], "round": "final"}})
    tags = [("east", "final"), ("west", "final"), ("north", "final"), ("east", "heat")]
    events = (event(f"{a} {b}", day(1), tags={"league": a, "round": b}) for a, b in tags)
    study.send(0, "events", *events, event("bare", day(1)))
    board = study.board(0.5)
    assert (board.origins["open"], board.excluded_by["other_tags"]) == (2, 3)
    assert not board.exploratory
    assert Owed(study.snapshot(0.5)).by("a").events.tolist() == [0, 1]


def test_a_question_due_in_2525_cannot_put_off_the_final_board():
    study = MemoryStudy(SHORT)
    far = event("far", day(1), horizon=505 * 365 * DAY)
    study.send(0, "events", event("near", day(4), horizon=3 * DAY), far)
    board = study.board(9)
    assert (board.final, board.final_at, board.excluded_by["beyond_horizon"]) == (True, day(8), 1)


def test_no_amendment_moves_an_event_across_the_horizon_or_drops_it_for_free():
    study = MemoryStudy(SHORT)
    study.send(0, "events", event("short", day(4)), event("long", day(4), horizon=9 * DAY))
    study.send(0, "forecasts", forecast("short", "a", 0.9), forecast("long", "a", 0.9))
    moves = amendment("short", resolves_at=day(900)), amendment("long", resolves_at=day(5))
    study.send(3, "amendments", *moves)
    study.send(5, "resolutions", outcome("long", True))
    board = study.board(20)
    assert (board.final_at, board.origins["scored"]) == (day(8), 0)
    assert (board.excluded_by["beyond_horizon"], board.verdicts.held_up_by) == (1, "short")


@pytest.fixture(scope="module")
def leagues():
    """`sharp` knows most about the east, and no more than `vague` about the west."""
    study, random = MemoryStudy({"slices": ["league", "half"]}), np.random.default_rng(0)
    events, forecasts, outcomes = [event("bare", day(1))], [], []
    for n in range(400):
        league, happened = ["east", "west"][n % 2], bool(random.random() < 0.5)
        tags = {"league": league, "half": str(n // 200), "site": "ab"[n % 2]}
        events.append(event(f"e{n}", day(1 + n // 4), horizon=HOUR, tags=tags))
        sharp = 0.5 + (0.2 if happened else -0.2) * (league == "east") + random.uniform(-0.2, 0.2)
        forecasts += [forecast(f"e{n}", "sharp", sharp)]
        forecasts += [forecast(f"e{n}", "vague", random.uniform(0.3, 0.7))]
        outcomes.append(outcome(f"e{n}", happened))
    study.send(0, "events", *events)
    study.send(0, "forecasts", *forecasts)
    study.send(102, "resolutions", *outcomes)
    return study


def test_registered_slices_confirm_and_share_one_level(leagues):
    found = sliced(leagues.scope(103), "league")
    assert (found.family, found.untagged, found.origins["scored"]) == (4, 1, 400)
    assert [
        (part.value, part.board.verdicts.confirmatory, part.board.verdicts.better)
        for part in found.slices
    ] == [("east", True, "sharp"), ("west", True, None)]

    east, alone = found.slices[0].board.models[0], leagues.board(103, tag=["league:east"])
    assert alone.exploratory
    assert east.scores == alone.models[0].scores
    assert east.adjusted_p_value == approx(4 * alone.models[0].adjusted_p_value, rel=1e-9, abs=0)
    assert east.advantage_interval[0] < alone.models[0].advantage_interval[0]


def test_other_slices_are_exploratory(leagues):
    for scope, by, count in [
        (leagues.scope(103), "site", 2),
        (leagues.scope(103, tag=["league:west"]), "league", 1),
        (leagues.scope(103, since=day(50)), "league", 2),
    ]:
        assert [part.board.exploratory for part in sliced(scope, by).slices] == [True] * count
    with pytest.raises(Invalid, match="tag called 'leage'"):
        sliced(leagues.scope(103), "leage")
