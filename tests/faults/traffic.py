"""Writers and readers that keep going through faults, and the reckoning afterwards."""

import itertools
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from tests.support.servers import COMMAND
from tests.support.studies import DAY, Study, event, forecast

PATIENCE_SECONDS = 120


def audit(site):
    run = subprocess.run(
        [*COMMAND, "audit"], env=site.environment(), capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "The service did not get there by itself."
        time.sleep(0.02)


class Traffic:
    """Each request is retried, on any server, until it is acknowledged. `servers` may change."""

    def __init__(self, servers, *, events=3):
        self.servers, self.study = servers, Study(servers[0])
        self.events = [f"e{number}" for number in range(events)]
        self.study.send("events", *(event(id, self.study.start + DAY) for id in self.events))
        self.acknowledged, self.boards, self.unavailable = {}, [], 0
        self._stopping, self._threads = threading.Event(), ThreadPoolExecutor(5)

    def __enter__(self):
        self._jobs = [self._threads.submit(self._write, name) for name in "abcd"]
        self._jobs.append(self._threads.submit(self._read))
        self.flow()
        return self

    def __exit__(self, *failure):
        self._stopping.set()
        self._threads.shutdown()
        for job in self._jobs:
            job.result()

    def flow(self):
        """Waits until writes and reads are both getting through."""
        writes, reads = len(self.acknowledged), len(self.boards)
        wait_until(lambda: len(self.acknowledged) > writes + 12 and len(self.boards) > reads)

    def _insist(self, turn, request):
        deadline = time.monotonic() + PATIENCE_SECONDS
        for attempt in itertools.count(turn):
            # A client that the test closed with its server raises RuntimeError.
            with suppress(httpx.TransportError, RuntimeError):
                response = request(
                    self.study.using(server=self.servers[attempt % len(self.servers)])
                )
                if response.status_code != 503:
                    assert response.is_success, response.text
                    return response.json()
                self.unavailable += 1
            assert time.monotonic() < deadline
            time.sleep(0.02)
        raise AssertionError

    def _write(self, name):
        for turn in itertools.takewhile(lambda _: not self._stopping.is_set(), itertools.count()):
            label = f"{name}{turn}"
            rows = [forecast(id, name, 0.5, data_version=label) for id in self.events]
            request = {"path": "forecasts", "body": rows, "headers": {"Idempotency-Key": label}}
            receipt = self._insist(turn, lambda study, request=request: study.post(**request))
            self.acknowledged[label] = receipt["position"]

    def _read(self):
        while not self._stopping.wait(0.02):
            self.boards.append(self._insist(len(self.boards), lambda s: s.get("leaderboard")))

    def reckon(self):
        """Each acknowledged write is there once, nothing else is, and every board still replays."""
        expected = sorted([*self.acknowledged.items()] * len(self.events))
        for server in self.servers:
            study = self.study.using(server=server)
            wait_until(lambda study=study: study.get("forecasts").is_success)
            stored = [(row["data_version"], int(row["position"])) for row in study.csv("forecasts")]
            assert sorted(stored) == expected
        sample = self.boards[:: len(self.boards) // 10 + 1]
        assert [study.board(**board["as_of"]) for board in sample] == sample
        audit(study.server.site)
