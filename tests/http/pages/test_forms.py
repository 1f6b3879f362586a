"""Forecasting, resolving and amending through the pages' forms."""

import json
import re
from base64 import b64decode

import pytest

from forecast_ledger.http.pages.forms import readers
from forecast_ledger.records import limits
from tests.support.peers.visitors import (
    OWN_PAGE,
    Visitor,
    aged,
    faults,
    filled_in,
    rows,
    said,
    send,
)
from tests.support.studies import DAY, HOUR, Study, event, forecast, iso, outcome

FORECAST, RESOLVE, AMEND = (f"/{name}?event=e" for name in ("forecast", "resolve", "amend"))


def open_study(server, **fields):
    study = Study(server, **fields)
    study.send("events", event("e", study.start + DAY))
    return study


def test_a_forecast_is_stored_only_when_confirmed_and_only_once(pages):
    study = open_study(pages)
    sender = study.acting_as("model", models=["ann"])
    ann = Visitor(sender)
    assert "You owe forecasts of 1 event" in said(ann.get().text)
    assert FORECAST in ann.get("/events?state=owed").text

    review = ann.submit(ann.get(FORECAST), {"probability": "57%", "rationale": "Low\r\ncloud"})
    assert "Probability of yes 0.57" in said(review.text)
    assert study.counts()["forecasts"] == 0
    done, again = ann.submit(review), ann.submit(review)
    assert said(done.text) == said(again.text)
    [stored] = sender.items("forecasts")
    assert (stored["model"], stored["probability"], stored["rationale"]) == (
        "ann",
        0.57,
        "Low\ncloud",
    )
    receipt, sent = (
        json.loads(b64decode(each)) for each in re.findall('json;base64,([^"]+)', done.text)
    )
    assert (receipt["position"], len(receipt["seed"]) > 0) == (stored["position"], True)
    assert sent.items() <= stored.items()
    assert "You owe" not in ann.get().text

    for chance in ("0.6", "0.57"):  # Going back to an earlier figure is a new forecast.
        ann.record(FORECAST, {"probability": chance})
    ann.record("/withdraw?event=e")
    assert [row.get("probability") for row in sender.items("forecasts")] == [0.57, 0.6, 0.57, None]
    assert "Withdrawn sealed from others" in said(ann.get("/event?event=e").text)


def test_a_forecast_has_a_field_for_each_label(pages):
    study = open_study(pages, kind="categorical", outcomes=["a.b", "<c>"])
    organiser = Visitor(study)
    typed = {"model": "m", "probabilities.a.b": "0.9", "probabilities.<c>": "0.3"}
    refused = organiser.submit(organiser.get(FORECAST), typed)
    assert (refused.status_code, list(faults(refused))) == (422, ["probabilities.a.b"])
    organiser.submit(organiser.submit(refused, {"probabilities.<c>": "10%"}))
    assert study.items("forecasts")[0]["probabilities"] == {"a.b": 0.9, "<c>": 0.1}
    organiser.record(RESOLVE, {"outcome": "<c>", "source": "The judge"})
    assert study.items("resolutions")[0]["outcome"] == "<c>"


@pytest.mark.parametrize(
    ("definition", "score", "typed", "sent", "shown"),
    [
        ({"kind": "point"}, "absolute_error", {"value": "-4"}, {"value": -4}, "-4 4.0000"),
        (
            {"kind": "sample"},
            "crps",
            {"samples": "9 1, 2"},
            {"samples": [9, 1, 2]},
            "2 median of 3 samples, 1 to 9",
        ),
        (
            {"kind": "quantile", "levels": [0.1, 0.5, 0.9]},
            "wis",
            {"quantiles.0.1": "1", "quantiles.0.5": "2", "quantiles.0.9": "9"},
            {"quantiles": {"0.1": 1, "0.5": 2, "0.9": 9}},
            "2 median, 1 to 9 at levels 0.1 to 0.9",
        ),
    ],
)
def test_a_quantity_is_forecast_resolved_and_shown(pages, definition, score, typed, sent, shown):
    plan = {"primary_score": score, "benchmark": {"kind": "model", "model": "exact"}}
    study = open_study(pages, plan=plan, unit="mm", **definition)
    visitor = Visitor(study)
    visitor.record(FORECAST, {"model": "m", **typed})
    visitor.record(
        FORECAST, {"model": "exact"} | dict.fromkeys(typed, "0 0" if "samples" in typed else "0")
    )
    assert sent.items() <= study.items("forecasts")[0].items()
    study.travel_to(study.start + 3 * DAY)
    visitor.record(RESOLVE, {"outcome": "0", "source": "The gauge"})
    page = visitor.get("/event?event=e")
    assert "The outcome is 0. Counted on the board." in said(page.text)
    assert rows(page)["m"].startswith(shown)
    assert "Will e happen? e " in said(visitor.get("/model?model=m").text).split("Costliest")[1]


