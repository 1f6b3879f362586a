"""What uvicorn's HTTP connection lacks: a limit on what may come before or between bodies."""

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from forecast_ledger.api import problems
from forecast_ledger.records import limits


class Connection(HttpToolsProtocol):
    _head_bytes = 0
    """What has arrived since the last read that ended a request's headers or held some body."""

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > limits.HEAD_BYTES and not self.transport.is_closing():
            self._refuse()

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def _refuse(self) -> None:
        reply = problems.head_too_large()
        headers = [b"%b: %b\r\n" % pair for pair in (*reply.raw_headers, (b"connection", b"close"))]
        self.transport.writelines([STATUS_LINE[reply.status_code], *headers, b"\r\n", reply.body])
        self.transport.close()
