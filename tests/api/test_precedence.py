"""Heavy work gives way to writes, but only while there are some, and never for good."""

import time
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from forecast_ledger.api.precedence import Pace, Writers


def work():
    """Enough to earn the longest pause."""
    until = time.thread_time() + 0.12
    while time.thread_time() < until:
        pass


@pytest.fixture
def threads():
    with ThreadPoolExecutor(1) as threads:
        yield threads


def test_after_heavy_work_the_next_waits_for_the_writes(threads):
    pace = Pace(writers := Writers())
    with writers:
        pace.run(work)
        following = threads.submit(pace.run, lambda: "done")
        assert not wait([following], 0.05).done
    assert following.result() == "done"


def test_work_in_parts_waits_between_them(threads):
    pace, done = Pace(writers := Writers()), []
    with writers:
        parts = pace.between(iter("ab"))
        job = threads.submit(pace.run, lambda: [(work(), done.append(part)) for part in parts])
        while not done:
            time.sleep(0.01)
        time.sleep(0.3)
        assert done == ["a"]
    job.result()
    assert done == ["a", "b"]


def test_work_that_delayed_no_write_owes_nothing(monkeypatch):
    pace = Pace(writers := Writers())
    pace.run(work)
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("It paused."))
    with writers:
        assert pace.run(lambda: "done") == "done"


def test_writes_that_never_stop_do_not_shut_other_work_out(threads):
    pace = Pace(writers := Writers())
    with writers:
        pace.run(work)
        assert threads.submit(pace.run, lambda: "done").result(30) == "done"
