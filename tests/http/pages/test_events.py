"""An event's page shows what the plan scores, and the list finds the events that need someone."""

import re
from datetime import timedelta

import pytest

from tests.support.peers.visitors import Visitor, rows, said
from tests.support.studies import (
    DAY,
    HOUR,
    PAST,
    Study,
    correction,
    event,
    forecast,
    history,
    iso,
    outcome,
    void,
)


def page_of(study, query="", id="e0"):
    return Visitor(study).get(f"/event?event={id}{query}").raise_for_status()


def issued(id, model, chance, before, **fields):
    return forecast(id, model, chance, issued_at=iso(PAST - before), **fields)


@pytest.mark.parametrize(
    ("corrections", "lede", "loss"),
    [
        ("first", "The plan scores the first resolution, No, and not the latest, Yes.", "0.8100"),
        ("latest", "The outcome is Yes. Counted on the board.", "0.0100"),
    ],
)
def test_the_outcome_named_is_the_one_that_is_scored(pages, corrections, lede, loss):
    study = history(pages, [False], {"a": [0.9]}, {"corrections": corrections})
    study.send("resolutions", correction(outcome("e0", True)))
    page = page_of(study)
    assert lede in said(page.text)
    assert rows(page)["a"].startswith(f"90.0% {loss}")


def test_a_void_that_the_plan_ignores_or_keeps_is_named(pages):
    study = history(pages, [True, None], {"a": [0.9, 0.9]}, {"corrections": "first"})
    study.send("resolutions", correction(void("e0")), void("e1"))
    study.send("resolutions", correction(outcome("e1", True)))
    assert "first resolution, Yes, and not the latest, Void" in said(page_of(study).text)
    assert "first resolution, Void, and not the latest, Yes" in said(page_of(study, id="e1").text)


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("", "80.0% 0.0400"),
        ("&model_version=v1", "60.0% 0.1600"),
        ("&lead_time=P1D", "60.0% 0.1600"),
    ],
)
def test_a_loss_stands_beside_the_forecast_that_earned_it(pages, query, shown):
    study = history(pages, [True], {"b": [0.5]}, {"min_coverage": 0.5})
    first = issued("e0", "a", 0.6, 2 * DAY, model_version="v1", rationale="Early signs")
    study.send("forecasts", first, issued("e0", "a", 0.8, HOUR, model_version="v2"))
    row = rows(page_of(study, query))["a"]
    assert shown in row
    assert ("Early signs" in row, " v1 " in row) == (bool(query),) * 2


def test_a_forecast_that_does_not_count_says_why(pages):
    plan = {"max_age": "P2D", "lead_times": ["PT2H"], "min_coverage": 0}
    study = Study(pages, plan, mode="retrospective")
    study.send("events", event("e0"), event("e1"))
    models = ("old", "late", "gone", "silent")
    study.send(
        "forecasts",
        *(issued("e1", model, 0.5, DAY) for model in models),
        issued("e0", "old", 0.7, 5 * DAY),
        issued("e0", "late", 0.7, HOUR),
        issued("e0", "gone", 0.7, DAY),
        issued("e0", "gone", None, 3 * HOUR, withdrawn=True),
    )
    study.send("resolutions", outcome("e0", True), outcome("e1", True))
    text = said(page_of(study).text)
    assert "No forecast came from silent." in text
    for model, why in {"old": "too old", "late": "after the origin", "gone": "withdrawn"}.items():
        assert f"The forecast of {model} was {why}." in text


def test_a_loss_over_time_is_not_passed_off_as_one_forecast_s(pages):
    study = Study(pages, {"timing": "time_averaged"}, mode="retrospective")
    study.send("events", event("e0", opens_at=iso(PAST - 2 * DAY)))
    study.send("forecasts", issued("e0", "a", 0.6, 2 * DAY), issued("e0", "a", 0.8, DAY))
    study.send("resolutions", outcome("e0", True))
    page = page_of(study)
    assert "First forecast Brier over time" in said(page.text)
    assert re.match(r"60.0% 0.1000 .* 80.0%", rows(page)["a"])


def test_an_early_outcome_says_when_it_will_be_scored(pages):
    study = Study(pages)
    study.send("events", event("e0", study.start + DAY, horizon=30 * DAY))
    study.travel_to(study.start + 2 * DAY)
    study.send("resolutions", outcome("e0", True))
    due = study.start + 31 * DAY
    assert f"It will be scored on {due.day} {due:%b %Y}" in said(page_of(study).text)


