"""Comparisons and the board's verdicts, as a client sees them."""

from itertools import accumulate

import pytest
from pytest import approx

from tests.support.simulated import vectors
from tests.support.studies import (
    DAY,
    HOUR,
    PAST,
    Study,
    by_model,
    event,
    forecast,
    history,
    iso,
    ok,
    outcome,
    refused,
)

Y = [bool(y) for y in vectors.Y]
MODELS = {"A": vectors.A.tolist(), "B": vectors.B.tolist()}


def compare(study, a="A", b="B", **query):
    return ok(study.get("comparison", a=a, b=b, **query))


def repeated(times):
    return Y * times, {name: column * times for name, column in MODELS.items()}


@pytest.mark.parametrize(
    ("overlap", "query", "statistic", "p_value"),
    [
        (1, {"variance": "hln"}, 2.931261055, 0.01365957487),
        (2, {"variance": "hln"}, 3.656729509, 0.003776091441),
        (3, {"variance": "hln"}, 3.843517393, 0.002729889044),
        (2, {"variance": "bartlett"}, 3.053915359, 0.01097051935),
        (4, {"variance": "bartlett"}, 3.150444712, 0.00923486009),
        (1, {"variance": "hln", "score": "log"}, 2.946727505, 0.0132869245),
    ],
)
def test_rs_dm_test(server, overlap, query, statistic, p_value):
    result = compare(history(server, Y, MODELS, {"max_overlap": overlap}), **query)
    test = result["diebold_mariano"]
    assert (test["statistic"], test["p_value"]) == approx((statistic, p_value), abs=1e-8)
    assert (test["better"], test["confirmatory"], result["overlap"]) == ("B", False, overlap)
    assert result["exploratory"] == ("score" in query)


def test_differences_by_period_and_the_sequence(server):
    result = compare(history(server, *repeated(10)))
    assert (result["origins"], result["periods"], result["overlap"]) == (120, 120, 1)
    assert result["mean_difference"] == approx(0.1175)
    assert result["anytime"]["interval"] == approx([0.068664181, 0.162692556], abs=1e-8)
    assert result["verdict"] == "B is better than A."
    points, differences = result["by_period"][:12], vectors.DIFFERENCES.tolist()
    assert [point["mean_difference"] for point in points] == approx(differences)
    assert [point["cumulative_difference"] for point in points] == approx(
        [*accumulate(differences)]
    )
    assert points[1]["start"] == iso(PAST + DAY)


def test_a_long_curve_is_thinned_and_keeps_its_totals(server):
    result = compare(history(server, *repeated(90), weights=vectors.WEIGHTS.tolist() * 90))
    points, curve = result["by_period"], result["anytime"]["curve"]
    assert (len(points), len(curve), curve[-1]["periods"]) == (1000, 200, 1080)
    assert sum(point["origins"] for point in points) == 1080
    assert result["mean_difference"] == approx(0.1292647059)
    assert points[-1]["cumulative_difference"] == approx(0.1292647059 * 17 * 90)


def test_the_overlap_comes_from_the_events_and_names_the_longest(server):
    study = Study(server, mode="retrospective")
    study.send(
        "events",
        *(
            event(f"e{i}", PAST + i * DAY, horizon=d * DAY)
            for i, d in enumerate([1, 3, 1, 1, 1, 1])
        ),
    )
    study.send("forecasts", *(forecast(f"e{i}", "A", 0.6) for i in range(6)))
    study.send("resolutions", *(outcome(f"e{i}", Y[i]) for i in range(6)))
    result = compare(study, b="@benchmark")
    assert (result["overlap"], result["overlap_set_by"]) == (3, "e1")


@pytest.mark.parametrize(
    ("outcomes", "a", "b", "plan", "reason", "anytime_reason"),
    [
        ([True, None], [None, 0.5], [0.5, 0.5], {}, "no_data", "no_data"),
        (Y[:8], MODELS["A"][:8], MODELS["B"][:8], {}, "insufficient_data", None),
        (Y, MODELS["A"], MODELS["A"], {}, "identical", "identical"),
        ([True] * 30, [0.3] * 30, [0.9] * 30, {}, "zero_variance", None),
        (Y, [0] * 12, MODELS["B"], {"primary_score": "log"}, "infinite_loss", "infinite_loss"),
        (Y, [0] * 12, [0] * 12, {"primary_score": "log"}, "infinite_loss", "infinite_loss"),
        ([True], [1], [0.5], {"primary_score": "log"}, "insufficient_data", "unbounded_loss"),
    ],
)
def test_degenerate_cases_give_null_with_a_reason(
    server, outcomes, a, b, plan, reason, anytime_reason
):
    study = history(server, outcomes, {"A": a, "B": b}, plan | {"anytime": "range_adaptive"})
    response = study.get("comparison", a="A", b="B")
    test = ok(response)["diebold_mariano"]
    assert (test["reason"], test["statistic"], test["interval"]) == (reason, None, None)
    assert test["p_value"] == (1 if reason == "identical" else None)
    assert response.json()["anytime"]["reason"] == anytime_reason
    assert "NaN" not in response.text + study.get("leaderboard").text + study.get("pairs").text


def test_a_negative_variance_is_reported_and_never_retried_without_overlap(server):
    a, b = [0.3**0.5, 0] * 15, [0, 0.1**0.5] * 15
    a[0] = 0.5
    study = history(server, [False] * 30, {"A": a, "B": b}, {"max_overlap": 2})
    test = compare(study, variance="hln")["diebold_mariano"]
    assert (test["reason"], test["p_value"]) == ("negative_variance", None)
    assert test["fallback"] == compare(study)["diebold_mariano"]
    assert test["fallback"]["p_value"] > 0


