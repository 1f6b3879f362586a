"""What other sites may take from a study, the list of studies, and the browsable API."""

import html
import re
from xml.etree import ElementTree

import pytest

from tests.support.peers.visitors import Visitor, said, send
from tests.support.studies import DAY, Study, event, forecast, history, ok, outcome

SHARED = [
    "/studies/{}/badge.svg",
    "/studies/{}/board",
    "/v1/studies/{}/leaderboard?format=markdown",
]
ELSEWHERE = {"Origin": "https://example.test"}


@pytest.mark.parametrize("path", SHARED)
def test_only_a_public_study_is_open_to_other_sites(pages, path):
    study = history(pages, [True], {"secret": [0.9]})
    path = path.format(study.id)
    anonymous, keyed = (pages.get(path, key=key, headers=ELSEWHERE) for key in (None, study.key))
    assert (anonymous.status_code, keyed.status_code) == (401, 200)
    for reply in (anonymous, keyed):
        assert "Access-Control-Allow-Origin" not in reply.headers
    assert ("frame-ancestors 'none'" in keyed.headers.get("Content-Security-Policy", "")) == (
        "/v1/" not in path
    )

    study.send("notices", {"kind": "publish", "reason": "The paper is out"})
    public = pages.get(path, key=None, headers=ELSEWHERE)
    assert (public.headers["Access-Control-Allow-Origin"], "secret" in public.text) == ("*", True)
    assert "Access-Control-Allow-Credentials" not in public.headers


def test_another_site_may_poll_but_not_send_a_key_or_write(pages, rain):
    def preflight(method):
        headers = ELSEWHERE | {"Access-Control-Request-Method": method}
        return pages.request("OPTIONS", f"/v1/studies/{rain.id}/events", key=None, headers=headers)

    assert preflight("GET").headers["Access-Control-Allow-Headers"] == "If-None-Match"
    assert "Access-Control-Allow-Origin" not in preflight("POST").headers


def test_only_the_bare_board_can_be_framed(rain):
    for page in ("", "/board", "/share", "/resolve?event=e0"):
        reply = Visitor(rain).get(page)
        framed = "frame-ancestors" not in reply.headers["Content-Security-Policy"]
        assert (framed, "<form" not in reply.text) == (page == "/board",) * 2


def test_the_badge_and_the_markdown_claim_what_the_board_does(pages, rain):
    leader = rain.board()["models"][0]["model"]
    badge = ElementTree.fromstring(Visitor(rain).get("/badge.svg").text)
    headline, standing, lead = (text for text in badge.itertext())
    assert (standing, lead) == ("Not pre-registered", f"{leader} leads (possibly best)")
    assert headline in rain.get("leaderboard", format="markdown").text
    awkward = history(pages, [True], {"<a> & b": [0.9]})
    assert (
        "<a> & b leads"
        in ElementTree.fromstring(Visitor(awkward).get("/badge.svg").text).itertext()
    )


def test_a_study_s_summary_has_its_leader_state_and_next_deadline(pages):
    study = Study(pages, {"lead_times": ["P1D"]})
    first, last = study.start + 2 * DAY, study.start + 9 * DAY
    study.send("events", event("a", first), event("b", first), event("c", last))
    study.send("forecasts", forecast("a", "ann", 0.9), forecast("a", "bob", 0.2))
    study.travel_to(first + 2 * DAY)
    study.send("resolutions", outcome("a", True))
    summary, origin = said(Visitor(study).get("/summary").text), last - DAY
    assert f"Not final. 1 origin scored. 1 overdue. Next deadline: {origin.day} " in summary
    assert "ann" in summary
    assert send(pages, "GET", "/?page=999").headers["Location"] == "/"


def test_the_api_page_has_every_operation_and_no_broken_or_outside_link(pages):
    page, document = send(pages, "GET", "/docs").text, ok(pages.get("/openapi.json"))
    ids = set(re.findall(r' id="([^"]+)"', page))
    operations = [each for path in document["paths"].values() for each in path.values()]
    assert {each["operationId"] for each in operations} <= ids
    addresses = set(map(html.unescape, re.findall(r' (?:href|src)="([^"]+)"', page)))
    assert {each[1:] for each in addresses if each[0] == "#"} <= ids
    assert all(re.match("#|/(?!/)|data:", each) for each in addresses)
