"""Packs large studies in the background, a chunk at a time, so that it gives way to writes."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager
from functools import partial

from forecast_ledger.ledger.state import Head, Ledger
from forecast_ledger.service.context import Service
from forecast_ledger.service.operating.background import Failures, on_one_worker
from forecast_ledger.store import heads, packing, studies
from forecast_ledger.store.read.chunks import ROWS_WITH_TEXT

_INTERVAL_SECONDS = 2
_RETRY_SECONDS = 600
"""The wait after packing has failed. On a full disk, each try makes the server seem unready."""


def packer(service: Service) -> AbstractAsyncContextManager[None]:
    lock_file = service.settings.data_dir / "packing.lock"
    return on_one_worker(lock_file, "pack rows", partial(_keep_packing, service))


async def _keep_packing(service: Service) -> None:
    failures, seen, retry_at = Failures(), dict[str, list[int]](), dict[str, float]()
    while True:
        await asyncio.sleep(_INTERVAL_SECONDS)
        large = await asyncio.to_thread(heads.with_rows, service.database, ROWS_WITH_TEXT)
        for study, head in large.items():
            # A study is looked at again whenever a table has passed another multiple.
            multiples = [count // ROWS_WITH_TEXT for count in head.rows.values()]
            if multiples == seen.get(study) or time.monotonic() < retry_at.get(study, 0):
                continue
            retry_at[study] = time.monotonic() + _RETRY_SECONDS
            with failures.caught(f"pack the rows of study '{study}'"):
                await _pack(service, study, head)
                seen[study], retry_at[study] = multiples, 0


async def _pack(service: Service, study: str, head: Head) -> None:
    database = service.database
    if registration := await asyncio.to_thread(studies.find, database, study):
        ledger = Ledger(registration.study)
        for chunk in await asyncio.to_thread(packing.unpacked, database, ledger, head):
            work = partial(packing.pack, database, ledger, head, chunk)
            while not await asyncio.to_thread(service.reading.run, work):
                await asyncio.sleep(_INTERVAL_SECONDS)
