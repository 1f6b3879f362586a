"""What every route that reads starts from. Its work belongs in `Reader` or `in_turn`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Request, Response

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http import access, etags
from forecast_ledger.http.replies import Cursor, listing_reply
from forecast_ledger.http.state import holder_of, service_of
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked.queries import LossesQuery, OriginsQuery, View
from forecast_ledger.records.asked.selection import Selection
from forecast_ledger.records.results.decisions import TradesQuery
from forecast_ledger.service import permissions
from forecast_ledger.service.load.read_queue import ReaderLeft
from forecast_ledger.service.reads import StudyReader

T = TypeVar("T")


@dataclass(frozen=True)
class ReadRequest(StudyReader):
    request: Request

    async def has_left(self) -> bool:
        return await self.request.is_disconnected()

    async def result(self, view: View, reply: Callable[[Scope], Response]) -> Response:
        """A result with its ETag, or 304 with no work done if the reader already has it."""
        kept = etags.kept_by(self.request)

        def tagged(snapshot: Snapshot) -> Response:
            scope = Scope.of(snapshot, view)
            tag = self._tag(scope)
            return etags.unchanged(tag) if tag in kept else etags.tagged(reply(scope), tag, kept)

        if kept:  # Those who poll need not queue for the study's lock.
            tag = await self.glance(view, lambda snapshot: self._tag(Scope.of(snapshot, view)))
            if tag and tag in kept:
                return etags.unchanged(tag)
        return await self.analyse(view, tagged)

    async def rows(
        self, query: LossesQuery | OriginsQuery | TradesQuery, select: Callable[[Scope], Selection]
    ) -> Response:
        """A page of the rows behind a result."""

        def reply(snapshot: Snapshot) -> Response:
            scope = Scope.of(snapshot, query)
            header, selection = scope.header(), select(scope)
            labels = {name: header[name] for name in ("pre_registered", "exploratory", "final")}
            return listing_reply(
                self.request, query, selection, as_of=header["as_of"], labels=labels
            )

        return await self.analyse(Cursor.of(query).pin(query), reply)

    def _tag(self, scope: Scope) -> str:
        snapshot, asked = scope.snapshot, self.request.scope
        last_entry = int(snapshot.ledger.entries.recorded_at.values[snapshot.position])
        reader = self.key and self.key.id  # A page shows what its reader sent, and may do.
        about = (self.request.app.version, asked["path"], asked["query_string"], reader)
        return etags.tag_of(repr((about, scope.phase, last_entry)).encode())


async def in_turn(request: Request, reply: Callable[[], T]) -> T:
    """What `StudyReader.run` does, for a route that reads no one study."""
    service = service_of(request)
    async with service.read_queue.turn(holder_of(request)):
        if await request.is_disconnected():
            raise ReaderLeft
        return await service.analyse(reply)


async def open_reader(request: Request, study: str) -> ReadRequest:
    key, service = await access.reading_key(request), service_of(request)
    opened = await permissions.visible_study(service, key, study)
    request.scope["study"] = opened.registration.current  # For refusals' pages, and for CORS.
    return ReadRequest(service, opened, key, request)


Reader = Annotated[ReadRequest, Depends(open_reader)]
