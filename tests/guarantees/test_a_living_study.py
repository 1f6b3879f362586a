"""Fixtures move and models come and go, and every past board still replays."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
import sqlalchemy as sa

from forecast_ledger.store.db.schema import metadata
from tests.guarantees.test_append_only import attempts
from tests.support.proofs import audit, download, faults, key_of, verify
from tests.support.studies import (
    DAY,
    HOUR,
    Study,
    amendment,
    event,
    forecast,
    iso,
    move,
    notice,
    ok,
    outcome,
    refused,
    withdrawal,
)

RESULTS, MODELS, WEEKS = ["home", "draw", "away"], ("elo", "poisson", "fan"), 6


def play_season(server, other_server):
    """Each step goes through either process. Returns the study and every board on the way."""
    seeded = random.Random(7)
    plan = {"benchmark": {"kind": "base_rate"}, "lead_times": ["PT0S", "PT6H"], "min_coverage": 0.3}
    study = Study(server, plan, kind="categorical", outcomes=RESULTS)
    boards, keys = [], {model: study.new_key("model", models=[model])["key"] for model in MODELS}

    def either(**changes):
        return study.using(server=seeded.choice([server, other_server]), **changes)

    def send(path, *rows, **changes):
        ok(either(**changes).post(path, list(rows)))
        boards.append(either().board())

    def chances():
        home, draw = seeded.randrange(20, 60) / 100, seeded.randrange(15, 35) / 100
        return {"home": home, "draw": draw, "away": 1 - home - draw}

    def saturday(week):
        return study.start + (7 * week + 3) * DAY

    send("events", *(event(f"w{w}-{m}", saturday(w)) for w in range(WEEKS) for m in range(3)))
    send("models", *({"model": model, "owner": "Lab"} for model in MODELS[:2]))
    send("amendments", amendment("w0-0", question="Who wins the opener?"))
    for week in range(WEEKS):
        for model, key in keys.items():
            owed = either().items("events", state="owed", model=model)
            soon = [row["id"] for row in owed if row["closes_at"] <= iso(saturday(week))]
            send("forecasts", *(forecast(id, model, chances()) for id in soon), key=key)
        study.travel_to(saturday(week) - 2 * HOUR)
        if week == 1:
            send("amendments", move("w1-0", saturday(3)), move("w1-1", saturday(2)))
        elif week == 2:
            send("amendments", amendment("w2-0", close_now=True), move("w1-1", saturday(4)))
            in_play = either(key=keys["fan"]).post("forecasts", forecast("w2-0", "fan", chances()))
            assert refused(in_play, 409) == [(0, "event", "event_closed")]
        elif week == 3:
            send("forecasts", withdrawal("w3-2", "elo"), key=keys["elo"])
            send("models", {"retired": True}, key=keys["fan"])
        elif week == 4:
            send("notices", notice("publish"), notice("retitle", title="The league"))
        study.travel_to(saturday(week) + 2 * DAY)
        due = either().items("events", state="overdue")
        send("resolutions", *(outcome(row["id"], seeded.choice(RESULTS)) for row in due))
    return study, boards


@pytest.fixture(scope="module")
def season(server, other_server):
    return play_season(server, other_server)


@pytest.mark.slow
def test_every_board_of_a_season_replays_in_every_process(season, server, other_server):
    study, boards = season
    assert boards[-1]["origins"]["total"] == 3 * WEEKS
    assert boards[-1]["origins"]["scored"] + boards[-1]["origins"]["unmatched"] == 3 * WEEKS
    fresh = server.site.serve()
    for through in (server, other_server, fresh):
        anyone = study.using(server=through, key=None)
        assert [anyone.board(**board["as_of"]) for board in boards] == boards
    fresh.stop()


@pytest.mark.slow
def test_every_board_of_a_season_follows_from_the_export_of_its_moment(season):
    study, boards = season
    key = key_of(study)
    for board in boards:
        assert verify(download(study, **board["as_of"]), key)["leaderboard"] == board
    assert faults(audit(study.server.site, study.id)) == []


@pytest.mark.parametrize("name", ["amendments", "models", "notices"])
@pytest.mark.slow
def test_no_statement_changes_what_was_announced(season, name):
    site = season[0].server.site
    for statement in [*attempts(site, metadata.tables[name]), f"UPDATE heads SET {name} = 0"]:
        with pytest.raises(sa.exc.IntegrityError, match="append-only"):
            site.sql(statement)


def test_a_process_that_never_saw_the_forecast_still_keeps_the_question(server, other_server):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    study.send("forecasts", forecast("e", "m", 0.5))
    elsewhere = study.using(server=other_server)
    replaced = elsewhere.post("amendments", amendment("e", question="Another?"))
    assert refused(replaced, 409) == [(0, "question", "already_forecast")]


def test_an_event_sent_again_with_its_amended_question_is_a_repeat(server, other_server):
    study = Study(server)
    defined = event("e", study.start + DAY, question="Wil it rian?")
    study.send("events", defined, event("other", study.start + DAY))
    for question in ("Will it rian?", "Will it rain?"):
        study.send("amendments", amendment("e", question=question))
    mended = defined | {"question": "Will it rain?"}
    for through in (study, study.using(server=other_server)):
        assert [through.send("events", row)["skipped"] for row in (defined, mended)] == [1, 1]
        for changed in ({"question": "Will it rian?"}, {"weight": 2}, {"id": "other"}):
            conflict = through.post("events", mended | changed)
            assert refused(conflict, 409) == [(0, "id", "already_defined")]


@pytest.mark.parametrize("change", [{"close_now": True}, {"question": "Another?"}], ids=str)
def test_an_amendment_races_a_forecast(server, other_server, at_once, change):
    study = Study(server)
    ids = [f"e{number}" for number in range(20)]
    study.send("events", *(event(id, study.start + DAY) for id in ids))
    for number, id in enumerate(ids):
        organiser = study.using(server=(server, other_server)[number % 2])
        sent, amended = at_once(
            partial(study.post, "forecasts", forecast(id, "m", 0.98)),
            partial(organiser.post, "amendments", amendment(id, **change)),
        )
        if sent.is_success and amended.is_success:
            forecast_came_first = ok(sent)["position"] < ok(amended)["position"]
            assert forecast_came_first == ("close_now" in change)
        elif "close_now" in change:
            assert refused(sent, 409) == [(0, "event", "event_closed")]
        else:
            assert refused(amended, 409) == [(0, "question", "already_forecast")]
    assert faults(verify(download(study), key_of(study))) == []


def test_a_postponement_that_waits_for_the_lock_past_the_deadline_is_late(server):
    study = Study(server)
    closes_at = datetime.now(UTC) + timedelta(seconds=1.5)
    study.send("events", event("e", closes_at))
    with ThreadPoolExecutor() as threads, server.site.holding_lock(study.id):
        waiting = threads.submit(study.post, "amendments", move("e", closes_at + DAY))
        time.sleep(max((closes_at - datetime.now(UTC)).total_seconds(), 0) + 0.05)
        assert not waiting.done()
    assert refused(waiting.result(), 409) == [(0, "event", "event_closed")]


def test_a_postponement_races_a_reader_at_the_deadline(server, other_server, at_once):
    """Either the reader is shown the forecast and the event stays closed, or neither."""
    study, microsecond = Study(server), timedelta(microseconds=1)
    reader = study.acting_as("analyst").using(server=other_server)
    for number in range(12):
        closes_at, id = study.start + (number + 1) * DAY, f"e{number}"
        study.send("events", event(id, closes_at))
        study.send("forecasts", forecast(id, "m", 0.5))
        study.travel_to(closes_at - microsecond)
        moved, _, [listed] = at_once(
            partial(study.post, "amendments", move(id, closes_at + 99 * DAY)),
            partial(reader.using(key=study.key).send, "models", {"model": id, "owner": "Lab"}),
            partial(reader.items, "forecasts", event=id),
        )
        assert listed["sealed"] or not moved.is_success
        assert not moved.is_success or ok(moved)["recorded_at"] == iso(closes_at)
    assert faults(verify(download(study), key_of(study))) == []
