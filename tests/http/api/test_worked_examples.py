"""Small inputs whose right answers are known."""

from math import log

import pytest
from pytest import approx

from tests.support.studies import (
    PAST,
    Study,
    by_model,
    correction,
    dispute,
    event,
    forecast,
    history,
    iso,
    outcome,
    refused,
    void,
)

ABC = {"kind": "categorical", "outcomes": ["A", "B", "C"]}
THREE = [0.8, 0.3, 0.01], [True, False, True]
LIKELY_A = [{"A": 0.7, "B": 0.2, "C": 0.1}], ["A"]


@pytest.mark.parametrize(
    ("forecasts", "outcomes", "plan", "fields", "brier", "log_loss"),
    [
        ([0.7], [True], {}, {}, 0.09, 0.356675),
        ([0.7], [False], {}, {}, 0.49, 1.203973),
        ([0.51], [True], {}, {}, 0.2401, -log(0.51)),
        ([0.99], [True], {}, {}, 0.0001, -log(0.99)),
        ([0.4], [True], {}, {}, 0.36, -log(0.4)),
        ([1], [True], {}, {}, 0, 0),
        ([0.5, 0.5, 0.5], [True, False, False], {}, {}, 0.25, 0.693147),
        ([1e-20], [True], {}, {}, 1, 46.051702),
        (*THREE, {}, {}, 0.370033, 1.728330),
        (*THREE, {"brier_scale": "sum", "log_base": "2"}, {}, 0.740067, 2.493452),
        (*THREE, {"brier_scale": "mean"}, {}, 0.370033, 1.728330),
        (*LIKELY_A, {}, ABC, 0.14, 0.356675),
        (*LIKELY_A, {"brier_scale": "half"}, ABC, 0.07, 0.356675),
        (*LIKELY_A, {"brier_scale": "mean"}, ABC, 0.046667, 0.356675),
        (
            [{"cat": 0.2, "dog": 0.8}],
            ["dog"],
            {},
            ABC | {"outcomes": ["dog", "cat"]},
            0.08,
            0.223144,
        ),
        ([dict.fromkeys("ABC", 0.333)], ["B"], {}, ABC, 2 / 3, log(3)),
    ],
)
def test_scores(server, forecasts, outcomes, plan, fields, brier, log_loss):
    [row] = history(server, outcomes, {"m": forecasts}, plan, **fields).board()["models"]
    assert row["scores"] == approx({"brier": brier, "log": log_loss}, abs=1e-6)


def test_ranked_probability_score_follows_the_registered_order(server):
    stated = {"low": 0.7, "mid": 0.2, "high": 0.1}
    plan, labels = {"primary_score": "rps"}, ["low", "mid", "high"]
    board = history(
        server, ["high"], {"m": [stated]}, plan, kind="ordinal", outcomes=labels
    ).board()
    assert board["models"][0]["scores"]["rps"] == approx((0.7**2 + 0.9**2) / 2)
    assert board["benchmark"]["scores"]["rps"] == approx((1 / 9 + 4 / 9) / 2)


def test_infinite_loss_is_infinite_everywhere_and_ranks_last(server):
    study = history(server, [True], {"sure": [0], "vague": [0.01]}, {"primary_score": "log"})
    vague, sure = study.board()["models"]
    assert (vague["rank"], sure["rank"], sure["model"]) == (1, 2, "sure")
    assert sure["scores"] == {"brier": 1, "log": "Infinity"}
    assert (sure["skill"]["log"], sure["infinite_at"], sure["clipped"]) == ("-Infinity", ["e0"], 0)
    assert (study.csv("leaderboard")[1]["log"], study.csv("leaderboard")[1]["skill_log"]) == (
        "Infinity",
        "-Infinity",
    )
    assert study.items("losses", model="sure")[0]["log"] == "Infinity"
    assert study.csv("losses", model="sure")[0]["log"] == "Infinity"


def test_the_clip_changes_only_log_loss_and_is_counted(server):
    study = history(server, [True], {"m": [0]}, {"clip": 1e-6})
    [row] = study.board()["models"]
    assert row["scores"] == approx({"brier": 1, "log": 13.815511})
    assert row["clipped"] == 1
    assert study.items("forecasts")[0]["probability"] == 0
    assert study.items("losses")[0]["clipped"] is True


