"""No reply to another reader tells a sealed value from another, or from a withdrawal."""

import re
from datetime import UTC, datetime

import pytest

from tests.support.studies import (
    DAY,
    HOUR,
    PLAN,
    Study,
    event,
    forecast,
    move,
    ok,
    outcome,
    withdrawal,
)

SEALED = {
    "another value, with a rationale": lambda id: forecast(id, "a", 0.99, rationale="Why " * 500),
    "a quote": lambda id: forecast(id, "a", None, bid=0.1, ask=0.2),
    "a withdrawal": lambda id: withdrawal(id, "a"),
}
RULE = {"id": "r", "model": "b", "market": "a", "margin": 0, "cost": 0}
QUERIES = {
    "events": ["state=owed&model=a", "model=a"],
    "forecasts": ["model=a", "format=csv"],
    "comparison": ["a=a&b=b"],
    "conditional": ["a=a&b=b&covariate=x"],
    "calibration": ["model=a"],
    "report": ["format=html"],
}
PAGES = [
    *("", "/events", "/event?event=moved", "/event?event=decided", "/model?model=a"),
    *("/pair?a=a&b=b", "/board", "/summary", "/badge.svg"),
]
_VARYING = re.compile(
    r"\+[0-9a-f]{8}\+|(?<![.\d])[A-Za-z\d+/]{16,}"  # Keys and hashes.
    r"|\d\d:\d\d(:\d\d(\.\d+)?)?"  # When the study was registered.
)


@pytest.fixture(scope="module")
def served(open_site):
    site = open_site("sqlite")
    yield site.serve()
    site.close()


def replies(server, sealed_row):
    """All that a stranger can ask for, without the ids, times and hashes."""
    plan = {"lead_times": ["P2D", "PT0S"], "min_coverage": 0, "decision_rules": [RULE]}
    study = Study(server, plan, visibility="public")
    ok(study.post("plans", PLAN | {"timing": "time_averaged"}))
    today = datetime(2090, 1, 1, tzinfo=UTC)
    study.travel_to(today)
    days = {"closed": 4, "moved": 4, "decided": 7, "open": 20}
    events = (
        event(id, today + n * DAY, horizon=HOUR, covariates={"x": n}) for id, n in days.items()
    )
    study.send("events", *events)
    study.send("forecasts", *(forecast(id, model, 0.4) for id in days for model in "ab"))
    study.acting_as("model", models=["a"]).send("forecasts", *map(sealed_row, list(days)[1:]))
    study.send("amendments", move("moved", today + 7 * DAY))
    study.travel_to(today + 6 * DAY)
    study.send("resolutions", outcome("closed", True), outcome("decided", True))

    operations = ok(server.get("/openapi.json"))["paths"]
    names = [
        path.removeprefix("/v1/studies/{study}/")
        for path, methods in operations.items()
        if "get" in methods and path.count("{") == 1 and "{study}/" in path and "/log" not in path
    ]
    paths = [f"/studies/{study.id}{page}" for page in PAGES] + [
        f"/v1/studies/{study.id}/{name}?{query}{plan}"
        for name in names
        for query in ["", *QUERIES.get(name, [])]
        for plan in ("", "&plan=2")
    ]
    got = {path.replace(study.id, ""): server.get(path, key=None) for path in paths}
    assert [got[f"/studies/{page}"].status_code for page in PAGES] == [200] * len(PAGES)
    assert all(got[f"/v1/studies//{n}?{q}"].is_success for n in QUERIES for q in QUERIES[n])
    return {
        path: _VARYING.sub("", reply.text.replace(study.id, "-")) for path, reply in got.items()
    }


@pytest.fixture(scope="module")
def plain(served):
    return replies(served, lambda id: forecast(id, "a", 0.01))


@pytest.mark.slow
@pytest.mark.parametrize("name", SEALED)
def test_every_reply_is_the_same_whatever_is_sealed(served, plain, name):
    other = replies(served, SEALED[name])
    for path, text in plain.items():
        assert other[path] == text, path
