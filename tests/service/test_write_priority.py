"""Heavy work gives way to writes, but only while they are moving, and never for good."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from forecast_ledger.service.load import write_priority
from forecast_ledger.service.load.write_priority import Throttle, Writers


def work():
    """Enough to earn the longest pause."""
    until = time.thread_time() + 0.12
    while time.thread_time() < until:
        pass


@pytest.fixture
def threads():
    with ThreadPoolExecutor(1) as threads:
        yield threads


@pytest.fixture
def never_stuck(monkeypatch):
    """So that one write that waits can stand for a stream of them."""
    monkeypatch.setattr(write_priority, "_STUCK_SECONDS", 3600)


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("It paused."))


@pytest.mark.usefixtures("never_stuck")
def test_after_heavy_work_the_next_waits_for_the_writes(threads):
    pace = Throttle(writers := Writers())
    with writers:
        pace.run(work)
        following = threads.submit(pace.run, lambda: "done")
        assert not wait([following], 0.05).done
    assert following.result() == "done"


@pytest.mark.usefixtures("never_stuck")
def test_work_in_parts_waits_between_them(threads):
    pace, first, second = Throttle(writers := Writers()), threading.Event(), threading.Event()
    with writers:
        parts = pace.between(iter([first, second]))
        threads.submit(pace.run, lambda: [(work(), part.set()) for part in parts])
        assert first.wait(30)
        assert not second.wait(0.3)
    assert second.wait(30)


@pytest.mark.usefixtures("never_stuck")
def test_writes_that_never_stop_do_not_shut_other_work_out(threads):
    pace = Throttle(writers := Writers())
    with writers:
        pace.run(work)
        assert threads.submit(pace.run, lambda: "done").result(30) == "done"


@pytest.mark.usefixtures("no_pause")
def test_work_that_delayed_no_write_owes_nothing():
    pace = Throttle(writers := Writers())
    pace.run(work)
    with writers:
        assert pace.run(lambda: "done") == "done"


@pytest.mark.usefixtures("no_pause")
def test_a_write_that_is_stuck_at_a_lock_holds_up_no_work():
    pace = Throttle(writers := Writers())
    with writers:
        pace.run(work)
        assert pace.run(lambda: "done") == "done"
