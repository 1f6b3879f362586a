"""An open event can move, and keeps its id and its forecasts."""

import pytest

from forecast_ledger.records import limits
from tests.support.proofs import download, faults, key_of, verify
from tests.support.studies import (
    DAY,
    HOUR,
    PLAN,
    Study,
    amendment,
    event,
    forecast,
    history,
    iso,
    move,
    ok,
    outcome,
    refused,
    void,
)

SECRET = 0.73519


@pytest.fixture
def study(server):
    """Two events that close together, forecast in one request."""
    study = Study(server, {"min_coverage": 0})
    study.closes_at = study.start + 2 * DAY
    study.send("events", *(event(id, study.closes_at) for id in "ab"))
    study.acting_as("model", models=["m"]).send(
        "forecasts", forecast("a", "m", SECRET), forecast("b", "m", 0.25)
    )
    return study


def exported(study):
    """Whether an export shows the secret, and how many forecasts it opens and seals."""
    export = download(study)
    report = verify(export, key_of(study))
    assert faults(report) == []
    return str(SECRET).encode() in export, report["export"]["opened"], report["export"]["sealed"]


def test_a_postponed_event_stays_open_and_sealed_until_its_new_close(study):
    study.send("amendments", move("a", study.closes_at + 5 * DAY))
    study.travel_to(study.closes_at + DAY)
    assert [row["sealed"] for row in study.items("forecasts")] == [True, False]
    assert exported(study) == (False, 1, 1)
    study.send("forecasts", forecast("a", "other", 0.5))

    study.travel_to(study.closes_at + 6 * DAY)
    study.send("resolutions", outcome("a", True))
    assert exported(study) == (True, 3, 0)
    [loss] = study.items("losses", model="m")
    assert (loss["origin"], loss["probability"]) == (iso(study.closes_at + 5 * DAY), SECRET)


def test_closing_now_refuses_what_follows_and_opens_what_came_before(study):
    receipt = study.send("amendments", amendment("a", close_now=True))
    late = study.post("forecasts", forecast("a", "m", 0.98))
    assert refused(late, 409) == [(0, "event", "event_closed")]
    assert study.items("events", event="a")[0]["closes_at"] == receipt["recorded_at"]
    assert exported(study) == (True, 1, 1)
    before = download(study, position=receipt["position"] - 1)
    assert str(SECRET).encode() not in before


def test_the_forecast_at_a_lead_time_follows_the_close(server):
    study = Study(server, {"lead_times": ["P1D"]})
    study.send("events", event("e", study.start + 2 * DAY))
    study.send("forecasts", forecast("e", "m", 0.2))
    study.travel_to(study.start + DAY + HOUR)
    study.send("forecasts", forecast("e", "m", 0.9))
    assert study.board()["origins"]["open"] == 1  # The earlier pick is now remembered.
    study.send("amendments", move("e", study.start + 3 * DAY))
    study.travel_to(study.start + 5 * DAY)
    study.send("resolutions", outcome("e", True))
    assert study.items("losses", model="m")[0]["probability"] == 0.9


def test_a_base_rate_waits_for_an_outcome_until_its_amended_due_time(server):
    study = Study(server, {"benchmark": {"kind": "base_rate"}})
    days = {"early": 1, "late": 4}
    study.send("events", *(event(id, study.start + day * DAY) for id, day in days.items()))
    study.send("forecasts", *(forecast(id, "m", 0.5) for id in days))
    study.send("amendments", amendment("early", resolves_at=study.start + 5 * DAY))
    study.travel_to(study.start + 3 * DAY)
    study.send("resolutions", outcome("early", True))
    study.travel_to(study.start + 6 * DAY)
    study.send("resolutions", outcome("late", True))
    assert study.items("losses", model="@benchmark", event="late")[0]["probability"] == 0.5


def test_nothing_reopens_and_nothing_moves_once_an_outcome_may_be_known(study):
    later = study.closes_at + 9 * DAY
    study.send("events", event("c", study.closes_at + 5 * DAY))
    study.send("resolutions", outcome("a", True), void("b"))
    assert refused(study.post("amendments", [move("a", later), move("b", later)]), 409) == [
        (0, "event", "already_resolved"),
        (1, "event", "event_void"),
    ]
    study.travel_to(study.closes_at + 6 * DAY)
    for row in (move("c", later), amendment("c", resolves_at=later)):
        assert refused(study.post("amendments", row), 409) == [(0, "event", "event_closed")]
    assert study.send("amendments", amendment("c", note="Played behind closed doors"))["count"] == 1


def test_bad_amendments_say_what_to_send(study):
    later = study.closes_at + 9 * DAY
    for row, fault in [
        (amendment("a"), ("closes_at", "missing")),
        ({"event": "a", "close_now": True}, ("reason", "missing")),
        (amendment("nope", close_now=True), ("event", "unknown_event")),
        (amendment("a", closes_at=later, close_now=True), ("close_now", "not_allowed")),
        (amendment("a", closes_at=study.start), ("closes_at", "in_the_past")),
        (amendment("a", closes_at=later), ("resolves_at", "resolves_before_closing")),
    ]:
        assert refused(study.post("amendments", row), 422) == [(0, *fault)]
    for role in ("resolver", "analyst"):
        assert study.acting_as(role).post("amendments", move("a", later)).status_code == 403


