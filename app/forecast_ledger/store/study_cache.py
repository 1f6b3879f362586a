"""The studies that one process holds in memory, within a budget."""

import asyncio
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor

from prometheus_client import Counter

from forecast_ledger.store import studies
from forecast_ledger.store.append.open_study import OpenStudy
from forecast_ledger.store.db.database import Database

_DROPPED = Counter("ledger_studies_dropped", "Studies dropped from memory to make room.")
_STUDY_BYTES = 30_000
"""Roughly what an empty study costs."""


class StudyCache:
    """The open studies, by id. Use it only from the event loop."""

    def __init__(self, database: Database, *, budget_bytes: int) -> None:
        self._database, self._budget = database, budget_bytes
        self._committers = ThreadPoolExecutor(8, thread_name_prefix="commit")
        self._open: OrderedDict[str, OpenStudy] = OrderedDict()
        self._bytes: dict[str, int] = {}
        self._total = 0

    async def open(self, study: str) -> OpenStudy | None:
        if study not in self._open:
            registration = await asyncio.to_thread(studies.find, self._database, study)
            if registration is None:
                return None
            if study not in self._open:
                opened = OpenStudy(self._database, registration, self._committers, self.review)
                self._open[study] = opened
                self.review(opened)
        self._open.move_to_end(study)
        return self._open[study]

    def review(self, opened: OpenStudy) -> None:
        """Drops this study if it is invalid, and the least recently used while over budget."""
        study = opened.study.id
        if self._open.get(study) is not opened:
            return
        if opened.spoilt:
            self._discard(study)
            return
        size = _STUDY_BYTES + opened.ledger.nbytes
        self._total += size - self._bytes.get(study, 0)
        self._bytes[study] = size
        self._open.move_to_end(study)
        while self._total > self._budget and len(self._open) > 1:
            self._discard(next(iter(self._open)))
            _DROPPED.inc()

    def _discard(self, study: str) -> None:
        del self._open[study]
        self._total -= self._bytes.pop(study)

    def close(self) -> None:
        self._committers.shutdown()
