"""A page claims no more than the verdicts do, and gives the true reason when it has none."""

import html
import random
import re

import pytest

from forecast_ledger import Client
from forecast_ledger.cli.demo.football import football
from forecast_ledger.present.claims import of_board
from forecast_ledger.records.results.leaderboards import Leaderboard
from tests.support.peers.visitors import rows, said
from tests.support.servers import ADMIN_KEY
from tests.support.studies import (
    DAY,
    HOUR,
    Study,
    correction,
    event,
    forecast,
    history,
    ok,
    outcome,
)

OUTCOMES = [day % 2 == 0 for day in range(60)]


def giving(chance, noise=0.05):
    """Forecasts that give about this chance to what happens."""
    draw = random.Random(1)
    right = [chance + draw.uniform(-noise, noise) for _ in OUTCOMES]
    return [p if happened else 1 - p for p, happened in zip(right, OUTCOMES, strict=True)]


def words(study, path=""):
    return said(study.server.get(f"/studies/{study.id}{path}").raise_for_status().text)


def test_an_infinite_loss_is_not_called_a_close_call(pages):
    models = {"sure": [0.0, *giving(0.9)[1:]], "fair": giving(0.7), "poor": giving(0.4)}
    study = history(pages, OUTCOMES, models, {"primary_score": "log"})
    assert "fair leads, but there is no verdict on sure." in words(study)


def test_the_best_model_is_not_said_to_beat_those_that_are_not_ranked(pages):
    models = {"late": giving(0.9)[:20], "fair": giving(0.7), "poor": giving(0.4)}
    assert "fair is the best ranked model." in words(history(pages, OUTCOMES, models))


@pytest.mark.parametrize(
    ("contenders", "ending"), [(1, "the verdicts favour {}."), (0, "has been shown to be worse.")]
)
def test_a_leader_that_was_ruled_out_is_not_called_a_contender(rain, contenders, ending):
    board = Leaderboard.model_validate(rain.board())
    for place, row in enumerate(board.models):
        row.possibly_best = 0 < place <= contenders
    assert of_board(board).headline.endswith(ending.format(board.models[1].model))


def test_a_model_that_may_be_the_luckiest_of_many_is_not_said_to_beat_the_benchmark(pages):
    others = {f"m{n}": giving(0.55 + n / 1000, 0.3) for n in range(8)}
    study = history(pages, OUTCOMES, {"lucky": giving(0.61, 0.3), **others})
    lucky = study.board()["models"][0]
    assert lucky["p_value"] < 0.05 < lucky["adjusted_p_value"]
    assert "No model is shown to beat the benchmark" in words(study)
    assert "is not shown to differ from the benchmark" in words(study, "/model?model=lucky")
    assert "does not allow for the other" in words(study, "/pair?a=@benchmark&b=lucky")


def test_origins_with_no_weight_are_named_as_the_cause(pages):
    study = history(pages, [True, False], {"a": [0.6, 0.1], "b": [0.5] * 2}, weights=[0, 0])
    assert "every scored origin has a weight of 0" in words(study)
    assert "It is a uniform forecast" not in words(study, "/model?model=a")


@pytest.fixture(scope="module")
def final(pages):
    ends_at = Study(pages).start + DAY
    study = Study(pages, {"ends_at": ends_at.isoformat(), "settlement": "PT1H"})
    study.send("events", event("e", ends_at - HOUR, horizon=HOUR))
    study.send("forecasts", forecast("e", "m", 0.7))
    study.travel_to(ends_at + HOUR / 2)
    study.send("resolutions", outcome("e", True))
    study.travel_to(ends_at + DAY)
    study.send("resolutions", correction(outcome("e", False)))
    return study


def test_a_final_board_says_so_and_stops_watching(pages, final):
    assert "<script" in pages.get(f"/studies/{Study(pages).id}").text
    page = pages.get(f"/studies/{final.id}").text
    assert (">Final<" in page, 'id="watch"' in page) == (True, False)
    explored = pages.get(f"/studies/{final.id}?exploratory=true").text
    assert re.findall(r'class="stamp \w+">([^<]+)', explored) == ["Exploratory"]


@pytest.mark.parametrize(
    ("query", "registered"), [("", True), ("&variance=hln", False), ("&scope=pair", False)]
)
def test_only_the_registered_test_of_a_pair_is_stamped_final(final, query, registered):
    page = words(final, f"/pair?a=@benchmark&b=m{query}")
    assert ("Pre-registered Final" in page, "Exploratory" in page) == (registered, not registered)


def test_an_event_of_a_final_study_leads_to_what_was_recorded_later(final):
    page = final.server.get(f"/studies/{final.id}/event?event=e").text
    assert "Correction" not in page
    later = html.unescape(re.search(r'href="[^"]+(/event[^"]+)">Show what came later', page)[1])
    assert "Correction No" in words(final, later)


def test_the_parts_of_the_demos_football_page_give_one_answer(pages):
    simulated = football()
    with Client(pages.url, ADMIN_KEY) as organiser:
        simulated.send(organiser)
    id = simulated.study["id"]
    page, board = pages.get(f"/studies/{id}"), ok(pages.get(f"/v1/studies/{id}/leaderboard"))
    headline, detail = map(said, re.search("(?s)(<h1.*?</h1>)(.*?</p>)", page.text).groups())
    ranked = list(rows(page).values())[: len(board["models"])]
    beating = detail.partition("Shown to beat the benchmark: ")[2]
    assert ("No model is shown to beat" in detail) == (not beating)
    for row, shown in zip(board["models"], ranked, strict=True):
        model, (highest, lowest) = row["model"], row["rank_interval"]
        assert (model in headline) == ("best" in shown) == (highest == 1)
        assert (f"{model} is the best" in headline) == (lowest == 1)
        assert (model in beating) == ("better" in shown) == (row["skill_interval"][0] > 0)
