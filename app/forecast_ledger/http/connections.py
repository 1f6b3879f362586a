"""What uvicorn's HTTP connection lacks: a limit on a request's URL and headers."""

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from forecast_ledger.http import observing, problems
from forecast_ledger.records import limits


class Connection(HttpToolsProtocol):
    _head_bytes = 0
    """What has arrived since the last read that ended a request's headers or held some body."""
    _too_long = False

    def data_received(self, data: bytes) -> None:
        if self._too_long:
            return
        self._head_bytes += len(data)
        super().data_received(data)
        if self._too_long or self._head_bytes > limits.HEAD_BYTES:
            self._too_long = True
            self._refuse()

    def on_headers_complete(self) -> None:
        if self._head_bytes > limits.HEAD_BYTES:  # Much of that may be the body.
            size = len(self.url) + sum(len(name) + len(value) for name, value in self.headers)
            if size > limits.HEAD_BYTES:
                self._too_long = True
                raise OverflowError  # Stops the parser, and uvicorn calls `send_400_response`.
        self._head_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def send_400_response(self, msg: str) -> None:
        if not self._too_long:
            super().send_400_response(msg)

    def _refuse(self) -> None:
        reply = problems.head_too_large()
        observing.record({}, reply.status_code, 0)
        if self.cycle and not (self.cycle.more_body or self.cycle.response_complete):
            self.shutdown()  # An earlier request awaits its reply, and would take this for it.
        elif not self.transport.is_closing():
            headers = [b"%b: %b\r\n" % pair for pair in reply.raw_headers]
            end = b"connection: close\r\n\r\n"
            self.transport.writelines([STATUS_LINE[reply.status_code], *headers, end, reply.body])
            self.transport.close()
