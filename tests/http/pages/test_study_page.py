"""The form that changes a view, the grid of pairs, and what organisers and entrants announce."""

import re

import pytest

from tests.support.peers.visitors import Visitor, faults, filled_in, said
from tests.support.studies import DAY, Study, event, forecast, history, iso, ok, outcome


@pytest.mark.parametrize("pinned", [("position", "at"), ("position",), ("at",)])
def test_showing_an_unchanged_view_keeps_its_moment(pages, pinned):
    study = history(pages, [True, None], {"a": [0.9, 0.1]})
    moment = study.board()["as_of"]
    study.send("resolutions", outcome("e1", True))
    visitor = Visitor(study)
    before = visitor.get(params={name: moment[name] for name in pinned} | {"clip": "0.01"})
    after = visitor.get(visitor.submit(before).headers["Location"].removeprefix(visitor.home))
    assert f"As of entry {moment['position']} " in after.text
    assert said(after.text) == said(before.text)


@pytest.mark.parametrize(
    ("typed", "query"),
    [
        ({"lead_time": "7 days"}, "lead_time=P7D"),
        ({"tag": "horizon=0"}, "tag=horizon:0"),
        ({"since": "2020-01-10"}, "since=2020-01-10T00:00:00Z"),
        ({"until": "2020-01-10"}, "until=2020-01-10T23:59:59.999999Z"),
    ],
)
def test_the_view_form_understands_what_people_type(rain, typed, query):
    visitor = Visitor(rain)
    assert visitor.submit(visitor.get(), typed).headers["Location"] == f"{visitor.home}?{query}"


@pytest.mark.parametrize(
    "typed",
    [
        {"lead_time": "a month"},
        {"tag": "x"},
        {"at": "1999-01-01"},
        {"since": "2020-02-30"},
        {"benchmark": "nobody"},
    ],
)
def test_the_view_form_keeps_the_filters_beside_a_fault(rain, typed):
    visitor = Visitor(rain)
    refused = visitor.submit(visitor.get("?model_version=1"), typed)
    assert (refused.status_code, faults(refused).keys()) == (422, typed.keys())
    kept = {name: texts[0] for name, texts in filled_in(refused).items()}
    assert (typed | {"model_version": "1"}).items() <= kept.items()


def test_comparing_another_pair_keeps_the_test(rain):
    asked = {
        "score": ["log"],
        "variance": ["hln"],
        "scope": ["pair"],
        "a": ["twin"],
        "b": ["sharp"],
    }
    assert filled_in(Visitor(rain).get("/pair", params=asked)) == asked


def test_the_grid_agrees_with_the_pairs_in_both_directions(rain):
    page = Visitor(rain).get().text.split("All pairs", 1)[1].split("</table>")[0]
    cells = re.findall(r'class="(\w+)" href="[^"]*a=(\w+)&amp;b=(\w+)">\w+</a>\s*<small>(.)', page)
    expected = set()
    for pair in ok(rain.get("pairs"))["pairs"]:
        decided = pair["better"] is not None
        expected.add(("better" if decided else "unclear", pair["b"], pair["a"], "+"))
        expected.add(("worse" if decided else "unclear", pair["a"], pair["b"], "-"))
    assert set(cells) == expected
    assert {cell[0] for cell in cells} == {"better", "worse", "unclear"}


def test_a_live_board_says_what_changed_and_can_be_split_by_a_tag(pages):
    study = Study(pages)
    sites = {"e1": "hill", "e2": "lake"}
    closes = {"e1": study.start + DAY, "e2": study.start + 20 * DAY}
    study.send("events", *(event(id, closes[id], tags={"site": sites[id]}) for id in sites))
    chances = {"e1": {"a": 0.8, "b": 0.7}, "e2": {"a": 0.1, "b": 0.9}}
    study.send("forecasts", *(forecast(id, *each) for id in sites for each in chances[id].items()))
    for id in sites:
        study.travel_to(closes[id] + 2 * DAY)
        study.send("resolutions", outcome(id, True))
    visitor = Visitor(study)
    board = visitor.get().text
    assert "b has taken the lead from a, mostly through new outcomes." in said(board)
    assert "?by=site#by" in board
    split = visitor.get("?by=site").text.split('id="by"')[1]
    assert re.search("hill 1 a .* lake 1 b .* exploratory", said(split))
    assert "<img" not in split
    assert "By site" in study.get("leaderboard", by="site", format="markdown").text


def test_a_final_board_offers_what_came_later(pages):
    start = Study(pages).start
    study = Study(pages, {"ends_at": iso(start + 2 * DAY), "settlement": "PT1H"})
    study.send("events", event("e", start + DAY))
    study.send("forecasts", forecast("e", "m", 0.9))
    study.travel_to(start + 9 * DAY)
    assert '?exploratory=true">Show what came later' in Visitor(study).get().text


def test_notices_and_entrants_are_shown(pages):
    study = history(pages, [True], {"a": [0.9]})
    entrant = {
        "owner": "Met service",
        "description": "An ensemble",
        "url": "https://example.test/a",
    }
    study.send("models", {"model": "a", "retired": True, **entrant})
    study.send("notices", {"kind": "retitle", "title": "Better title", "reason": "A typo"})
    study.send("notices", {"kind": "abandon", "reason": "The gauge is gone"})
    visitor = Visitor(study)
    model, board = (said(visitor.get(page).text) for page in ("/model?model=a", ""))
    assert all(text in model for text in [*entrant.values(), "It retired on", "abandoned this"])
    assert re.search("Abandoned .* The gauge is gone Retitled .* Better title Reason A typo", board)
    assert "/resolve" not in visitor.get("/event?event=e0").text


def test_a_line_is_marked_where_it_becomes_infinite(pages):
    models = {"sure": [0.9, 0.9, 0.0, 0.9, 0.9], "calm": [0.6] * 5}
    study = history(pages, [True] * 5, models, {"primary_score": "log"})
    chart = Visitor(study).get("/charts/running-total?a=sure&b=calm").text
    assert ">infinite from here<" in chart
    assert len(re.search(r'<path class="line-1" d="M([^"]+)"', chart)[1].split()) == 2 * 2


def test_a_chart_of_one_period_has_its_date(pages):
    study = history(pages, [True], {"a": [0.9]})
    assert ">1 Jan 2020, 00:00 UTC<" in Visitor(study).get("/charts/skill").text


def test_the_links_in_a_slice_keep_its_tag_and_the_view_s_own(pages):
    study = Study(pages, mode="retrospective")
    study.send("events", *(event(id, tags={"site": id, "year": "1"}) for id in ("hill", "lake")))
    study.send("forecasts", forecast("hill", "a", 0.9), forecast("lake", "a", 0.2))
    study.send("resolutions", outcome("hill", True), outcome("lake", True))
    visitor = Visitor(study)
    split = visitor.get("?by=site&tag=year:1").text.split('id="by"')[1].replace("&amp;", "&")
    assert f'{study.id}?tag=site:hill&tag=year:1"' in split
    hill, lake = re.findall(r'(/model\?[^"]*model=a[^"]*)', split)
    assert "Brier 0.0100" in said(visitor.get(hill).text)
    assert "Brier 0.6400" in said(visitor.get(lake).text)


def test_the_sentences_about_an_excluded_event_are_spaced(pages):
    study = Study(pages, {"max_horizon": "PT1H"})
    study.send("events", event("e", study.start + DAY))
    assert "filters. It was due after" in said(Visitor(study).get("/event?event=e").text)