@pytest.mark.parametrize(
    ("page", "typed", "field", "advice"),
    [
        (FORECAST, {"model": "m", "probability": "70"}, "probability", "1"),
        (FORECAST, {"model": "m", "probability": "0,7"}, "probability", "no comma"),
        (FORECAST, {"model": "m", "rationale": '"><b>'}, "probability", "Fill this in"),
        (RESOLVE, {"outcome": "yes"}, "source", "where the outcome came from"),
        (RESOLVE, {"status": "void", "source": "s"}, "reason", "why the event is void"),
        (RESOLVE, {"status": "disputed", "reason": "r"}, "status", "still open"),
        (AMEND, {"closes_at": "2020-01-01", "reason": "r"}, "closes_at", "later time"),
        (AMEND, {"closes_at": "1/7/2099", "reason": "r"}, "closes_at", "year first"),
    ],
)
def test_a_fault_stands_beside_its_field_and_the_typing_is_kept(pages, page, typed, field, advice):
    study = open_study(pages)
    visitor = Visitor(study)
    refused = visitor.submit(visitor.get(page), typed)
    assert refused.status_code in (409, 422)
    assert list(faults(refused)) == [field]
    assert advice in faults(refused)[field]
    assert {name: filled_in(refused)[name][0] for name in typed} == typed
    assert study.counts()["entries"] == 2


def test_a_forecast_confirmed_after_the_close_is_refused(pages):
    study = open_study(pages)
    ann = Visitor(study.acting_as("model", models=["ann"]))
    review = ann.submit(ann.get(FORECAST), {"probability": "0.7"})
    study.travel_to(study.start + 2 * DAY)
    late = ann.submit(review)
    assert (late.status_code, study.counts()["forecasts"]) == (409, 0)
    assert "Nothing was recorded. Event 'e' closed at" in said(late.text)


def test_a_resolver_corrects_only_what_they_have_seen(pages):
    study = open_study(pages)
    study.travel_to(study.start + 3 * DAY)
    resolver = Visitor(study.acting_as("resolver"))
    form = resolver.get(RESOLVE)
    assert "Over 0.2 mm in the day" in form.text
    study.send("resolutions", outcome("e", True))
    typed = {"outcome": "no", "source": "Gauge", "reason": "It was dew"}
    overtaken = resolver.submit(form, typed)
    assert (overtaken.status_code, "It stands as Yes" in said(overtaken.text)) == (409, True)
    resolver.record(RESOLVE, typed)
    for status in ("disputed", "void"):
        resolver.record(RESOLVE, {"status": status, "reason": "Two gauges"})
    history = [(row["status"], row["outcome"]) for row in study.items("resolutions")]
    assert history == [("resolved", True), ("resolved", False), ("disputed", None), ("void", None)]


def test_an_organiser_moves_an_event_and_its_page_says_so(pages):
    study = open_study(pages)
    organiser, later = Visitor(study), (study.start + DAY + HOUR).replace(microsecond=0)
    typed = {"closes_at": f"{later:%Y-%m-%d %H:%M:%S}", "note": "North gauge", "reason": "Fog"}
    review = organiser.submit(organiser.get(AMEND), typed)
    changed = organiser.submit(review, {"confirmed": [], "change": "true"})
    assert {name: filled_in(changed)[name][0] for name in typed} == typed
    assert study.items("amendments") == []
    organiser.submit(organiser.submit(changed))
    assert study.items("events")[0]["closes_at"] == iso(later)
    page = said(organiser.get("/event?event=e").text)
    assert re.search("Note of .*: North gauge .* Close moved to .* Reason Fog", page)


@pytest.mark.parametrize(
    ("role", "allowed"),
    [("analyst", []), ("resolver", [RESOLVE]), ("organiser", [FORECAST, RESOLVE, AMEND])],
)
def test_a_key_is_offered_and_allowed_just_its_role_s_forms(pages, role, allowed):
    study = open_study(pages, visibility="public")
    visitor = Visitor(study.acting_as(role))
    stranger = Visitor(study.using(key=Study(pages).new_key("organiser")["key"]))
    for page in (FORECAST, RESOLVE, AMEND):
        assert (page in visitor.get("/event?event=e").text) == (page in allowed)
        assert visitor.get(page).status_code == (200 if page in allowed else 403)
        assert Visitor(study, signed_in=False).get(page).status_code == 401
        for each in [stranger] + [visitor] * (page not in allowed):
            assert send(pages, "POST", each.home + page, each.cookie, OWN_PAGE).status_code == 403


