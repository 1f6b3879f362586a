"""Every page and read at once: what is sealed or private stays in, and users' text stays text."""

import html
import re
from contextlib import closing
from urllib.parse import quote

import pytest

from tests.support.peers.visitors import Visitor, said, send
from tests.support.studies import (
    DAY,
    Study,
    amendment,
    event,
    forecast,
    notice,
    outcome,
    withdrawal,
)

PAGES = [
    *("", "?by=site", "/board", "/summary", "/badge.svg", "/events", "/events?state=owed"),
    *("/events?q=hunch", "/event?event=open", "/event?event=open&lead_time=P30D"),
    *("/event?event=open&benchmark=ann", "/event?event=open&model_version=1", "/event?event=past"),
    *("/model?model=ann", "/model?model=pool", "/pair?a=ann&b=bob", "/charts/skill"),
]
READS = [
    *("status", "changes", "origins", "origins?missing=ann", "origins?lead_time=P30D", "losses"),
    *("events?model=ann", "events?model=ann&state=owed", "forecasts", "models", "leaderboard"),
]
POOL = {"combinations": [{"id": "pool", "kind": "linear", "members": ["ann", "bob"]}]}
OWN_TO_A_STUDY = re.compile(
    r's-[0-9a-f]{12}|\d\d:\d\d[\d:.]*|\d{4}-\d\d-\d\d|\d+ \w{3} \d{4}|_by":"\w+'
)


def running(pages, sealed, plan=POOL, **fields):
    """One event is scored, and `ann` has sent the `sealed` row of another, which is open."""
    study = Study(pages, plan, **fields)
    closes = {"past": study.start + DAY, "open": study.start + 9 * DAY}
    study.travel_to(study.start + DAY / 4)
    study.send("events", *(event(id, at, tags={"site": id}) for id, at in closes.items()))
    study.travel_to(study.start + DAY / 2)
    study.send("forecasts", *(forecast(id, m, 0.6) for id in closes for m in ("ann", "bob")))
    study.travel_to(study.start + 3 * DAY)
    study.send("resolutions", outcome("past", True))
    study.acting_as("model", models=["ann"]).send("forecasts", sealed)
    return study


def addresses(study):
    return [f"/studies/{study.id}{page}" for page in PAGES] + [
        f"/v1/studies/{study.id}/{read}" for read in READS
    ]


@pytest.mark.parametrize("plan", [POOL, {"timing": "time_averaged"}], ids=["pool", "averaged"])
def test_nobody_can_tell_one_sealed_row_from_another(pages, plan):
    def seen(sealed):
        study = running(pages, sealed, plan, visibility="public")
        rival = Visitor(study.acting_as("model", models=["bob"]))
        replies = [send(pages, "GET", address, rival.cookie) for address in addresses(study)]
        assert sum(reply.status_code != 200 for reply in replies) <= 4 * (plan != POOL)
        return [OWN_TO_A_STUDY.sub("", reply.text) for reply in replies]

    withdrawn = seen(withdrawal("open", "ann"))
    updated = seen(forecast("open", "ann", 0.93, rationale="A hunch"))
    for address, one, other in zip(PAGES + READS, withdrawn, updated, strict=True):
        assert re.split("[<,]", one) == re.split("[<,]", other), address


def test_a_private_study_looks_like_one_that_does_not_exist(pages):
    study = running(pages, withdrawal("open", "ann"))
    stranger = Visitor(study.using(key=Study(pages).new_key("organiser")["key"]))
    for address in addresses(study):
        for cookie in (None, stranger.cookie):
            hidden, absent = (
                send(pages, "GET", each, cookie, {"Origin": "http://example.test"})
                for each in (address, address.replace(study.id, "s-" + "0" * 12))
            )
            assert hidden.status_code == absent.status_code >= 401
            assert OWN_TO_A_STUDY.sub("", hidden.text) == OWN_TO_A_STUDY.sub("", absent.text)
            assert "Access-Control-Allow-Origin" not in hidden.headers


def test_markup_in_any_field_stays_text(pages):
    text = "\"'><mark>"
    study = Study(pages, title=text, description=text, visibility="public")
    closes, name = study.start + DAY, quote(text)
    study.send("events", *(event(id, closes, tags={"site": id}) for id in (text, "other")))
    study.send("amendments", amendment(text, question=text, note=text, reason=text))
    study.send("notices", notice("retitle", title=text + "!", reason=text))
    stated = {"rationale": text, "model_version": text, "data_version": text}
    study.send("forecasts", forecast(text, text, 0.7, **stated), forecast(text, "b", 0.6))
    study.send("models", {"model": text, "owner": text, "description": text})
    study.travel_to(closes + 2 * DAY)
    study.send("resolutions", outcome(text, True, source=text))
    organiser = Visitor(study)
    for page in (
        *("", "?by=site", "/board", "/summary", "/badge.svg", f"/share?tag=site:{name}"),
        *(f"/events?q={name}", f"/model?model={name}", f"/pair?a=b&b={name}"),
        *(f"/{each}?event={name}" for each in ("event", "forecast", "resolve", "amend")),
    ):
        shown = organiser.get(page).raise_for_status().text
        assert ("&lt;mark&gt;" in shown, "<mark" in shown) == (True, False), page
    assert "<mark" not in study.get("report", format="html").raise_for_status().text


def test_the_list_gives_its_summaries_without_a_script(open_site):
    with closing(open_site("sqlite")) as site:
        server = site.serve()
        running(server, withdrawal("open", "ann"), visibility="public", title="Open to all")
        running(server, withdrawal("open", "ann"), title="Kept private")
        link = re.search('<noscript><p><a href="([^"]+)', send(server, "GET", "/").text)[1]
        page = said(send(server, "GET", html.unescape(link)).text)
    assert re.search("Open to all .* lead.* 1 origin scored. Next deadline: ", page)
    assert ("Kept private" in page, page.count("Next deadline")) == (False, 1)