def test_the_pairs_own_origins(server):
    study = history(server, Y, MODELS | {"C": [None, *[0.5] * 11], "rare": [0.5, *[None] * 11]})
    on_board, own = compare(study), compare(study, scope="pair")
    assert (on_board["origins"], own["origins"]) == (11, 12)
    assert on_board["anytime"] == own["anytime"]
    unranked = compare(study, b="rare")
    assert (unranked["scope"], unranked["origins"]) == ("pair", 1)


def test_an_unknown_model_or_score_is_refused(server):
    study = history(server, Y, MODELS)
    assert refused(study.get("comparison", a="A", b="Z"), 422) == [(None, "b", "unknown_model")]
    response = study.get("comparison", a="A", b="B", score="rps")
    assert refused(response, 422) == [(None, "score", "not_allowed")]


def test_a_live_board_is_anytime_valid_until_it_is_final(server):
    first = Study(server).start.replace(hour=6) + 2 * DAY
    study = Study(server, {"ends_at": iso(first + 120 * DAY), "settlement": "P9D"})
    outcomes, models = repeated(10)
    study.send("events", *(event(f"e{i}", first + i * DAY, horizon=HOUR) for i in range(120)))
    study.send(
        "forecasts", *(forecast(f"e{i}", m, p) for m in models for i, p in enumerate(models[m]))
    )
    study.travel_to(first + 121 * DAY)
    study.send("resolutions", *(outcome(f"e{i}", y) for i, y in enumerate(outcomes)))

    board, result = study.board(), compare(study)
    assert (
        board["verdicts"].items()
        >= {"kind": "anytime", "method": "asymptotic", "better": "B"}.items()
    )
    assert [row["possibly_best"] for row in board["models"]] == [True, False]
    assert (result["anytime"]["confirmatory"], result["diebold_mariano"]["confirmatory"]) == (
        True,
        False,
    )
    assert result["verdict"] == "B is better than A so far."

    study.travel_to(first + 130 * DAY)
    final = study.board()
    how = {"kind": "fixed_sample", "set_method": "holm", "confirmatory": True}
    assert final["verdicts"].items() >= how.items()
    assert by_model(final)["B"]["set_p_value"] == 1
    assert compare(study)["diebold_mariano"]["confirmatory"]
    assert not compare(study, variance="hln")["diebold_mariano"]["confirmatory"]
    assert not study.board(since=iso(first + DAY))["verdicts"]["confirmatory"]
    assert study.board(**board["as_of"]) == board


def test_an_open_events_forecasts_change_nothing_not_even_by_being_there(server):
    first = Study(server).start.replace(hour=6) + 3 * DAY

    def results(sealed):
        study = Study(server, {"lead_times": ["P1D"]})
        study.send("events", *(event(f"e{i}", first + i * DAY, horizon=HOUR) for i in range(13)))
        rows = (forecast(f"e{i}", m, p) for m in MODELS for i, p in enumerate(MODELS[m]))
        study.send("forecasts", *rows, *(forecast("e12", m, p) for m, p in sealed.items()))
        study.travel_to(first + 12 * DAY - HOUR)
        study.send("resolutions", *(outcome(f"e{i}", y) for i, y in enumerate(Y)))
        verdicts = [row["advantage_interval"] for row in study.board()["models"]]
        return verdicts, compare(study)["anytime"], ok(study.get("pairs"))["pairs"]

    unforecast = results({})
    assert unforecast[1]["pending_periods"] == 1
    assert unforecast == results({"A": 0.01, "B": 0.99}) == results({"A": 0.5})


def test_the_tables_carry_the_verdicts_and_two_processes_agree(server, other_server):
    outcomes, models = repeated(5)
    study = history(server, outcomes, models | {"C": [0.6, 0.4, 0.5, 0.5, 0.7] * 12})
    board = study.board()
    assert board["verdicts"]["confirmatory"] is False
    best, line = board["models"][0], study.csv("leaderboard")[0]
    assert [float(line["skill_lower"]), float(line["skill_upper"])] == best["skill_interval"]
    assert (line["beats_benchmark"], line["rank_upper"], line["method"]) == ("true", "1", "ewc")
    pairs = study.csv("pairs")
    assert [(row["a"], row["b"]) for row in pairs] == [("B", "A"), ("B", "C"), ("A", "C")]
    assert float(pairs[0]["mean_difference"]) == approx(-0.1175)
    for path, query in [("leaderboard", {}), ("pairs", {}), ("calibration", {"model": "A"})]:
        here, there = (
            s.get(path, **query, **board["as_of"])
            for s in (study, study.using(server=other_server))
        )
        assert (here.status_code, here.content) == (200, there.content)


def test_a_pair_is_tested_with_its_fills_and_shown_without_them_on_request(server):
    plan = {"matching": "benchmark_fill", "benchmark": {"kind": "model", "model": "market"}}
    models = {"a": [0.9, None, None], "b": [0.8, 0.8, 0.8], "market": [None, 0.6, None]}
    study = history(server, [True] * 3, models, plan | {"min_coverage": 0})
    filled, own = (compare(study, "a", "b", scope=scope) for scope in ("board", "pair"))
    assert (filled["origins"], filled["filled_a"], filled["filled_b"]) == (1, 1, 0)
    assert (own["origins"], own["filled_a"], own["mean_difference"]) == (1, 0, approx(-0.03))
    assert (own["tested_origins"], own["estimate"]) == (2, approx((0.01 + 0.16) / 2 - 0.04))
