from datetime import datetime

from pytest import approx

from tests.support.studies import (
    DAY,
    HOUR,
    PAST,
    Study,
    by_model,
    correction,
    event,
    forecast,
    history,
    iso,
    ok,
    outcome,
    refused,
    registration,
    void,
)

Y = [bool(y) for y in (1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 1)]
A = [0.6, 0.4, 0.4, 0.7, 0.55, 0.2, 0.65, 0.7, 0.35, 0.9, 0.3, 0.45]
B = [0.8, 0.3, 0.6, 0.6, 0.2, 0.3, 0.9, 0.4, 0.7, 0.8, 0.1, 0.5]
W = [1, 2, 1, 1, 3, 1, 2, 1, 1, 1, 2, 1]


def brier(study, model="m", **query):
    return by_model(study.board(**query))[model]["scores"]["brier"]


def test_weights(server):
    study = history(server, Y, {"A": A, "B": B}, weights=W)
    b, a = study.board()["models"]
    assert a["scores"] == approx({"brier": 0.2075, "log": 0.5974522381})
    assert b["scores"] == approx({"brier": 0.0782352941, "log": 0.3052637439})
    rows = study.csv("losses", model="A")
    assert sum(float(row["weight"]) * float(row["brier"]) for row in rows) / sum(W) == approx(
        0.2075
    )


def test_skill_against_the_base_rate(server):
    study = Study(server, {"benchmark": {"kind": "base_rate"}}, mode="retrospective")
    study.send("events", *(event(str(n), PAST + n * DAY, horizon=HOUR) for n in range(12)))
    study.send("forecasts", *(forecast(str(n), "A", p) for n, p in enumerate(A)))
    study.send("resolutions", *(outcome(str(n), y) for n, y in enumerate(Y)))
    board = study.board()
    assert board["benchmark"]["scores"]["brier"] == approx(0.2869973813)
    assert board["models"][0]["skill"]["brier"] == approx(0.2595751257)


def test_pools_are_ranked_like_any_model(server):
    pools = [{"id": kind, "kind": kind, "members": ["A", "B"]} for kind in ("linear", "log_odds")]
    study = history(server, Y, {"A": A, "B": B}, {"combinations": pools, "models": ["A"]})
    rows = by_model(study.board())
    assert list(rows) == ["log_odds", "linear", "A"]
    assert rows["log_odds"]["scores"] == approx({"brier": 0.1384504832, "log": 0.4481225032})
    assert rows["linear"]["scores"]["brier"] == approx(0.1420833333)


def test_equal_scores_share_a_rank(server):
    models = {"c": [0.5], "b": [0.1 + 0.2 + 0.4], "a": [0.7]}
    board = history(server, [True], models).board()
    assert [(row["rank"], row["model"]) for row in board["models"]] == [
        (1, "a"),
        (1, "b"),
        (3, "c"),
    ]


def test_each_lead_time_takes_the_latest_forecast_before_its_origin(server):
    study = history(server, [True], {}, {"lead_times": ["P1D", "PT0S"], "max_age": "P2D"})
    for days, stated in [(0, 0.9), (3, 0.6), (2, 0.1), (2, 0.7)]:
        study.send("forecasts", forecast("e0", "m", stated, issued_at=iso(PAST - days * DAY)))
    assert [brier(study), brier(study, lead_time="PT0S")] == approx([0.09, 0.01])
    assert [study.board()["models"][0]["median_age"], study.board()["lead_time"]] == ["P1D", "P1D"]
    assert not study.board(lead_time="PT0S")["exploratory"]
    unplanned = study.board(lead_time="P3D")
    assert (unplanned["exploratory"], unplanned["models"][0]["scores"]["brier"]) == (
        True,
        approx(0.16),
    )
    assert study.board(lead_time="P4D")["unranked"][0]["reason"] == "low_coverage"


def test_only_the_first_lead_time_is_confirmatory(server):
    study = Study(server, {"lead_times": ["P1D", "PT0S"]})
    boards = [study.board(lead_time=lead_time) for lead_time in ("P1D", "PT0S")]
    assert [board["verdicts"]["confirmatory"] for board in boards] == [True, False]


