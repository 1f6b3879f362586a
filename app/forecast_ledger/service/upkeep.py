"""What a server does every few seconds, so that a restore or a dead peer can do no lasting harm."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

from forecast_ledger.records.log import CannotSign
from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.service.background import in_background, on_one_worker
from forecast_ledger.service.context import Service
from forecast_ledger.store import heads, revocations

logger = logging.getLogger(__name__)

_INTERVAL_SECONDS = 2


@asynccontextmanager
async def upkeep(service: Service) -> AsyncIterator[None]:
    work = _Upkeep(service)
    # Every worker watches, since the chosen one may be the one whose transaction has stalled.
    async with (
        in_background(work.watch_database),
        on_one_worker(service.settings.data_dir / "upkeep.lock", work.keep_records),
    ):
        yield


class _Upkeep:
    def __init__(self, service: Service) -> None:
        self._database, self._signer = service.database, service.signer
        self._data_dir = service.settings.data_dir
        self._signed: dict[str, int] = {}
        self._failures: dict[str, str] = {}

    async def watch_database(self) -> None:
        while True:
            await asyncio.sleep(_INTERVAL_SECONDS)
            await asyncio.to_thread(self._try, "read the clock", self._read_clock)
            await asyncio.to_thread(self._try, "end stalled transactions", self._end_stalled)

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

    def _round(self) -> None:
        reconcile = partial(revocations.reconcile, self._database, self._data_dir)
        self._try("record revoked keys", reconcile)
        self._try("sign logs", self._sign_grown)

    def _read_clock(self) -> None:
        """So that a jump is logged at once, and weeks of drift while idle do not add up to one."""
        with self._database.reading() as connection:
            self._database.now(connection)

    def _end_stalled(self) -> None:
        if count := self._database.end_stalled_transactions():
            logger.warning("Ended %d transaction(s) whose server had gone silent.", count)

    def _sign_grown(self) -> None:
        sizes = heads.sizes(self._database)
        grown = [study for study, size in sizes.items() if size != self._signed.get(study)]
        if grown:
            self._signer.key.private_key()  # Without it all would fail, each with a log line.
        for study in grown:
            if self._try(f"sign study '{study}'", partial(self._signer.checkpoint, study)):
                self._signed[study] = sizes[study]

    def _try(self, task: str, work: Callable[[], object]) -> bool:
        """Returns whether it worked. A failure that repeats is logged once."""
        try:
            work()
        except Unavailable:
            return False  # The store has logged it.
        except Exception as error:
            cause = str(error).partition("\n")[0]
            if self._failures.get(task) != cause:
                self._failures[task] = cause
                is_expected = isinstance(error, CannotSign | OSError)
                logger.error("Cannot %s: %s", task, cause, exc_info=not is_expected)
            return False
        self._failures.pop(task, None)
        return True
