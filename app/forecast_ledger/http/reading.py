"""What every operation that reads a study starts from."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, TypeVar

from fastapi import Depends, Request, Response

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http import access
from forecast_ledger.http.replies import HEADERS
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.queries import AsOfQuery, View
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.service.context import Service, service_of
from forecast_ledger.store.append.open_study import OpenStudy

Value = TypeVar("Value")


@dataclass(frozen=True)
class StudyReader:
    """A request that is allowed to read a study."""

    request: Request
    service: Service
    opened: OpenStudy
    key: Key | None

    async def analyse(self, query: AsOfQuery, work: Callable[[Snapshot], Value]) -> Value:
        """Runs `work` off the event loop, on the study as of the moment asked for."""
        async with self._turn():
            head = await self.opened.head()
            try:
                return await self.service.analyse(lambda: work(self.opened.snapshot(head, query)))
            finally:
                self.service.study_cache.review(self.opened)

    async def result(self, view: View, reply: Callable[[Scope], Response]) -> Response:
        """A result with its ETag, or 304 with no work done if the reader already has it."""
        kept = self.request.headers.get("if-none-match", "")

        def tagged(snapshot: Snapshot) -> Response:
            scope = Scope.of(snapshot, view)
            tag = self._tag(scope)
            return _with_tag(tag, None if tag in kept else reply(scope))

        def tag_at_a_glance() -> str | None:
            head = self.opened.glance()
            return self._tag(Scope.of(self.opened.snapshot(head, view), view)) if head else None

        if kept:  # Those who poll need not queue for the study's lock.
            async with self._turn():
                tag = await self.service.analyse(tag_at_a_glance)
            if tag and tag in kept:
                return _with_tag(tag, None)
        return await self.analyse(view, tagged)

    def _turn(self) -> AbstractAsyncContextManager[None]:
        return self.service.read_quotas.taking(self.key.id if self.key else None)

    def _tag(self, scope: Scope) -> str:
        snapshot, asked = scope.snapshot, self.request.scope
        last_entry = int(snapshot.ledger.entries.recorded_at.values[snapshot.position])
        signed_in = self.key is not None  # A page shows that.
        about = (self.request.app.version, asked["path"], asked["query_string"], signed_in)
        return f'"{sha256(repr((about, scope.phase, last_entry)).encode()).hexdigest()[:32]}"'


def _with_tag(tag: str, response: Response | None) -> Response:
    response = response or Response(status_code=304, headers=HEADERS)
    response.headers["ETag"] = f"W/{tag}"
    return response


async def _reader(request: Request, study: str) -> StudyReader:
    key = await access.reading_key(request)
    opened = await access.visible_study(request, key, study)
    return StudyReader(request, service_of(request), opened, key)


Reader = Annotated[StudyReader, Depends(_reader)]