def test_history_cannot_be_moved(server):
    study = history(server, [], {})
    study.send("events", event("e", study.start + DAY))
    moved = study.post("amendments", move("e", study.start + 2 * DAY))
    assert refused(moved, 422) == [(0, "closes_at", "not_allowed")]


def test_a_question_changes_only_before_it_is_forecast_and_later_takes_notes(study):
    study.send("events", event("typo", study.closes_at))
    defined = study.counts()["entries"] - 1
    study.send("amendments", amendment("typo", question="Will it rain?"))
    study.send("forecasts", forecast("typo", "m", 0.5))
    for id in ("a", "typo"):
        replaced = study.post("amendments", amendment(id, question="Will it snow?"))
        assert refused(replaced, 409) == [(0, "question", "already_forecast")]
    noted = study.send("amendments", amendment("typo", note="Hail counts"))

    [listed] = study.items("events", event="typo")
    assert listed["question"] == "Will it rain?"
    assert listed["notes"] == [{"note": "Hail counts", "recorded_at": noted["recorded_at"]}]
    assert "Will it rain?" in study.get("report").text
    [then] = study.items("events", event="typo", position=defined)
    assert (then["question"], then["notes"]) == ("Will typo happen?", None)


def test_sending_the_same_files_again_adds_nothing(study):
    later = study.closes_at + 5 * DAY
    rows = [move("a", later), move("b", study.closes_at)]
    assert [study.send("amendments", *rows)["count"] for _ in range(2)] == [1, 0]
    for closes_at in (study.closes_at, later):
        assert study.send("events", event("a", closes_at))["skipped"] == 1
    unamended = study.post("events", event("b", later))
    assert refused(unamended, 409) == [(0, "id", "already_defined")]


def test_a_file_of_amendments_can_be_sent_again_after_later_ones(study):
    study.send("events", event("c", study.closes_at), event("d", study.closes_at))
    rows = [
        amendment("a", close_now=True),
        amendment("b", note="On a neutral ground"),
        amendment("c", question="Who wins?"),
    ]
    study.send("amendments", *rows)
    study.send("forecasts", forecast("c", "m", 0.5))
    study.send("amendments", *(amendment(id, note="Later news") for id in "abc"))
    assert study.send("amendments", *rows)["skipped"] == 3

    for first, second in [
        (move("d", study.closes_at + DAY), move("d", study.closes_at + 2 * DAY)),
        (amendment("d", question="Who wins?"), amendment("d", question="Who loses?")),
    ]:
        assert [study.send("amendments", row)["count"] for row in (first, second, first)] == [1] * 3
    assert exported(study) == (True, 1, 2)


def test_an_event_that_was_closed_before_it_opened_can_be_sent_as_it_is_listed(study):
    defined = event("c", study.closes_at, opens_at=iso(study.closes_at - HOUR))
    study.send("events", defined)
    closed_at = study.send("amendments", amendment("c", close_now=True))["recorded_at"]
    assert study.send("events", defined | {"closes_at": closed_at})["skipped"] == 1


def test_an_event_takes_only_so_many_amendments(study):
    for number in range(limits.AMENDMENTS):
        study.send("amendments", amendment("a", note=str(number)))
    one_more = study.post("amendments", amendment("a", note="More"))
    assert refused(one_more, 422) == [(0, "event", "too_long")]


def windowed(server):
    """A plan that ends on day 2, whose origins come 30 days before an event closes."""
    study = Study(server)
    window = {"ends_at": iso(study.start + 2 * DAY), "lead_times": ["P30D"], "settlement": "P1D"}
    ok(study.post("plans", PLAN | window))
    return study


def test_moving_an_event_into_the_window_does_not_reopen_a_final_board(server):
    study = windowed(server)
    study.send("events", event("e", study.start + 40 * DAY))
    study.travel_to(study.start + 10 * DAY)
    final = study.board(plan=2)
    study.send("amendments", move("e", study.start + 31 * DAY))
    assert final["final"]
    assert study.board(plan=2) == final


def test_moving_the_last_event_out_makes_a_board_final_then_and_not_earlier(server):
    study = windowed(server)
    study.send("events", event("e", study.start + 31 * DAY))
    study.travel_to(study.start + 10 * DAY)
    before = study.board(plan=2)
    receipt = study.send("amendments", move("e", study.start + 40 * DAY))
    after = study.board(plan=2)
    assert (before["final"], after["final"]) == (False, True)
    assert after["final_at"] == receipt["recorded_at"]
    assert study.board(plan=2, **before["as_of"]) == before


def test_an_event_keeps_when_it_opened(study):
    study.send("events", event("c", study.closes_at, opens_at=iso(study.start)))
    assert [row["opens_at"] for row in study.items("events")] == [None, None, iso(study.start)]
    assert exported(study) == (False, 0, 2)
    backwards = event("d", study.closes_at, opens_at=iso(study.closes_at + HOUR))
    assert refused(study.post("events", backwards), 422) == [(0, "opens_at", "empty_window")]
