"""No forecast or resolution exists without a locked plan, and the organiser must choose it."""

import pytest

from tests.support.studies import (
    DAY,
    HOUR,
    PLAN,
    Study,
    event,
    forecast,
    ok,
    outcome,
    refused,
    registration,
)


@pytest.mark.parametrize("choice", ["primary_score", "benchmark", "clip"])
def test_the_three_choices_have_no_default(server, choice):
    body = registration()
    del body["plan"][choice]
    assert refused(server.post("/v1/studies", body), 422) == [(None, f"plan.{choice}", "missing")]
    for path, row in (("forecasts", forecast("e", "m", 0.5)), ("resolutions", outcome("e", True))):
        assert server.post(f"/v1/studies/{body['id']}/{path}", row).status_code == 404


def test_a_plan_cannot_be_edited(server):
    study = Study(server)
    changed = registration({"primary_score": "log"}, id=study.id)
    assert refused(server.post("/v1/studies", changed), 409) == [(None, "id", "already_defined")]
    for method in ("PUT", "PATCH", "DELETE"):
        for path in ("", "/plans", "/events", "/forecasts", "/resolutions"):
            assert server.request(method, f"/v1/studies/{study.id}{path}").status_code == 405
    assert study.board()["plan"] == study.registered["plan"]


def test_the_plan_is_the_first_entry_with_every_default_written_out(server):
    plan = Study(server, kind="categorical").registered["plan"]
    assert plan == plan | {
        "number": 1,
        "position": 0,
        "clip": None,
        "brier_scale": "sum",
        "log_base": "e",
        "matching": "intersection",
        "min_coverage": 0.8,
        "lead_times": ["PT0S"],
        "corrections": "latest",
        "settlement": "P30D",
        "period": "P1D",
        "alpha": 0.05,
    }


def test_a_later_plan_counts_only_origins_after_its_own_lock(server):
    study = Study(server)
    study.send("events", event("early", study.start + HOUR), event("late", study.start + DAY))
    study.send("forecasts", forecast("early", "m", 0.9), forecast("late", "m", 0.6))
    study.travel_to(study.start + 2 * HOUR)
    assert ok(study.post("plans", PLAN | {"primary_score": "log"}), 201)["number"] == 2
    study.travel_to(study.start + 3 * DAY)
    study.send("resolutions", outcome("early", True), outcome("late", True))

    first, second = study.board(), study.board(plan=2)
    assert (first["origins"]["scored"], first["plans_tried"]) == (2, 2)
    assert (second["origins"]["scored"], second["excluded_by"]["before_lock"]) == (1, 1)
    assert not second["exploratory"]
    assert [plan["primary_score"] for plan in study.items("plans")] == ["brier", "log"]


def test_a_later_plan_for_history_counts_everything_and_is_exploratory(server):
    study = Study(server, mode="retrospective")
    study.send("events", event("e"))
    study.send("forecasts", forecast("e", "m", 0.5))
    study.send("resolutions", outcome("e", True))
    ok(study.post("plans", PLAN), 201)
    board = study.board(plan=2)
    assert (board["origins"]["scored"], board["exploratory"], board["pre_registered"]) == (
        1,
        True,
        False,
    )
