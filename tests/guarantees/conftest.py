from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest


@pytest.fixture
def at_once():
    """Runs requests from threads that start together, and returns their responses."""

    def at_once(*requests):
        barrier = Barrier(len(requests))

        def run(request):
            barrier.wait()
            return request()

        with ThreadPoolExecutor(len(requests)) as threads:
            return list(threads.map(run, requests))

    return at_once
