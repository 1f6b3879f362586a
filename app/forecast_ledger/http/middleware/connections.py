"""What uvicorn's HTTP connection lacks: limits on headers and stalls, and declining an upgrade.

This builds on uvicorn's internals, which is why `pyproject.toml` caps its version.
"""

import asyncio
import sys
from typing import Any

import httptools
from fastapi import Response
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)

from forecast_ledger.http import problems
from forecast_ledger.http.middleware import observing
from forecast_ledger.records import limits

_CHECKS_PER_STALL = 12


class Connection(HttpToolsProtocol):
    _head_bytes = 0
    """What has arrived since the last read that ended a request's headers or held some body."""
    _deaf = False
    """Whether a limit has been passed, after which nothing more is read."""
    _answering: RequestResponseCycle | None = None
    _bytes_moved = _unsent_bytes = _stalled_checks = 0

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._check_later()

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        if self._answering and self.pipeline:  # uvicorn tells only the last of the requests.
            self._answering.disconnected = True
            self._answering.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._deaf:
            return
        self._unset_keepalive_if_required()
        self._head_bytes += len(data)
        self._bytes_moved += len(data)
        try:
            self._parse(data)
        except httptools.HttpParserError:
            if not self._deaf:
                self.send_400_response("Invalid HTTP request received.")
                return
        if self._deaf and len(self.pipeline) >= limits.PIPELINED_REQUESTS:
            self.shutdown()  # After the last reply. The client must send the rest again.
        elif self._deaf or self._head_bytes > limits.HEAD_BYTES:
            self._refuse(problems.head_too_large())

    def _parse(self, data: bytes) -> None:
        """The parser stops at an offer such as `Upgrade: h2c`, and would lose the body.

        A server may ignore the offer, so the request is parsed again without it.
        """
        while True:
            try:
                self.parser.feed_data(data)
            except httptools.HttpParserUpgrade as offer:
                if not self._offers_upgrade():  # It was a CONNECT, which has no route.
                    return
                data = self._head_without_upgrade() + data[offer.args[0] :]
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn.
            else:
                return

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and b"upgrade" in dict(self.headers)

    def _head_without_upgrade(self) -> bytes:
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        headers = [b"%b: %b" % pair for pair in self.headers if pair[0] != b"upgrade"]
        return b"\r\n".join([b"%b %b HTTP/%b" % (method, self.url, version), *headers, b"\r\n"])

    def on_headers_complete(self) -> None:
        if len(self.pipeline) >= limits.PIPELINED_REQUESTS or self._head_is_too_long():
            self._deaf = True
            raise OverflowError  # Stops the parser.
        self._head_bytes = self._stalled_checks = 0
        if not self._offers_upgrade():
            super().on_headers_complete()
            if not self.pipeline:
                self._answering = self.cycle

    def _head_is_too_long(self) -> bool:
        if self._head_bytes <= limits.HEAD_BYTES:  # If it is more, much of it may be the body.
            return False
        size = len(self.url) + sum(len(name) + len(value) for name, value in self.headers)
        return size > limits.HEAD_BYTES

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_message_complete()

    def on_response_complete(self) -> None:
        if self.pipeline:
            self._answering, _ = self.pipeline[-1]
        super().on_response_complete()

    def resume_writing(self) -> None:
        self._stalled_checks = 0
        super().resume_writing()

    def _check_later(self) -> None:
        delay = limits.STALL_SECONDS / _CHECKS_PER_STALL
        self._next_check: asyncio.TimerHandle = self.loop.call_later(delay, self._check_for_stall)

    def _check_for_stall(self) -> None:
        """Hangs up on a client that has kept the server waiting, and sent or read too little."""
        self._check_later()
        unsent = _unsent_bytes(self.transport)
        self._bytes_moved += max(self._unsent_bytes - unsent, 0)
        self._unsent_bytes = unsent
        if self._bytes_moved >= limits.STALL_BYTES or not (unsent or self._awaits_request()):
            self._bytes_moved = self._stalled_checks = 0
        elif self._stalled_checks < _CHECKS_PER_STALL:
            self._stalled_checks += 1
        elif unsent:
            observing.record(dict(self._answering.scope) if self._answering else {}, 408, 0)
            self.transport.abort()  # To close it would wait for the rest to be read.
        elif self._head_bytes or (self.cycle and not self.cycle.response_started):
            self._refuse(problems.request_stalled())
        else:
            self.transport.close()

    def _awaits_request(self) -> bool:
        cycle = self.cycle
        if not cycle or cycle.response_complete:
            return self.timeout_keep_alive_task is None  # Between requests, uvicorn keeps the time.
        held_up_here = self.flow.read_paused or cycle.waiting_for_100_continue or self.pipeline
        return cycle.more_body and not held_up_here

    def _refuse(self, reply: Response) -> None:
        self._deaf = True
        observing.record({}, reply.status_code, 0)
        if self.cycle and not (self.cycle.more_body or self.cycle.response_complete):
            self.shutdown()  # An earlier request awaits its reply, and would take this for it.
        elif not self.transport.is_closing():
            headers = [b"%b: %b\r\n" % pair for pair in reply.raw_headers]
            end = b"connection: close\r\n\r\n"
            self.transport.writelines([STATUS_LINE[reply.status_code], *headers, end, reply.body])
            self.transport.close()


def _unsent_bytes(transport: asyncio.Transport) -> int:
    """How much of a reply is waiting for the client. It is 0 once the system has taken it all."""
    waiting = transport.get_write_buffer_size()
    if sys.platform == "linux" and waiting:
        import fcntl
        import termios

        # Linux queues megabytes, and takes no more until a third of them have gone. Without its
        # count, a client that reads slowly but steadily would seem not to read at all.
        queued = fcntl.ioctl(transport.get_extra_info("socket"), termios.TIOCOUTQ, bytes(4))
        waiting += int.from_bytes(queued, sys.byteorder)
    return waiting
