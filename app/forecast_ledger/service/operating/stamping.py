"""Has new checkpoints timestamped in the background. No request ever waits for it."""

import asyncio
import logging
import time
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx

from forecast_ledger.proofs import timestamps
from forecast_ledger.proofs.notes import Checkpoint, note_text
from forecast_ledger.proofs.openings import Stamp
from forecast_ledger.records.log import CannotSign, Timestamping, Unsound
from forecast_ledger.records.times import format_instant, from_micros
from forecast_ledger.service.context import Service
from forecast_ledger.service.operating.background import Failures, on_one_worker
from forecast_ledger.store.read.deadlines import live_deadlines
from forecast_ledger.store.signing import stamps
from forecast_ledger.store.signing.secret_files import write_secret

logger = logging.getLogger(__name__)

_TICK_SECONDS = 1
_URGENT_SECONDS = 60
"""For this long before a deadline, a study's new entries are stamped ahead of all others."""
_RETRY_SECONDS = 30
_BACK_OFF_SECONDS, _LONGEST_BACK_OFF_SECONDS = 15, 3600
_CLOCK_SKEW_SECONDS = 60
_SECOND = 1_000_000


def stamping(service: Service) -> AbstractAsyncContextManager[None]:
    url, lock_file = service.settings.timestamp_url, service.settings.data_dir / "timestamp.lock"
    if url is None:
        return nullcontext()
    return on_one_worker(lock_file, "timestamp logs", _Stamper(service, url.get_secret_value()).run)


def status(service: Service, study: str) -> Timestamping:
    size, stamped_at = stamps.latest(service.database, study)
    enabled, problem = service.settings.timestamp_url is not None, None
    if enabled:
        with suppress(FileNotFoundError):
            problem = _problem_file(service).read_text("utf-8")
    time = None if stamped_at is None else from_micros(stamped_at)
    return Timestamping(enabled=enabled, size=size, stamped_at=time, problem=problem)


def _problem_file(service: Service) -> Path:
    """Where the worker that stamps leaves its latest problem, for the others to report."""
    return service.settings.data_dir / "timestamp-problem.txt"


class _Stamper:
    def __init__(self, service: Service, url: str) -> None:
        self._service, self._url, self._settings = service, url, service.settings
        self._roots = self._settings.authority_roots()
        self._asked: dict[str, float] = {}
        self._due: dict[str, float] = {}
        self._quiet_until = 0.0
        """No request is sent before this. It and the times above are `time.monotonic`'s."""
        self._running: set[str] = set()
        self._problem: str | None = None
        self._reporting = asyncio.Lock()
        self._failures = Failures()

    async def run(self) -> None:
        try:
            await self._keep_stamping()
        except Exception:
            self._report("Timestamping has failed, and the server's log says why.")
            raise

    async def _keep_stamping(self) -> None:
        self._running.clear()
        async with (
            httpx.AsyncClient(timeout=None) as self._http,
            asyncio.TaskGroup() as requests,
        ):
            while True:
                study = await self._choose()
                if study and time.monotonic() >= self._quiet_until:
                    self._running.add(study)
                    self._asked[study] = time.monotonic()
                    self._keep_quiet(self._settings.timestamp_spacing)
                    requests.create_task(self._attempt(study))
                quiet = self._quiet_until - time.monotonic()
                await asyncio.sleep(quiet if quiet > 0 else _TICK_SECONDS)

    def _keep_quiet(self, seconds: float) -> None:
        self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    async def _choose(self) -> str | None:
        with self._failures.caught("tell which studies need a timestamp"):
            return await asyncio.to_thread(self._next_study)
        return None

    def _next_study(self) -> str | None:
        """Whichever has waited longest, of those near a deadline or else of those that are due."""
        now, unstamped = stamps.find_unstamped(self._service.database)
        waiting = [study for study in unstamped if study not in self._running]
        live = live_deadlines(self._service.database) if waiting else {}
        # A little after a deadline too, for what came at the last moment.
        near = now - 2 * _SECOND, now + _URGENT_SECONDS * _SECOND
        urgent = [study for study in waiting if study in live and live[study].any_between(*near)]
        due = [study for study in waiting if self._due.get(study, 0) <= time.monotonic()]
        return min(urgent or due, key=lambda study: self._asked.get(study, 0), default=None)

    async def _attempt(self, study: str) -> None:
        interval = self._settings.timestamp_interval
        wait = min(interval, _RETRY_SECONDS)
        # That the server cannot sign is not the authority's fault, and is reported elsewhere.
        with self._failures.caught(f"timestamp study '{study}'"), suppress(CannotSign):
            try:
                await self._stamp(study)
                wait, problem = interval, None
            except Unsound as unsound:
                problem = unsound.finding.message
            async with self._reporting:
                await asyncio.to_thread(self._report, problem)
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
                    self._keep_quiet(back_off(response))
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


def back_off(response: httpx.Response) -> float:
    """How many seconds an authority's refusal asks us to leave it alone for."""
    asked, seconds = response.headers.get("Retry-After", ""), 0.0
    with suppress(ValueError, OverflowError):
        is_date = not asked.isdecimal()
        seconds = parsedate_to_datetime(asked).timestamp() - time.time() if is_date else int(asked)
    if response.status_code == 429 and seconds <= 0:
        return _BACK_OFF_SECONDS
    return min(seconds, _LONGEST_BACK_OFF_SECONDS)


def _failure(what: str) -> Unsound:
    return Unsound("bad_timestamp", f"The timestamp authority {what}.")
