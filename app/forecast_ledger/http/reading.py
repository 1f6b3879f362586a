"""What every route that reads a study starts from."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated

from fastapi import Depends, Request, Response

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http import access
from forecast_ledger.http.replies import HEADERS, Cursor, listing_reply
from forecast_ledger.http.state import service_of
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.queries import LossesQuery, OriginsQuery, View
from forecast_ledger.records.results.decisions import TradesQuery
from forecast_ledger.records.selection import Selection
from forecast_ledger.service import permissions
from forecast_ledger.service.reads import StudyReader


@dataclass(frozen=True)
class ReadRequest(StudyReader):
    request: Request

    async def result(self, view: View, reply: Callable[[Scope], Response]) -> Response:
        """A result with its ETag, or 304 with no work done if the reader already has it."""
        kept = self.request.headers.get("if-none-match", "")

        def tagged(snapshot: Snapshot) -> Response:
            scope = Scope.of(snapshot, view)
            tag = self._tag(scope)
            return _with_tag(tag, None if tag in kept else reply(scope))

        if kept:  # Those who poll need not queue for the study's lock.
            tag = await self.glance(view, lambda snapshot: self._tag(Scope.of(snapshot, view)))
            if tag and tag in kept:
                return _with_tag(tag, None)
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
        signed_in = self.key is not None  # A page shows that.
        about = (self.request.app.version, asked["path"], asked["query_string"], signed_in)
        return f'"{sha256(repr((about, scope.phase, last_entry)).encode()).hexdigest()[:32]}"'


def _with_tag(tag: str, response: Response | None) -> Response:
    response = response or Response(status_code=304, headers=HEADERS)
    response.headers["ETag"] = f"W/{tag}"
    return response


async def _reader(request: Request, study: str) -> ReadRequest:
    key, service = await access.reading_key(request), service_of(request)
    return ReadRequest(service, await permissions.visible_study(service, key, study), key, request)


Reader = Annotated[ReadRequest, Depends(_reader)]
