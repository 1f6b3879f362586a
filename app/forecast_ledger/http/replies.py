"""Writes results and listings as JSON or CSV, a page at a time."""

import struct
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeVar

import orjson
from fastapi import Request, Response
from pydantic import BaseModel

from forecast_ledger.http.downloads import Download
from forecast_ledger.present.columns import columns_of, json_rows, repeated
from forecast_ledger.present.csv import csv_chunks
from forecast_ledger.present.document import Document
from forecast_ledger.present.markdown import markdown
from forecast_ledger.records import limits
from forecast_ledger.records.asked.queries import AsOfQuery, Paged
from forecast_ledger.records.asked.selection import Selection
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.common import AsOf
from forecast_ledger.records.times import from_micros, to_micros

Result = TypeVar("Result", bound=BaseModel)
AnyQuery = TypeVar("AnyQuery", bound=AsOfQuery)

CSV = "text/csv"
HEADERS = {"Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
_JSON_HEADERS = Response(
    status_code=204, headers=HEADERS, media_type="application/json"
).raw_headers
_DEFAULT_LIMIT = 100


class JsonReply(Response):
    """JSON that is already encoded. Its fixed headers are encoded once, not for each reply."""

    def __init__(self, body: bytes, status: int = 200) -> None:
        self.body, self.status_code, self.background = body, status, None
        self.raw_headers = [*_JSON_HEADERS, (b"content-length", b"%d" % len(body))]


def json_reply(reply: BaseModel, status: int = 200) -> Response:
    return JsonReply(reply.model_dump_json().encode(), status)


def csv_reply(chunks: Iterable[Columns]) -> Response:
    return Response(b"".join(csv_chunks(chunks)), 200, HEADERS, CSV)


def result_reply(
    result: Result,
    format: str,
    columns: Callable[[Result], Columns],
    document: Callable[[Result], Document] | None = None,
) -> Response:
    """A result as JSON, as CSV or, if it has a `document`, as Markdown."""
    if format == "markdown" and document:
        return markdown_reply(document(result))
    return csv_reply([columns(result)]) if format == "csv" else json_reply(result)


def markdown_reply(document: Document) -> Response:
    return Response(markdown(document), 200, HEADERS, "text/markdown")


@dataclass(frozen=True)
class Cursor:
    """The row that a listing's next page starts at, and the moment that all its pages show."""

    offset: int = 0
    as_of: AsOf | None = None

    _LAYOUT = struct.Struct(">IIq")

    @classmethod
    def of(cls, query: Paged) -> Self:
        if query.cursor is None:
            return cls()
        try:
            offset, position, at = cls._LAYOUT.unpack(urlsafe_b64decode(query.cursor + "=="))
            return cls(offset, AsOf(position=position, at=from_micros(at)))
        except (ValueError, OverflowError, struct.error):
            message = "Send the `next` of the last page, unchanged."
            raise Invalid.about("cursor", Code.INVALID_CURSOR, message) from None

    def __str__(self) -> str:
        moment = (self.as_of.position, to_micros(self.as_of.at)) if self.as_of else (0, 0)
        return urlsafe_b64encode(self._LAYOUT.pack(self.offset, *moment)).decode().rstrip("=")

    def pin(self, query: AnyQuery) -> AnyQuery:
        return query.model_copy(update=dict(self.as_of)) if self.as_of else query


def page_limit(query: Paged) -> int | None:
    """A CSV file has nowhere to say that it was cut short, so by default it is whole."""
    return query.limit or (_DEFAULT_LIMIT if query.format == "json" else None)


def listing_reply(
    request: Request, query: Paged, selection: Selection, *, as_of: AsOf, labels: dict[str, bool]
) -> Response:
    """One page. `labels`, such as `exploratory`, go beside the items, or on every row of CSV."""
    start = min(Cursor.of(query).offset, selection.count)
    stop = min(start + (page_limit(query) or selection.count), selection.count)
    if query.format == "csv":
        selection = _labelled(selection, labels)
    about = {**labels, "as_of": as_of.model_dump(mode="json")}
    return _page(request, query, selection, range(start, stop), partial(Cursor, as_of=as_of), about)


def records_reply(
    request: Request, query: Paged, kind: type[BaseModel], records: Sequence[BaseModel]
) -> Response:
    """A page from `records`, which start at the cursor and run past the page if another follows."""

    def columns(part: slice) -> Columns:
        rows = [record.model_dump(mode="json") for record in records[part]]
        return columns_of(rows, kind.model_fields)

    offset, selection = Cursor.of(query).offset, Selection(len(records), columns)
    rows = range(len(records))[: page_limit(query)]
    return _page(request, query, selection, rows, lambda row: Cursor(offset + row), {})


def _labelled(selection: Selection, labels: dict[str, bool]) -> Selection:
    def columns(part: slice) -> Columns:
        return selection.columns(part) | repeated(labels, part.stop - part.start)

    return replace(selection, columns=columns)


def _page(
    request: Request,
    query: Paged,
    selection: Selection,
    rows: range,
    cursor_at: Callable[[int], Cursor],
    about: dict[str, Any],
) -> Response:
    """If the rows are too much for one page, JSON stops early, and CSV is sent as it is made."""
    is_json = query.format == "json"
    is_long = len(rows) > limits.PAGE
    chunks, reached = ([], rows.start) if is_long else selection.page(rows.start, rows.stop)
    stop = reached if is_json else rows.stop
    following = str(cursor_at(stop)) if stop < selection.count else None
    response: Response
    if is_json:
        items = [row for chunk in chunks for row in json_rows(chunk)]
        response = JsonReply(orjson.dumps({"items": items, "next": following, **about}))
    elif reached == stop:
        response = csv_reply(chunks)
    else:
        streamed = (chunk.columns for chunk in selection.chunks(rows.start, stop))
        response = Download(request, csv_chunks(streamed), HEADERS, CSV)
    if following:
        url = request.url.include_query_params(cursor=following)
        response.headers["Link"] = f'<{url.path}?{url.query}>; rel="next"'
    return response