def test_skill_against_a_perfect_benchmark_is_null_with_a_reason(server):
    plan = {"benchmark": {"kind": "constant", "probability": 1}}
    board = history(server, [True], {"m": [0.7]}, plan).board()
    [row] = board["models"]
    assert row["skill"] == {"brier": None, "log": None}
    assert row["reasons"]["skill.brier"] == "zero_reference_loss"
    assert (row["scores"]["brier"], board["benchmark"]["scores"]["brier"]) == approx((0.09, 0))


@pytest.mark.parametrize(
    ("values", "status"),
    [((0.7, 0.2, 0.1), 201), ((0.333,) * 3, 201), ((0.5, 0.3, 0.195), 201), ((0.5, 0.3, 0.3), 422)],
)
def test_the_sum_check_is_neither_too_strict_nor_too_lax(server, values, status):
    study = Study(server, mode="retrospective", **ABC)
    study.send("events", event("e"))
    row = forecast("e", "m", dict(zip("ABC", values, strict=True)))
    assert study.post("forecasts", row).status_code == status


def test_a_second_outcome_needs_a_correction(server):
    study = history(server, [True], {"m": [0.8]})
    response = study.post("resolutions", outcome("e0", False))
    assert refused(response, 409) == [(0, "event", "already_resolved")]
    board = study.board()
    assert (board["origins"]["scored"], board["models"][0]["scores"]["brier"]) == approx((1, 0.04))


def test_duplicate_rows_are_refused_by_naming_both(server):
    study = history(server, [None, None], {})
    rows = [forecast("e0", "m", 0.6), forecast("e1", "m", 0.5), forecast("e0", "m", 0.7)]
    faults = refused(study.post("forecasts", rows), 422)
    assert faults == [(0, "event", "duplicate_row"), (2, "event", "duplicate_row")]
    assert study.items("forecasts") == []


def test_a_withdrawn_outcome_takes_its_scores_and_each_state_can_be_replayed(server):
    study = history(server, [True], {"m": [0.8]})
    boards = [study.board()]
    for change in (dispute("e0"), outcome("e0", False)):
        study.send("resolutions", correction(change))
        boards.append(study.board())
    assert [board["models"][0]["scores"]["brier"] for board in boards] == approx([0.04, None, 0.64])
    assert boards[1]["origins"]["disputed"] == 1
    assert [study.board(**board["as_of"]) for board in boards] == boards


def test_a_void_leaves_the_board(server):
    study = history(server, [True, True], {"m": [0.8, 0.1]})
    study.send("resolutions", correction(void("e1")))
    board = study.board()
    assert board["models"][0]["scores"]["brier"] == approx(0.04)
    assert (board["origins"]["scored"], board["origins"]["void"]) == (1, 1)
    assert [warning["code"] for warning in board["warnings"]] == ["voided_after_outcome"]


def test_a_date_is_refused_and_an_offset_is_applied(server):
    study = Study(server, mode="retrospective")
    row = event("e", PAST) | {"resolves_at": "2027-01-05T00:00:00Z"}
    response = study.post("events", row | {"closes_at": "2027-01-03"})
    assert refused(response, 422) == [(0, "closes_at", "invalid_time")]
    study.send("events", row | {"closes_at": "2027-01-03T00:00:00-10:00"})
    assert study.items("events")[0]["closes_at"] == "2027-01-03T10:00:00Z"


def test_models_are_compared_on_a_common_sample(server):
    board = history(
        server, [True, True], {"A": [0.9, 0.1], "B": [0.8]}, {"min_coverage": 0.5}
    ).board()
    rows = by_model(board)
    assert (board["origins"]["scored"], board["origins"]["unmatched"]) == (1, 1)
    assert (rows["A"]["scores"]["brier"], rows["B"]["scores"]["brier"]) == approx((0.01, 0.04))
    assert (rows["B"]["coverage"], rows["B"]["missing"]) == (0.5, 1)


def test_ids_stay_exactly_as_sent(server):
    study = Study(server, mode="retrospective")
    ids = ["01", "1", "1.0", "é", "e\u0301", " x", "X", "x", "a/b?c#d", "'; DROP TABLE events; --"]
    study.send("events", *(event(id) for id in ids))
    assert [row["id"] for row in study.items("events")] == ids
    assert [study.items("events", event=id)[0]["id"] for id in ids] == ids
    assert study.items("events")[0]["closes_at"] == iso(PAST)
