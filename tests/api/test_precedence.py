"""Reads give way to writes, but only while there are some, and never for good."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from forecast_ledger.api.precedence import Precedence


def work():
    """Enough to earn the longest pause."""
    until = time.thread_time() + 0.12
    while time.thread_time() < until:
        pass


def order_of(scenario):
    async def run():
        happened, precedence = [], Precedence()
        with ThreadPoolExecutor(1) as threads:

            def read(work=lambda: happened.append("read")):
                return asyncio.create_task(precedence.read(threads, work))

            await scenario(precedence, read, happened)
        return happened

    return asyncio.run(run())


def test_after_a_heavy_read_the_next_waits_for_the_writes():
    async def scenario(writing, read, happened):
        with writing:
            await read(work)
            waiting = read()
            await asyncio.sleep(0.05)
            happened.append("written")
        await waiting

    assert order_of(scenario) == ["written", "read"]


def test_a_read_that_delayed_no_write_is_owed_nothing():
    async def scenario(writing, read, happened):
        await read(work)
        with writing:
            waiting = read()
            await asyncio.sleep(0.5)
            happened.append("written")
        await waiting

    assert order_of(scenario) == ["read", "written"]


def test_writes_that_never_stop_do_not_shut_reads_out():
    async def scenario(writing, read, happened):
        with writing:
            await read(work)
            await asyncio.wait_for(read(), 30)

    assert order_of(scenario) == ["read"]