def test_the_first_outcome_can_be_the_one_that_stands(server):
    study = history(server, [True], {"m": [0.8]}, {"corrections": "first"})
    study.send("resolutions", correction(outcome("e0", False)))
    assert brier(study) == approx(0.04)


def test_filters_are_exploratory_and_account_for_what_they_leave_out(server):
    study = Study(server, mode="retrospective")
    sites = ["airport", "airport", "a:b", "port"]
    study.send(
        "events", *(event(str(n), PAST + n * DAY, tags={"site": s}) for n, s in enumerate(sites))
    )
    study.send("forecasts", *(forecast(str(n), "m", 0.5) for n in range(4)))
    study.send(
        "forecasts", *(forecast(str(n), "m", 1 - n / 10, model_version="2") for n in range(4))
    )
    study.send("resolutions", *(outcome(str(n), True) for n in range(4)))
    assert not study.board()["exploratory"]
    for query, scored, expected in [
        ({"tag": "site:airport"}, 2, 0.005),
        ({"tag": ["site:a:b", "site:port"]}, 2, 0.065),
        ({"since": iso(PAST + DAY), "until": iso(PAST + DAY)}, 1, 0.01),
        ({"model_version": "1"}, 4, 0.25),
    ]:
        board = study.board(**query)
        assert (board["exploratory"], board["filters"].keys()) == (True, query.keys())
        assert (board["origins"]["scored"], board["excluded_by"]["filtered"]) == (
            scored,
            4 - scored,
        )
        assert brier(study, **query) == approx(expected)


def warning(study, code, **query):
    return {each["code"]: each["message"] for each in study.board(**query)["warnings"]}.get(code)


def test_a_version_is_ranked_on_its_own_span_and_a_filter_on_nothing_says_so(server):
    study = history(server, Y, {})
    rows = (forecast(f"e{n}", "m", 0.6, model_version=f"w{n // 4}") for n in range(12) if n != 5)
    study.send("forecasts", *rows)
    assert by_model(study.board(model_version="w2"))["m"]["coverage"] == 1
    assert study.board(model_version="w1")["unranked"][0]["coverage"] == 0.75
    assert warning(study, "unknown_filter", model_version="w2") is None
    assert "version 'w9'" in warning(study, "unknown_filter", model_version=["w2", "w9"])
    assert "tag 'site:x'" in warning(study, "unknown_filter", tag="site:x")
    views = {"comparison": {"a": "m", "b": "@benchmark"}, "calibration": {"model": "m"}}
    for path in ("pairs", "sensitivity", *views):
        query = views.get(path, {})
        assert "tag 'site:x'" in ok(study.get(path, tag="site:x", **query))["unknown_filter"]
        assert "unknown_filter" not in ok(study.get(path, model_version="w2", **query))


def test_the_board_names_a_model_whose_forecasts_an_organiser_sent_too(server):
    study = history(server, [True, False], {"theirs": [0.5, 0.5]})
    author = study.acting_as("model", models=["m"])
    author.send("forecasts", forecast("e0", "m", 0.6))
    author.send("forecasts", forecast("e1", "m", 0.6))
    assert warning(study, "mixed_keys") is None
    study.send("forecasts", forecast("e1", "m", 0.1))
    assert warning(study, "mixed_keys").startswith("The forecasts of 'm' came")


def test_the_board_says_when_last_minute_certainty_carries_the_lead(server):
    study = history(server, Y, {"steady": B})
    early = (forecast(f"e{n}", "m", p, issued_at=iso(PAST - DAY)) for n, p in enumerate(A))
    study.send("forecasts", *early)
    study.send("forecasts", *(forecast(f"e{n}", "m", 0.1 + 0.8 * y) for n, y in enumerate(Y)))
    assert (study.board()["models"][0]["model"], warning(study, "late_updates")) == ("m", None)
    study.send("forecasts", *(forecast(f"e{n}", "m", 0.01 + 0.98 * y) for n, y in enumerate(Y)))
    assert "'m' rests on 12 near-certain updates" in warning(study, "late_updates")