def test_the_longest_text_fits_a_form_and_a_larger_body_does_not(pages):
    study, longest = open_study(pages), "\N{CLOUD WITH RAIN}" * limits.TEXT_LENGTH
    visitor = Visitor(study)
    visitor.record(AMEND, {"note": longest, "reason": longest})
    assert study.items("amendments")[0]["note"] == longest
    assert visitor.submit(visitor.get(AMEND), {"note": longest * 5}).status_code == 413


def test_a_form_cannot_speak_for_another_s_model(pages):
    ann = Visitor(open_study(pages).acting_as("model", models=["ann"]))
    refused = ann.submit(ann.get(FORECAST), {"model": "bob", "probability": "0.1"})
    assert (refused.status_code, list(faults(refused))) == (403, ["model"])


@pytest.mark.parametrize(
    "headers", [{}, {"Origin": "http://example.test"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_a_confirmation_from_another_site_is_refused(pages, headers):
    study = open_study(pages)
    visitor = Visitor(study)
    review = visitor.submit(visitor.get(RESOLVE), {"status": "void", "reason": "r"})
    assert visitor.submit(review, headers=headers).status_code == 403
    assert study.counts()["resolutions"] == 0
    assert visitor.submit(review, headers={"Origin": pages.url}).status_code == 200


def test_typing_outlives_a_session_but_a_confirmation_does_not(pages):
    study = open_study(pages)
    study.send("forecasts", forecast("e", "m", 0.5))
    visitor = Visitor(study)
    review = visitor.submit(visitor.get(RESOLVE), {"status": "void", "reason": "Flooded"})
    visitor.cookie = aged(study, 13 * 3600)
    asked = visitor.submit(review)
    assert (asked.status_code, filled_in(asked)["reason"]) == (401, ["Flooded"])
    assert "confirmed" not in filled_in(asked)
    signed_in = visitor.submit(asked, {"key": study.key})
    assert (signed_in.status_code, signed_in.headers["Location"]) == (307, visitor.home + RESOLVE)
    assert study.counts()["resolutions"] == 0


@pytest.mark.parametrize(
    ("read", "text", "meant"),
    [
        (readers.number, "7 %", 0.07),
        (readers.number, "-1.5E3", -1500),
        (readers.numbers, "1, 2.5;3\n4", [1, 2.5, 3, 4]),
        (readers.duration, "1 week 2 Days", "PT777600S"),
        (readers.duration, "36h", "PT129600S"),
        (readers.instant, "2027-07-01 6:00 +02:00", "2027-07-01T06:00:00+02:00"),
        (readers.tag, "horizon = 0", "horizon:0"),
        (readers.tag, "rule:x=1", "rule:x=1"),
    ],
)
def test_what_people_type_is_understood(read, text, meant):
    assert read(text) == meant


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (readers.number, "nan"),
        (readers.numbers, "1,5 2"),
        (readers.duration, "3m"),
        (readers.duration, "7"),
    ],
)
def test_what_is_ambiguous_is_not_guessed(read, text):
    with pytest.raises(readers.Unreadable):
        read(text)


def test_a_move_confirmed_after_the_close_is_refused_and_not_left_out(pages):
    study = open_study(pages)
    organiser, later = Visitor(study), iso(study.start + DAY + HOUR)
    typed = {"closes_at": later, "note": "It starts an hour late", "reason": "Fog"}
    review = organiser.submit(organiser.get(AMEND), typed)
    study.travel_to(study.start + DAY + HOUR / 2)
    late = organiser.submit(review)
    assert (late.status_code, study.items("amendments")) == (409, [])
    assert filled_in(late)["closes_at"] == [later]
    assert "closes_at" not in filled_in(organiser.get(AMEND))


def test_closing_an_event_twice_gives_one_receipt(pages):
    study = open_study(pages)
    organiser = Visitor(study)
    review = organiser.submit(organiser.get(AMEND), {"close_now": "true", "reason": "Kick-off"})
    done, again = organiser.submit(review), organiser.submit(review)
    assert (done.status_code, again.status_code, len(study.items("amendments"))) == (200, 200, 1)
    assert "It is entry 2 in the study's log" in said(again.text)


@pytest.mark.parametrize("visibility", ["public", "private"])
def test_typing_outlives_signing_in_with_the_wrong_key(pages, visibility):
    study = open_study(pages, visibility=visibility)
    form = Visitor(study).get(RESOLVE)
    for key in (study.new_key("analyst"), Study(pages).new_key("resolver")):
        wrong = Visitor(study.using(key=key["key"]))
        asked = wrong.submit(form, {"status": "void", "reason": "Flooded"})
        assert asked.status_code in (403, 404)
        assert filled_in(asked)["reason"] == ["Flooded"]
        assert wrong.submit(asked, {"key": study.key}).status_code == 307
