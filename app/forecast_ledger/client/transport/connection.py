"""Requests to one server, retried when that is safe."""

import random
import ssl
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

import httpx

from forecast_ledger.client.errors import (
    NoAnswer,
    UnexpectedReply,
    Unreachable,
    origin_of,
    refusal_in,
)
from forecast_ledger.client.transport.destination import Destination
from forecast_ledger.records.refusals import DeadlineNear, Refusal, Unauthenticated

_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_BUSY = (429, 503)
_LOST = (408, 502, 504)
_FIRST_WAIT, _LONGEST_BACKOFF, _LONGEST_RETRY_AFTER = 0.25, 15.0, 120.0
_CONNECT_TIMEOUT = 10.0


class Connection:
    def __init__(self, destination: Destination, *, timeout: float, retries: int) -> None:
        self.destination, self._retries = destination, retries
        self._may_send_key = not destination.borrowed
        is_plain = httpx.URL(destination.url).scheme == "http"
        self._http = httpx.Client(
            base_url=destination.url,
            # Plain HTTP needs no authorities' certificates, which take 17 ms to load.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True,
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT)),
            # A proxy named by the environment would be handed the keys of a local server.
            trust_env=not destination.is_local,
            # On one machine, compressing an export takes longer than sending it whole.
            headers={"Accept-Encoding": "identity"} if destination.is_local else None,
        )

    def close(self) -> None:
        self._http.close()

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: bytes | None = None,
        media_type: str = "application/json",
        idempotency_key: str | None = None,
        urgent: bool = False,
        receive: Callable[[httpx.Response], object] = httpx.Response.read,
    ) -> httpx.Response:
        """A successful reply, whose body `receive` has taken, or else a `Refusal`.

        A request that is `urgent` does not wait for a deadline to pass.
        """
        headers = self._authorization()
        if body is not None:
            headers["Content-Type"] = media_type
        if idempotency_key is not None:
            headers["Idempotency-Key"] = idempotency_key
        request = self._http.build_request(
            method, path, params=query, content=body, headers=headers
        )
        try:
            return self._send(request, receive, urgent=urgent)
        except Unauthenticated:
            if self.destination.key is None:
                why = "No key was given, and only a public study can be read without one"
            elif self.destination.borrowed:
                why = "The server does not take the admin.key in the data directory"
            else:
                raise
        raise Unauthenticated(f"{why}. Set LEDGER_KEY.")

    def _authorization(self) -> dict[str, str]:
        if self.destination.key is None:
            return {}
        if not self._may_send_key:
            self._check_that_it_is_a_ledger()
            self._may_send_key = True
        return {"Authorization": f"Bearer {self.destination.key}"}

    def _check_that_it_is_a_ledger(self) -> None:
        """Many programs listen on the default port, and none of them should see the admin key."""
        try:
            self._send(self._http.build_request("GET", "/v1/keys"), httpx.Response.read)
        except Unauthenticated:
            return
        raise UnexpectedReply(f"What answers at {self.destination.url} is not a ledger.")

    def _send(
        self,
        request: httpx.Request,
        receive: Callable[[httpx.Response], object],
        *,
        urgent: bool = False,
    ) -> httpx.Response:
        server, connected = origin_of(request.url), False
        failure: Refusal
        for attempt in count():
            again, asked_to_wait = True, 0.0
            try:
                response = self._settlement(request, receive)
            except _NOT_SENT as error:
                failure = (NoAnswer if connected else Unreachable)(
                    f"Cannot connect to {server}: {_cause(error)}. "
                    "Check LEDGER_URL, and that `forecast-ledger serve` is running."
                )
            except httpx.RequestError as error:
                connected = True
                failure = NoAnswer(f"No answer came from {server}: {_cause(error)}.")
            else:
                if response.is_success:
                    return response
                status = response.status_code
                again = status in _BUSY + _LOST
                failure, asked_to_wait = refusal_in(response), _retry_after(response)
                if urgent and isinstance(failure, DeadlineNear):
                    break
                if status in _LOST:
                    failure = NoAnswer(f"No answer came from {server}: a proxy said {status}.")
                elif connected and status == 401 and "idempotency-key" in request.headers:
                    failure = NoAnswer("An answer was lost, and since then the key is refused.")
                connected = True
            if not again or attempt >= self._retries or asked_to_wait > _LONGEST_RETRY_AFTER:
                break
            backoff = min(_FIRST_WAIT * 2 ** min(attempt, 10), _LONGEST_BACKOFF)
            # Jitter keeps clients that failed together from coming back together.
            time.sleep(asked_to_wait + random.uniform(backoff / 2, backoff))
        raise failure

    def _settlement(
        self, request: httpx.Request, receive: Callable[[httpx.Response], object]
    ) -> httpx.Response:
        response = self._http.send(request, stream=True)
        try:
            (receive if response.is_success else httpx.Response.read)(response)
        finally:
            response.close()
        return response


def _cause(error: httpx.RequestError) -> str:
    if isinstance(error, httpx.TimeoutException):
        return "it timed out"
    if isinstance(error, httpx.ProtocolError):
        return "the connection broke"  # The library's own words can quote what was sent.
    return str(error).rstrip(".") or "the connection broke"


def _retry_after(response: httpx.Response) -> float:
    """Seconds to wait. The header holds either those or a date."""
    value = response.headers.get("retry-after", "0").strip()
    try:
        if value.isdecimal():
            return float(value)
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return 0.0
