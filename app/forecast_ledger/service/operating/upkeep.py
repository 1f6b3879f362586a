"""Background work, every few seconds, that guards against a restore or a stalled server."""

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from forecast_ledger.service.context import Service
from forecast_ledger.service.operating.background import Failures, in_background, on_one_worker
from forecast_ledger.store import heads, revocations

logger = logging.getLogger(__name__)

_INTERVAL_SECONDS = 2


@asynccontextmanager
async def upkeep(service: Service) -> AsyncIterator[None]:
    work, lock_file = _Upkeep(service), service.settings.data_dir / "upkeep.lock"
    # Every worker watches, since the chosen one may be the one whose transaction has stalled.
    async with (
        in_background("watch the database", work.watch_database),
        on_one_worker(lock_file, "sign logs and record revoked keys", work.keep_records),
    ):
        yield


class _Upkeep:
    def __init__(self, service: Service) -> None:
        self._database, self._signer = service.database, service.signer
        self._data_dir = service.settings.data_dir
        self._signed: dict[str, int] = {}
        self._failures = Failures()

    async def watch_database(self) -> None:
        while True:
            await asyncio.sleep(_INTERVAL_SECONDS)
            await asyncio.to_thread(self._watch)

    async def keep_records(self) -> None:
        """Signs each study that has grown, and lists revoked keys, outside the database."""
        # One thread, so that the last round follows any that is under way.
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "upkeep")
        try:
            while True:
                await asyncio.sleep(_INTERVAL_SECONDS)
                await loop.run_in_executor(thread, self._round)
        finally:  # The server is stopping, and has answered its last request.
            await loop.run_in_executor(thread, self._round)
            thread.shutdown()

    def _watch(self) -> None:
        # So that a jump is logged at once, and weeks of drift while idle do not add up to one.
        with self._failures.caught("read the clock"), self._database.reading() as connection:
            self._database.now(connection)
        with self._failures.caught("end stalled transactions"):
            if count := self._database.end_stalled_transactions():
                logger.warning("Ended %d transaction(s) whose server had gone silent.", count)

    def _round(self) -> None:
        with self._failures.caught("record revoked keys"):
            revocations.reconcile(self._database, self._data_dir)
        with self._failures.caught("sign logs"):
            self._sign_grown()

    def _sign_grown(self) -> None:
        sizes = heads.sizes(self._database)
        grown = [study for study, size in sizes.items() if size != self._signed.get(study)]
        if grown:
            self._signer.key.private_key()  # Without it all would fail, each with a log line.
        for study in grown:
            with self._failures.caught(f"sign study '{study}'"):
                self._signer.checkpoint(study)
                self._signed[study] = sizes[study]
