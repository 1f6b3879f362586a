"""Every link of any study leads to a page, and the figures behind the charts are the board's."""

import html
import re
from xml.etree import ElementTree

import pytest

from tests.support.studies import history, outcome

BROWSER = {"Accept": "text/html"}


def headline(study, query=""):
    page = study.server.get(f"/studies/{study.id}{query}").raise_for_status().text
    return html.unescape(re.search(r"<h1>(.*?)</h1>", page, re.S)[1])


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        (["sharp", "blunt"], "sharp is the best model."),
        (["sharp"], "sharp beats the benchmark."),
        (["blunt"], "blunt is worse than the benchmark."),
        (["sharp", "copy", "blunt"], "copy and sharp tie for the lead."),
        (["blunt", "awful"], "blunt is the best model. Every model trails the benchmark."),
        (["gappy"], "Outcomes are in, but no model can be ranked."),
    ],
)
def test_the_headline_says_what_is_shown(pages, models, expected):
    outcomes = [day % 2 == 0 for day in range(60)]
    given = {"sharp": 0.8, "copy": 0.8, "blunt": 0.4, "awful": 0.1, "gappy": 0.8}

    def column(model):
        right = [given[model] + day % 7 / 100 for day in range(60)]
        stated = [p if happened else 1 - p for p, happened in zip(right, outcomes, strict=True)]
        return stated[:5] if model == "gappy" else stated

    assert headline(history(pages, outcomes, {m: column(m) for m in models})) == expected


@pytest.mark.parametrize(
    ("outcomes", "models", "plan", "weights"),
    [
        ([True, False], {"sure": [0.0, 1.0], "also": [0.0, 0.5]}, {"primary_score": "log"}, None),
        (
            [True, True],
            {"a": [1.0, 1.0], "b": [0.5, 0.6]},
            {"benchmark": {"kind": "model", "model": "a"}},
            None,
        ),
        (
            [True, False],
            {"a": [0.0, 0.5], "b": [0.5, 0.6]},
            {"primary_score": "log", "benchmark": {"kind": "model", "model": "a"}},
            None,
        ),
        (
            [True, False, None],
            {"a": [0.6, None, 0.5], "b": [0.5] * 3},
            {"matching": "benchmark_fill", "min_coverage": 0},
            None,
        ),
        (
            [True, False],
            {"a": [0.6, None], "b": [0.5] * 2},
            {"combinations": [{"id": "pool", "kind": "linear", "members": ["a", "b"]}]},
            None,
        ),
        ([True, False], {"a": [0.6, 0.1], "b": [0.5] * 2}, {}, [0, 0]),
        ([None], {"a": [0.6]}, {}, None),
    ],
    ids=[
        "infinite",
        "perfect benchmark",
        "infinite benchmark",
        "filled",
        "unranked",
        "weightless",
        "unresolved",
    ],
)
def test_every_link_of_an_awkward_study_works(pages, outcomes, models, plan, weights):
    study = history(pages, outcomes, models, plan, weights=weights)
    waiting, seen = [f"/studies/{study.id}"], set()
    while waiting:
        path = waiting.pop()
        reply = pages.get(path, headers=BROWSER)
        assert reply.status_code == 200, (path, reply.text[-600:])
        if "/charts/" in path:
            assert ElementTree.fromstring(reply.text).tag.endswith("svg")
        shown = reply.text.split("</head>")[-1].split("</main>")[0]
        assert not re.search(r"\b(nan|inf|None(?! [a-z]))\b", shown), path
        for link in map(
            html.unescape, re.findall(r'(?:href|src)="(/[^"]*studies/[^"]+)', reply.text)
        ):
            moved_on = "position=" in link and not re.search("/charts/|/report", link)
            if not moved_on and (name := re.sub(r"&at=[^&]+", "", link)) not in seen:
                seen.add(name)
                waiting.append(link)
    assert len(seen) > 5


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("?plan=9", 422, "Ask for a plan from 1 to 1"),
        ("?lead_time=soon", 422, "lead_time"),
        ("/model?model=nobody", 422, "No model is called"),
        ("/event?event=nothing", 404, "no event with this id"),
        ("/nowhere", 404, "There is nothing here"),
    ],
)
def test_a_bad_address_gets_a_page_that_says_why(pages, rain, path, status, words):
    reply = pages.get(f"/studies/{rain.id}{path}", headers=BROWSER)
    assert (reply.status_code, reply.headers["content-type"][:9]) == (status, "text/html")
    assert words in reply.text
    assert "default-src 'none'" in reply.headers["content-security-policy"]


def test_a_remembered_chart_changes_with_the_study(pages):
    study = history(pages, [True, False, None], {"a": [0.9, 0.2, 0.9]})
    path = f"/studies/{study.id}/charts/skill"
    before, position = pages.get(path), study.board()["as_of"]["position"]
    assert pages.get(path, headers={"If-None-Match": before.headers["etag"]}).status_code == 304
    study.send("resolutions", outcome("e2", False))
    assert pages.get(path).text != before.text
    assert pages.get(path, params={"position": position}).text == before.text


def test_a_link_that_gained_a_tracker_still_opens_its_view(pages, rain):
    page = f"/studies/{rain.id}?primary_score=log"
    reply = pages.get(f"{page}&utm_source=news&fbclid=x", headers=BROWSER)
    assert (reply.status_code, reply.headers["location"]) == (303, page)
    assert pages.get(f"{page}&utm_source=news&tga=a:b", headers=BROWSER).status_code == 422
