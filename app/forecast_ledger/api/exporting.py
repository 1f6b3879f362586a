"""Bounds the exports in progress, each of which holds an entry until its reader has taken it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, suppress

from fastapi.responses import StreamingResponse
from starlette.types import Message, Send

from forecast_ledger.api.reading import Reader
from forecast_ledger.api.turns import Turns
from forecast_ledger.records.refusals import Unavailable

_WAIT_SECONDS = 5
_STALL_SECONDS = 60
_PIECE_BYTES = 256 * 1024

# Apart from the turns of other reads, which a long download must not hold up.
_turns = Turns()
_places = asyncio.Semaphore(8)


async def export_turn(reader: Reader) -> AsyncIterator[None]:
    """A dependency, and so held until the whole reply has been sent."""
    async with AsyncExitStack() as held:
        try:
            async with asyncio.timeout(_WAIT_SECONDS):
                await held.enter_async_context(_turns.taking(reader.key.id if reader.key else None))
                await held.enter_async_context(_places)
        except TimeoutError:
            raise Unavailable("Too many exports are in progress. Retry shortly.") from None
        yield


class Download(StreamingResponse):
    """Is left unfinished if its reader stops reading, which makes the server hang up."""

    async def stream_response(self, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            body = message.get("body", b"")
            starts = range(0, len(body), _PIECE_BYTES)
            pieces = ({**message, "body": body[at : at + _PIECE_BYTES]} for at in starts)
            for piece in pieces if body else [message]:
                async with asyncio.timeout(_STALL_SECONDS):
                    await send(piece)

        with suppress(TimeoutError):
            await super().stream_response(send_in_time)