def test_a_pool_s_costliest_forecast_leads_to_the_pool_and_the_benchmark(pages):
    pool = {"id": "pool", "kind": "linear", "members": ["a", "b"]}
    study = history(pages, [False], {"a": [0.9], "b": [0.7]}, {"combinations": [pool]})
    costliest = said(Visitor(study).get("/model?model=pool").text).split("Costliest")[1]
    assert "Will e0 happen?" in costliest
    found = rows(page_of(study))
    assert (found["pool"], found["@benchmark"]) == (
        "80.0% 0.6400",
        "a uniform forecast 50.0% 0.2500",
    )


def test_a_flood_of_updates_hides_no_rival(pages):
    study = history(pages, [True], {"rival": [0.9]})
    second = timedelta(seconds=1)
    study.send("forecasts", *(issued("e0", "noisy", 0.6, n * second) for n in range(20_001)))
    found = rows(page_of(study))
    assert found["rival"].startswith("90.0% 0.0100")
    assert found["noisy"].endswith("20,001")


def test_odds_are_rounded(pages):
    study = history(pages, [True], {"a": [0.9]})
    study.send("forecasts", forecast("e0", "book", None, odds={"yes": 4 / 3, "no": 3.5}))
    assert "odds of 1.333 " in rows(page_of(study))["book"]


def test_overdue_events_have_a_notice_and_a_tab_with_the_oldest_first(pages):
    study = Study(pages)
    closes = study.start + DAY
    study.send(
        "events",
        *(event(f"late{n}", closes, horizon=(6 - n) * HOUR) for n in range(6)),
        *(event(f"far{n}", closes, horizon=90 * DAY) for n in range(120)),
    )
    study.travel_to(closes + 3 * DAY)
    resolver = Visitor(study.acting_as("resolver"))
    assert "6 outcomes overdue" in said(resolver.get().text)
    page = resolver.get("/events?state=overdue")
    assert re.findall(r"/resolve\?event=(\w+)", page.text) == [f"late{n}" for n in range(5, -1, -1)]
    assert "All 126 Overdue 6 Unsettled 6 Open 0 Pending 126" in said(page.text)
    assert f"{closes + HOUR:%H:%M:%S} UTC" in page.text
    assert "6 unsettled events" in resolver.get("/events?state=unsettled").text
    assert "101 to 126" in resolver.get("/events?page=99").text


def test_disputed_events_are_counted_apart_from_the_overdue(pages):
    study = Study(pages)
    closes = study.start + DAY
    study.send("events", *(event(id, closes, horizon=HOUR) for id in ("a", "b", "contested")))
    study.travel_to(closes + DAY)
    study.send("resolutions", {"event": "contested", "status": "disputed", "reason": "Two gauges"})
    visitor = Visitor(study)
    page = said(visitor.get().text)
    assert "2 outcomes overdue" in page
    assert "1 outcome in dispute" in page
    assert "2 overdue" in said(visitor.get("/summary").text)
    assert "contested" not in visitor.get("/events?state=overdue").text
    assert "contested" in visitor.get("/events?state=disputed").text


def test_events_are_found_by_their_words_and_tags(pages):
    study = Study(pages, mode="retrospective")
    study.send(
        "events",
        event("a1", question="Snow in ZÜRICH, 100%?", tags={"site": "alps"}),
        event("a2", question="Rain in Zürich?", tags={"site": "lake"}),
        event("a3", question="Rian in Bern?", tags={"site": "lake"}),
    )
    study.send("amendments", {"event": "a3", "question": "Rain in Bern?", "reason": "A typo"})
    visitor = Visitor(study)

    def found(**typed):
        place = visitor.submit(visitor.get("/events"), typed).headers["Location"]
        return re.findall(r"event=(\w+)", visitor.get(place.removeprefix(visitor.home)).text)

    assert found(q="zürich") == ["a2", "a1"]
    assert found(q="rain", tag="site=lake") == ["a3", "a2"]
    assert (found(q="%"), found(q="A3"), found(q="snow bern")) == (["a1"], ["a3"], [])
    assert f'action="{visitor.home}/search"' in visitor.get("/event?event=nothing").text