def test_a_base_rate_starts_from_its_prior_by_label(server):
    prior = {"home": 0.5, "draw": 0.2, "away": 0.3}
    plan = {"benchmark": {"kind": "base_rate", "prior": prior}}
    stated, labels = dict.fromkeys(prior, 1 / 3), {"kind": "categorical", "outcomes": list(prior)}
    study = history(server, ["draw", "home"], {"m": [stated] * 2}, plan, **labels)
    study.send("events", event("later", PAST + 9 * DAY))
    study.send("forecasts", forecast("later", "m", stated))
    study.send("resolutions", outcome("later", "away"))
    first, *_, last = (row["probabilities"] for row in study.items("losses", model="@benchmark"))
    assert (first, last) == (approx(prior), approx({"home": 0.5, "draw": 0.32, "away": 0.18}))
    response = server.post("/v1/studies", registration(plan), key=study.key)
    assert refused(response, 422) == [(None, "plan.benchmark.prior", "not_allowed")]


def test_a_final_board_never_changes(server):
    ends_at = Study(server).start + DAY
    study = Study(server, {"ends_at": iso(ends_at), "settlement": "P2D"})
    study.send("events", *(event(id, ends_at, horizon=3 * DAY) for id in ("in time", "late")))
    study.send("forecasts", forecast("in time", "m", 0.8), forecast("late", "m", 0.1))
    study.travel_to(ends_at + 4 * DAY)
    study.send("resolutions", outcome("in time", True))
    assert (study.board()["final"], study.board()["final_at"]) == (False, iso(ends_at + 5 * DAY))

    study.travel_to(ends_at + 6 * DAY)
    final = study.board()
    study.send("resolutions", outcome("late", True), correction(outcome("in time", False)))
    study.send("events", event("after", ends_at + 9 * DAY))
    study.send("forecasts", forecast("after", "newcomer", 0.5))
    assert final["final"]
    assert study.board() == study.board(**final["as_of"]) == final
    filtered = study.board(since=iso(study.start))
    assert (filtered["exploratory"], filtered["models"]) == (True, final["models"])
    later = study.board(exploratory="true")
    assert (later["final"], later["exploratory"], later["origins"]["scored"]) == (False, True, 2)


def test_voiding_an_event_with_a_mistyped_date_lets_the_board_become_final(server):
    ends_at = Study(server).start + DAY
    study = Study(server, {"ends_at": iso(ends_at), "settlement": "P2D"})
    study.send("events", event("typo", ends_at, horizon=36_500 * DAY))
    study.travel_to(ends_at + 9 * DAY)
    voided_at = datetime.fromisoformat(study.send("resolutions", void("typo"))["recorded_at"])
    assert study.board()["final_at"] == iso(voided_at + 2 * DAY)


def test_an_etag_holds_until_a_write_or_a_deadline_changes_the_board(server):
    study = Study(server)
    study.send("events", event("e", study.start + HOUR))
    for change in (
        lambda: study.send("forecasts", forecast("e", "m", 0.5)),
        lambda: study.travel_to(study.start + 2 * HOUR),
    ):
        known = {"If-None-Match": study.get("leaderboard").headers["etag"]}
        assert study.get("leaderboard", headers=known).status_code == 304
        assert study.get("leaderboard", headers=known, format="csv").status_code == 200
        change()
        assert study.get("leaderboard", headers=known).status_code == 200


def test_polling_an_unchanged_board_does_not_wait_for_the_study_s_lock(server):
    study = history(server, [True], {"m": [0.5]})
    known = {"If-None-Match": study.get("leaderboard").headers["etag"]}
    with server.site.holding_lock(study.id):
        assert study.get("leaderboard", headers=known).status_code == 304


def test_an_etag_sees_a_write_to_another_process(server, other_server):
    study = history(server, [True], {"m": [0.5]})
    known = {"If-None-Match": study.get("leaderboard").headers["etag"]}
    study.using(server=other_server).send("forecasts", forecast("e0", "m", 1))
    assert study.get("leaderboard", headers=known).json()["models"][0]["scores"]["brier"] == 0
