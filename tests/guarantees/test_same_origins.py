"""A board scores everyone on one set of origins, and accounts for every other."""

from pytest import approx

from tests.support.studies import (
    DAY,
    HOUR,
    Study,
    by_model,
    dispute,
    event,
    forecast,
    history,
    iso,
    outcome,
    void,
)

SKIPPER = {"steady": [0.8, 0.8, 0.8, 0.8, 0.8], "skipper": [0.81, 0.81, 0.81, 0.81, None]}


def test_every_origin_has_exactly_one_state(server):
    study = Study(server, {"min_coverage": 0.5})
    soon, ids = study.start + HOUR, ["void", "disputed", "pending", "unmatched", "scored"]
    study.send("events", *(event(id, soon) for id in ["excluded", *ids]))
    study.send("events", event("open", soon + 9 * DAY), event("not due", soon, horizon=9 * DAY))
    study.send("forecasts", *(forecast(id, "a", 0.9) for id in ids))
    study.send("forecasts", forecast("scored", "b", 0.6))
    study.travel_to(soon + 2 * DAY)
    study.send(
        "resolutions",
        outcome("excluded", True, known_at=iso(study.start)),
        void("void"),
        dispute("disputed"),
        *(outcome(id, True) for id in ("not due", "unmatched", "scored")),
    )
    listed = {row["event"]: row["state"] for row in study.items("origins")}
    assert listed == {id: id for id in listed} | {"not due": "pending"}
    assert study.board()["origins"] == {
        "total": 8,
        "excluded": 1,
        "void": 1,
        "open": 1,
        "disputed": 1,
        "pending": 2,
        "unmatched": 1,
        "scored": 1,
    }


def test_skipping_a_hard_event_takes_it_from_everyone_and_is_shown(server):
    study = history(server, [True, True, True, True, False], SKIPPER)
    board = study.board()
    assert by_model(board)["steady"]["scores"]["brier"] == approx(0.04)
    assert {
        (row["event"], *row["missing"]) for row in study.items("origins", state="unmatched")
    } == {("e4", "skipper")}
    assert {row["event"] for row in study.items("losses")} == {"e0", "e1", "e2", "e3"}


def test_benchmark_fill_scores_a_gap_as_the_benchmark(server):
    study = history(server, [True] * 5, SKIPPER, {"matching": "benchmark_fill"})
    steady, skipper = study.board()["models"]
    assert (steady["model"], steady["filled"], skipper["filled"], skipper["missing"]) == (
        "steady",
        0,
        1,
        1,
    )
    assert skipper["scores"]["brier"] == approx((4 * 0.19**2 + 0.25) / 5)
    [gap] = (row for row in study.items("losses") if row["filled"])
    assert (gap["event"], gap["probability"], gap["model_version"]) == ("e4", 0.5, None)


def test_the_board_warns_when_the_matching_rule_picks_the_leader(server):
    outcomes = [True, True, True, True, True]
    warnings = history(server, outcomes, SKIPPER).board()["warnings"]
    assert warnings[0] == {
        "code": "leader_depends_on_matching",
        "message": "Under benchmark_fill matching, 'steady' would lead.",
    }
    assert (
        history(server, [True, True, True, False, False], SKIPPER).board()["warnings"][0]["message"]
        == "Under benchmark_fill matching, 'skipper' would lead."
    )
    assert history(server, [True, True, True, False, True], SKIPPER).board()["warnings"] == []


def test_a_dead_model_cannot_empty_the_board(server):
    models = {"alive": [0.8] * 3, "dead": [0.9], "outsider": [0.9] * 3}
    board = history(server, [True] * 3, models, {"models": ["alive", "dead", "absent"]}).board()
    assert (list(by_model(board)), board["origins"]["scored"]) == (["alive"], 3)
    assert [(row["model"], row["reason"], row["coverage"]) for row in board["unranked"]] == [
        ("absent", "low_coverage", 0),
        ("dead", "low_coverage", approx(1 / 3)),
        ("outsider", "not_in_plan", 1),
    ]


def test_a_gap_in_the_benchmark_is_unmatched_under_either_rule(server):
    plan = {"benchmark": {"kind": "model", "model": "market"}, "matching": "benchmark_fill"}
    study = history(server, [True, False], {"m": [0.8, 0.8], "market": [0.6]}, plan)
    board = study.board()
    assert (board["origins"]["unmatched"], board["benchmark"]["missing"]) == (1, 1)
    assert by_model(board)["m"]["skill"]["brier"] == approx(1 - 0.04 / 0.16)
    assert study.items("origins", event="e1")[0]["missing"] == ["@benchmark"]
