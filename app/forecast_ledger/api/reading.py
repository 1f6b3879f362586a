"""What every operation that reads a study starts from."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, TypeVar

from fastapi import Depends, Request, Response

from forecast_ledger.analysis.scope import Scope
from forecast_ledger.api import access
from forecast_ledger.api.replies import HEADERS
from forecast_ledger.api.service import Service, service_of
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.keys import Key
from forecast_ledger.records.queries import AsOfQuery, View
from forecast_ledger.store.open_study import OpenStudy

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
        async with self.service.turns.taking(self.key.id if self.key else None):
            head = await self.opened.head()
            try:
                return await self.service.analyse(lambda: work(self.opened.snapshot(head, query)))
            finally:
                self.service.catalogue.review(self.opened)

    async def result(self, view: View, reply: Callable[[Scope], Response]) -> Response:
        """A result with its ETag, or 304 with no work done if the reader already has it."""

        def tagged(snapshot: Snapshot) -> Response:
            scope, url = Scope.of(snapshot, view), self.request.url
            last_entry = snapshot.ledger.entries.recorded_at.values[scope.snapshot.position]
            state = (self.request.app.version, url.path, url.query, scope.phase, int(last_entry))
            # A page shows whether its reader is signed in.
            tag = f'"{sha256(repr((*state, self.key is None)).encode()).hexdigest()[:32]}"'
            unchanged = tag in self.request.headers.get("if-none-match", "")
            response = Response(status_code=304, headers=HEADERS) if unchanged else reply(scope)
            response.headers["ETag"] = f"W/{tag}"
            return response

        return await self.analyse(view, tagged)


async def _reader(request: Request, study: str) -> StudyReader:
    key = await access.reading_key(request)
    opened = await access.visible_study(request, key, study)
    return StudyReader(request, service_of(request), opened, key)


Reader = Annotated[StudyReader, Depends(_reader)]
