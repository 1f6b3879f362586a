"""What-ifs and sensitivity through HTTP."""

import json
import math

import pytest
from pytest import approx

from tests.support.studies import (
    DAY,
    PAST,
    Study,
    by_model,
    correction,
    dispute,
    event,
    forecast,
    history,
    iso,
    ok,
    outcome,
    refused,
    void,
)

RESULTS = {
    **{path: {} for path in ("leaderboard", "pairs", "sensitivity", "report", "decisions")},
    "comparison": {"a": "a", "b": "b"},
    "conditional": {"a": "a", "b": "b"},
    "calibration": {"model": "a"},
}
# One certain miss costs `a` little on Brier, and everything on log loss.
BOLD = {"a": [1, 1, 1, 1, 0], "b": [0.52] * 5}


def test_a_what_if_changes_the_board_and_says_what_was_locked(server):
    study = history(server, [True] * 5, BOLD)
    planned = study.board()
    board = study.board(primary_score="log", clip=0.01, benchmark="0.8")
    assert [row["model"] for row in board["models"]] == ["b", "a"]
    assert by_model(board)["a"]["scores"]["log"] == approx(-math.log(0.99**4 * 0.01) / 5)
    assert board["benchmark"]["scores"]["brier"] == approx(0.04)
    assert board["what_if"]["clip"] == {"locked": None, "used": 0.01}
    assert board["what_if"]["benchmark"]["locked"] == {"kind": "uniform"}
    assert board["models"] == study.board(**board["filters"])["models"]
    assert study.board(**planned["as_of"]) == planned
    assert (planned["models"][0]["model"], "what_if" in planned) == ("a", False)


def test_every_result_marks_a_what_if_and_gives_it_its_own_tag(server):
    study = history(server, [True] * 5, BOLD, {"covariates": ["x"]})
    what_ifs = [{"primary_score": "brier"}, {"clip": "none"}, {"clip": 0.1}, {"benchmark": "b"}]
    for path, query in RESULTS.items():
        tags = [study.get(path, **query).headers["etag"]]
        for what_if in what_ifs:
            reply = study.get(path, **query, **what_if, headers={"If-None-Match": ", ".join(tags)})
            assert ok(reply, 200)["exploratory"], path
            tags.append(reply.headers["etag"])
        assert study.get(path, **query, headers={"If-None-Match": tags[0]}).status_code == 304
    for path in ("losses", "origins", "trades"):
        assert ok(study.get(path, clip=0.1))["exploratory"]
    assert max(row["log"] for row in study.items("losses", clip=0.1)) == approx(math.log(10))


@pytest.mark.parametrize(
    ("query", "field", "code"),
    [
        ({"primary_score": "rps"}, "primary_score", "not_allowed"),
        *(({"clip": clip}, "clip", "invalid_number") for clip in ("0", "0.5", "nan", "tight")),
        ({"benchmark": "nobody"}, "benchmark", "unknown_model"),
        ({"benchmark": '{"kind": "model", "model": "nobody"}'}, "benchmark", "unknown_model"),
        ({"benchmark": '{"kind":'}, "benchmark", "unknown_model"),
        ({"benchmark": '{"kind": "base_rate", "by": "site"}'}, "benchmark.by", "unknown_choice"),
        ({"benchmark": "70"}, "benchmark.probability", "out_of_range"),
        ({"benchmark": "x=0.5,y=0.5"}, "benchmark.probability", "missing"),
        ({"benchmark": "uniform"}, "benchmark", "ambiguous_benchmark"),
    ],
)
def test_a_what_if_is_held_to_the_rules_of_a_plan(server, query, field, code):
    study = history(server, [True], {"uniform": [0.9]})
    assert refused(study.get("leaderboard", **query), 422) == [(None, field, code)]
    named = study.board(benchmark=json.dumps({"kind": "model", "model": "uniform"}))
    assert named["benchmark"]["scores"]["brier"] == approx(0.01)


def variations(study, **query):
    found = ok(study.get("sensitivity", **query))
    shown = ("affected", "leaders", "leader_changes")
    return found, {each["kind"]: tuple(map(each.get, shown)) for each in found["variations"]}


def test_the_lead_may_depend_on_the_score_or_the_matching(server):
    found, kinds = variations(history(server, [True] * 5, BOLD))
    assert (found["board"]["leaders"], found["robust"]) == (["a"], False)
    assert kinds["score"] == (5, ["b"], True)
    assert kinds["matching"] == kinds["first_outcomes"] == (0, ["a"], False)

    skipping = history(server, [True] * 5, {"a": [0.9] * 4 + [None], "b": [0.85] * 5})
    found, kinds = variations(skipping)
    assert kinds["matching"] == (1, ["b"], True)
    assert found["variations"][1]["best_score"] == approx(0.0225)
    assert found["variations"][1]["rank_of_leader"] == 2
    assert variations(history(server, [True], {"a": [0.9], "b": [0.8]}))[0]["robust"] is True
    assert variations(Study(server))[0]["robust"] is None


@pytest.mark.parametrize("rule", ["latest", "first"])
def test_the_lead_may_depend_on_corrections(server, rule):
    study = history(
        server, [False, True], {"a": [0.9, 0.6], "b": [0.1, 0.5]}, {"corrections": rule}
    )
    study.send("resolutions", correction(outcome("e0", True)))
    kind, leader = ("first_outcomes", "b") if rule == "latest" else ("latest_outcomes", "a")
    assert variations(study)[1][kind] == (1, [leader], True)
    study.send("resolutions", correction(dispute("e0")))
    assert variations(study)[1][kind] == (1, [leader], True)


def test_the_lead_may_depend_on_what_was_taken_out(server):
    models = {"a": [0.9, 0.4, 0.4, 0], "b": [0.3, 0.9, 0.9, 1]}
    study = history(server, [True, False, None, None], models)
    study.send("resolutions", correction(outcome("e1", True)), void("e3"))
    study.send("resolutions", correction(void("e1")), outcome("e2", True, known_at=iso(PAST)))
    found, kinds = variations(study)
    assert kinds["first_outcomes"] == (0, ["a"], False)
    assert kinds["voided_put_back"] == kinds["known_early_put_back"] == (1, ["a"], False)
    assert kinds["both_put_back"] == (2, ["b"], True)
    assert [each["best_score"] for each in found["variations"][-4:-1]] == approx(
        [0.185, 0.185, 0.17]
    )
    assert kinds["unsettled_at_worst"] == (3, ["b"], True)


def test_an_outcome_after_a_void_that_stands_was_not_voided_after_it(server):
    study = history(server, [True, None], {"a": [0.9, 0.1]}, {"corrections": "first"})
    study.send("resolutions", void("e1"))
    study.send("resolutions", correction(outcome("e1", True)))
    assert study.board()["warnings"] == []
    assert variations(study)[1]["voided_put_back"] == (0, ["a"], False)


def test_an_open_event_is_never_put_back(server):
    study = Study(server)
    study.send("events", event("open", study.start + DAY))
    study.send("forecasts", forecast("open", "a", 0.9))
    study.send("resolutions", outcome("open", True))
    study.send("resolutions", correction(void("open")))
    assert {each["scored"] for each in variations(study)[0]["variations"]} == {0}


def test_a_model_of_probabilities_may_be_called_persistence(server):
    board = history(server, [True], {"persistence": [0.9]}).board(benchmark="persistence")
    assert board["benchmark"]["scores"]["brier"] == approx(0.01)
