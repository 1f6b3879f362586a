"""A result is a pure function of a prefix of the log and an instant, and states both."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from tests.support.studies import (
    DAY,
    HOUR,
    Study,
    correction,
    event,
    forecast,
    history,
    iso,
    outcome,
    refused,
)


def test_every_earlier_reply_can_be_replayed_byte_for_byte_by_another_process(server, other_server):
    study, replies = Study(server, {"benchmark": {"kind": "base_rate"}}), []
    for step in [
        lambda: study.send("events", *(event(f"e{n}", study.start + n * DAY) for n in (1, 3))),
        lambda: study.send("forecasts", forecast("e1", "a", 0.8), forecast("e3", "a", 0.3)),
        lambda: study.travel_to(study.start + DAY + HOUR),
        lambda: study.send("resolutions", outcome("e1", True)),
        lambda: study.travel_to(study.start + 2 * DAY + HOUR),
        lambda: study.send("forecasts", forecast("e3", "b", 0.1)),
        lambda: study.travel_to(study.start + 9 * DAY),
        lambda: study.send("resolutions", outcome("e3", False), correction(outcome("e1", False))),
    ]:
        step()
        paths = ("leaderboard", "losses", "origins", "events", "forecasts", "resolutions")
        replies += [(path, study.get(path)) for path in paths]
    elsewhere = study.using(server=other_server)
    for path, reply in reversed(replies):
        assert elsewhere.get(path, **reply.json()["as_of"]).content == reply.content


def test_a_position_or_an_instant_alone_names_a_moment(server):
    study = history(server, [None], {"m": [0.8]})
    receipt = study.send("resolutions", outcome("e0", True))
    moment = {"position": receipt["position"], "at": receipt["recorded_at"]}
    just_before = iso(datetime.fromisoformat(moment["at"]) - timedelta(microseconds=1))
    assert study.board(position=moment["position"])["as_of"] == moment
    assert study.board(at=moment["at"])["as_of"] == moment
    earlier = study.board(at=just_before)
    assert (earlier["as_of"]["position"], earlier["origins"]["scored"]) == (
        moment["position"] - 1,
        0,
    )


@pytest.mark.parametrize(
    ("moment", "field"),
    [
        (lambda study: {"position": 99}, "position"),
        (lambda study: {"at": iso(study.start + DAY)}, "at"),
        (lambda study: {"at": iso(study.start - DAY)}, "at"),
        (lambda study: {"position": 2, "at": iso(study.start)}, "position"),
        (lambda study: {**study.board()["as_of"], "position": 1}, "position"),
    ],
)
def test_a_moment_that_never_was_is_refused(server, moment, field):
    study = history(server, [True], {"m": [0.8]})
    response = study.get("leaderboard", **moment(study))
    assert refused(response, 422) == [(None, field, "no_such_moment")]


def test_a_reader_waits_for_a_write_that_may_be_stamped_before_its_instant(server):
    study = Study(server)
    with ThreadPoolExecutor() as threads, server.site.holding_lock(study.id):
        reading = threads.submit(study.board)
        time.sleep(0.3)
        assert not reading.done()
    assert reading.result()["as_of"]["position"] == 0


def test_no_write_is_stamped_before_an_instant_that_a_reader_was_given(server):
    study = Study(server)
    given = study.board()["as_of"]["at"]
    [(stored,)] = server.site.sql("SELECT clock FROM heads WHERE study = :id", id=study.id)
    assert iso(stored) == given
    # The study's clock is now ahead of the wall clock, as it is when that jumps back.
    study.travel_to(study.start + DAY)
    given = datetime.fromisoformat(study.board()["as_of"]["at"])
    receipt = study.send("events", event("e", study.start + 2 * DAY))
    assert datetime.fromisoformat(receipt["recorded_at"]) > given


def test_boards_read_during_a_rush_of_writes_all_replay(server, other_server, at_once):
    study = history(server, [True], {"m": [0.5]})

    def write():
        return [study.send("forecasts", forecast("e0", "m", n / 40)) for n in range(40)]

    def read():
        return [study.using(server=other_server).board() for _ in range(20)]

    *_, boards = at_once(write, write, read)
    assert [study.board(**board["as_of"]) for board in boards] == boards


def test_a_resolution_is_on_the_board_of_another_process_at_once(server, other_server):
    study = history(server, [None] * 10, {"m": [0.8] * 10})
    for number in range(10):
        study.send("resolutions", outcome(f"e{number}", True))
        assert study.using(server=other_server).board()["origins"]["scored"] == number + 1
