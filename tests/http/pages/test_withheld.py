"""Whoever is told that a verdict is withheld can get to the origins that hold it up."""

import csv
import html
import re
import shlex
from datetime import date

import pytest

from forecast_ledger import score
from tests.support.file_commands import run
from tests.support.peers.visitors import Visitor, said, send
from tests.support.studies import DAY, HOUR, Study, event, forecast, history, outcome

LINK = re.compile('href="([^"]+)">See what holds up the verdict')
SKIPPING = {
    "a": [None if n % 5 == 4 else 0.62 + n % 3 / 100 for n in range(300)],
    "b": [0.99 if n % 5 == 4 else 0.6 - n % 2 / 100 for n in range(300)],
}
"""`a` is ahead, but skipped every fifth origin, where `b` did very well."""


def followed(study, page):
    visitor = Visitor(study)
    text = visitor.get(page).text
    assert "origins?" not in said(text)
    return send(study.server, "GET", html.unescape(LINK.search(text)[1]), visitor.cookie).text


@pytest.fixture(scope="module")
def overdue(pages):
    """A lone model, with half of its outcomes overdue."""
    study, ids = Study(pages), [f"e{n}" for n in range(300)]
    closes = [study.start + (1 + n // 3) * DAY for n in range(300)]
    study.send("events", *(event(*each, horizon=HOUR) for each in zip(ids, closes, strict=True)))
    study.send("forecasts", *(forecast(id, "a", 0.8) for id in ids))
    study.travel_to(study.start + 102 * DAY)
    study.send("resolutions", *(outcome(id, True) for id in ids[::2]))
    return study


@pytest.fixture(scope="module")
def skipped(pages):
    return history(pages, [True] * 300, SKIPPING)


@pytest.mark.parametrize("page", ["", "/board", "/pair?a=@benchmark&b=a"])
def test_a_page_links_to_the_unsettled_events(overdue, page):
    assert "150 unsettled events" in followed(overdue, page)


def test_a_page_links_to_the_skipped_origins(skipped):
    listed = csv.DictReader(followed(skipped, "").splitlines())
    assert [row["event"] for row in listed] == [f"e{n}" for n in range(4, 300, 5)]


@pytest.mark.parametrize(("name", "count"), [("overdue", 150), ("skipped", 60)])
def test_text_gives_a_command_that_lists_them(request, name, count):
    study = request.getfixturevalue(name)
    server = "--url", study.server.url, "--key", study.key
    printed = run("leaderboard", study.id, "--exploratory", *server).stdout
    [command] = re.findall("^forecast-ledger (.*)", printed, re.M)
    listed = run(*shlex.split(command), "--format", "csv", *server).stdout
    assert len(listed.splitlines()) == 1 + count
    for path, format in [("leaderboard", "markdown"), ("report", "markdown"), ("report", "html")]:
        assert f"forecast-ledger origins {study.id} --" in study.get(path, format=format).text


def test_a_comparison_gives_that_command_only_if_a_server_made_it(skipped):
    server = "--url", skipped.server.url, "--key", skipped.key
    assert "forecast-ledger origins" in run("compare", skipped.id, "a", "b", *server).stdout
    days = [f"{date(2020, 1, 1) + n * DAY}" for n in range(300)]
    table = {"day": days, "outcome": [1] * 300, **SKIPPING}
    pair = score(table, time="day", outcome="outcome", horizon="PT1H").compare("a", "b")
    assert "60 skipped origins could reverse that" in str(pair)
    assert "forecast-ledger" not in str(pair)
