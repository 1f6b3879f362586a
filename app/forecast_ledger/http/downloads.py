"""A reply that is made as it is sent. Each holds memory until it ends, so few run at once."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import AsyncExitStack

from fastapi import Request
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from forecast_ledger.http.state import holder_of, service_of
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.service.context import Chunks, Service

_PIECE_BYTES = 256 * 1024


class Download(StreamingResponse):
    """Writes can go first only between two `chunks`, so each should take milliseconds to make."""

    def __init__(
        self, request: Request, chunks: Chunks, headers: Mapping[str, str], media_type: str
    ) -> None:
        self._service, self._chunks = service_of(request), chunks
        self._pieces = _pieces(self._service, chunks)
        super().__init__(self._pieces, 200, headers, media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        service, holder = self._service, holder_of(Request(scope))
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(limits.DOWNLOAD_WAIT_SECONDS):
                    await held.enter_async_context(service.download_queue.turn(holder))
                    if holder.key_id is None:
                        await held.enter_async_context(service.keyless_download_places)
                    await held.enter_async_context(service.download_places)
            except TimeoutError:
                raise Unavailable("Too many downloads are in progress. Retry shortly.") from None
            # If the reader hangs up, what these hold would wait for the garbage collector.
            held.push_async_callback(service.close_chunks, self._chunks)
            held.push_async_callback(self._pieces.aclose)
            await super().__call__(scope, receive, send)


async def _pieces(service: Service, chunks: Chunks) -> AsyncGenerator[bytes]:
    while (chunk := await service.next_chunk(chunks)) is not None:
        for start in range(0, len(chunk), _PIECE_BYTES):
            yield chunk[start : start + _PIECE_BYTES]
