"""Has new checkpoints timestamped in the background. No request ever waits for it."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
from filelock import FileLock, Timeout

from forecast_ledger.proofs import timestamps
from forecast_ledger.proofs.notes import Checkpoint, note_text
from forecast_ledger.proofs.openings import Stamp
from forecast_ledger.records.log import CannotSign, Timestamping, Unsound
from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.records.times import format_instant, from_micros
from forecast_ledger.service.context import Service
from forecast_ledger.store.signing import stamps
from forecast_ledger.store.signing.secret_files import write_secret

logger = logging.getLogger(__name__)

_TICK_SECONDS = 1
_URGENT_SECONDS = 60
"""For this long before a deadline, new entries are stamped at every tick."""
_RETRY_SECONDS = 30
_CLOCK_SKEW_SECONDS = 60
_AT_ONCE = 8
_SECOND = 1_000_000


@asynccontextmanager
async def stamping(service: Service) -> AsyncIterator[None]:
    url = service.settings.timestamp_url
    task = url and asyncio.create_task(_Stamper(service, url.get_secret_value()).run())
    try:
        yield
    finally:
        if task:
            task.cancel()
            await asyncio.wait([task])


def status(service: Service, study: str) -> Timestamping:
    size, stamped_at = stamps.latest(service.database, study)
    enabled, problem = service.settings.timestamp_url is not None, None
    if enabled:
        with suppress(FileNotFoundError):
            problem = _problem_file(service).read_text("utf-8")
    time = None if stamped_at is None else from_micros(stamped_at)
    return Timestamping(enabled=enabled, size=size, stamped_at=time, problem=problem)


def _problem_file(service: Service) -> Path:
    """A file, because the worker that is asked need not be the one that stamps."""
    return service.settings.data_dir / "timestamp-problem.txt"


class _Stamper:
    def __init__(self, service: Service, url: str) -> None:
        self._service, self._url, self._settings = service, url, service.settings
        self._roots = self._settings.authority_roots()
        self._deadlines = defaultdict[str, stamps.Deadlines](stamps.Deadlines)
        self._due: dict[str, float] = {}
        self._running: set[str] = set()
        self._problem: str | None = None

    async def run(self) -> None:
        try:
            await self._keep_stamping()
        except Exception:
            logger.exception("Timestamping has stopped.")
            self._report("Timestamping has stopped, and the server's log says why.")

    async def _keep_stamping(self) -> None:
        # Of the workers that share a data directory, one stamps and the others stand by.
        lock = FileLock(self._settings.data_dir / "timestamp.lock", blocking=False)
        async with (
            httpx.AsyncClient(timeout=None) as self._http,
            asyncio.TaskGroup() as requests,
        ):
            while True:
                with suppress(Timeout), lock:
                    while True:
                        for study in await self._choose():
                            self._running.add(study)
                            requests.create_task(self._attempt(study))
                        await asyncio.sleep(_TICK_SECONDS)
                await asyncio.sleep(_TICK_SECONDS)

    async def _choose(self) -> list[str]:
        try:
            urgent, due = await asyncio.to_thread(self._waiting)
        except Unavailable:
            return []  # The store has logged it.
        except Exception:
            logger.exception("Cannot tell which studies need a timestamp.")
            return []
        # Routine requests are few at a time, and never hold up one that has a deadline.
        return urgent + due[: max(_AT_ONCE - len(self._running), 0)]

    def _waiting(self) -> tuple[list[str], list[str]]:
        """The studies that have a deadline close by, and the others whose turn it is."""
        database, urgent, due = self._service.database, [], []
        now, unstamped = stamps.find_unstamped(database)
        for found in unstamped:
            if found.study in self._running:
                continue
            deadlines = self._deadlines[found.study]
            if found.live:
                deadlines.catch_up(database, found, now)
            # A little after it too, for what came at the last moment.
            if deadlines.any_between(now - 2 * _SECOND, now + _URGENT_SECONDS * _SECOND):
                urgent.append(found.study)
            elif self._due.get(found.study, 0) <= time.monotonic():
                due.append(found.study)
        return urgent, sorted(due, key=lambda study: self._due.get(study, 0))

    async def _attempt(self, study: str) -> None:
        interval = self._settings.timestamp_interval
        wait = min(interval, _RETRY_SECONDS)
        try:
            try:
                await self._stamp(study)
                wait, problem = interval, None
            except Unsound as unsound:
                problem = unsound.finding.message
            await asyncio.to_thread(self._report, problem)
        except (CannotSign, Unavailable):
            pass  # Neither is the authority's fault, and each is reported where it arises.
        except Exception:
            logger.exception("Cannot timestamp study '%s'.", study)
        finally:
            self._due[study] = time.monotonic() + wait
            self._running.discard(study)

    async def _stamp(self, study: str) -> None:
        text = note_text(await asyncio.to_thread(self._service.signer.checkpoint, study))
        request = timestamps.request_for(text)
        stamp = Stamp(text, await self._ask(request.encoded))
        await asyncio.to_thread(self._accept, study, stamp, request.nonce)

    async def _ask(self, query: bytes) -> bytes:
        seconds, reply = self._settings.timestamp_timeout, b""
        headers = {"Content-Type": "application/timestamp-query", "Accept-Encoding": "identity"}
        try:
            async with (
                asyncio.timeout(seconds),
                self._http.stream("POST", self._url, content=query, headers=headers) as response,
            ):
                if response.status_code != 200:
                    raise _failure(f"answered with status {response.status_code}")
                async for chunk in response.aiter_raw():
                    if len(reply := reply + chunk) > timestamps.REPLY_BYTES:
                        raise _failure(f"sent over {timestamps.REPLY_BYTES >> 10} KiB")
        except TimeoutError:
            raise _failure(f"did not answer within {seconds:g} s") from None
        except httpx.HTTPError as error:
            raise _failure(f"cannot be reached ({type(error).__name__})") from None
        return reply

    def _accept(self, study: str, stamp: Stamp, nonce: int | None) -> None:
        database, signer = self._service.database, self._service.signer
        existed_by = timestamps.existed_by(stamp.checkpoint, stamp.reply, self._roots, nonce=nonce)
        with database.reading() as connection:
            off = abs(existed_by - database.now(connection)) / _SECOND
        if off > _CLOCK_SKEW_SECONDS + self._settings.timestamp_timeout:
            raise _failure(f"gave a time far from the ledger's, {format_instant(existed_by)}")
        # The database may have been restored meanwhile, and a timestamp cannot be taken back.
        size = Checkpoint.parse(stamp.checkpoint).size
        if note_text(signer.checkpoint(study, size)) == stamp.checkpoint:
            stamps.store(database, study, stamp, existed_by)

    def _report(self, problem: str | None) -> None:
        changed, self._problem = problem != self._problem, problem
        if problem is None:
            _problem_file(self._service).unlink(missing_ok=True)
            if changed:
                logger.info("Timestamps are being issued again.")
        elif changed:
            logger.error("%s Writes are not affected.", problem)
            write_secret(_problem_file(self._service), problem)


def _failure(what: str) -> Unsound:
    return Unsound("bad_timestamp", f"The timestamp authority {what}.")
