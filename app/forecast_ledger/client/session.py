"""What all of a client's operations share."""

import os
import re
from collections.abc import Mapping
from typing import Any, Self

import orjson

from forecast_ledger.client.errors import UnexpectedReply
from forecast_ledger.client.loads.loading import Progress
from forecast_ledger.client.loads.receipts import ReceiptFile
from forecast_ledger.client.loads.values import Unfit, plain
from forecast_ledger.client.tables import Table
from forecast_ledger.client.transport.connection import Connection
from forecast_ledger.client.transport.destination import Destination
from forecast_ledger.client.transport.parsing import Parsed, decode, parse
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import SLUG_PATTERN
from forecast_ledger.records.refusals import Invalid


class Session:
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = 120,
        retries: int = 5,
        batch_rows: int = limits.ROWS,
        receipts: str | os.PathLike[str] | None = None,
        progress: Progress | None = None,
    ) -> None:
        """
        Args:
            url: The server. By default LEDGER_URL, or else the one that `serve` starts.
            key: By default LEDGER_KEY, or else, for that local server alone, its admin key.
                An empty string sends none.
            timeout: Seconds to wait for the server, on each try.
            retries: How many more times to try a request that fails for a passing reason.
            batch_rows: The most rows to send in one request.
            receipts: A file to add every receipt to. By default LEDGER_RECEIPTS, if it is set.
            progress: Called as long work goes on, with what is being done, how much is done
                and how much there is.
        """
        if not 1 <= batch_rows <= limits.ROWS:
            message = f"Give a number from 1 to {limits.ROWS:,}."
            raise Invalid.about("batch_rows", Code.OUT_OF_RANGE, message)
        receipts = receipts or os.environ.get("LEDGER_RECEIPTS")
        self._receipt_file = ReceiptFile(receipts) if receipts else None
        self._batch_rows, self.progress = batch_rows, progress
        self._connection = Connection(Destination.of(url, key), timeout=timeout, retries=retries)

    @property
    def url(self) -> str:
        return str(self._connection.destination.url)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.url!r})"

    def _get(self, kind: type[Parsed], path: str, /, **query: object) -> Parsed:
        return parse(kind, self._connection.request("GET", path, query=parameters(query)).content)

    def _list(
        self, kind: type[Parsed], path: str, /, limit: int | None = None, **query: object
    ) -> Table[Parsed]:
        table, asked = Table(kind), parameters(query)
        while True:
            asked["limit"] = limits.PAGE if limit is None else min(limits.PAGE, limit - len(table))
            match decode(self._connection.request("GET", path, query=asked).content):
                case {"items": list(rows), "next": following, **about}:
                    table.add_page(rows)
                case _:
                    raise UnexpectedReply("The reply is not a listing. Check the URL.")
            if following is None or len(table) == limit:
                table.about = {str(name): value for name, value in about.items()}
                table.complete = following is None
                return table
            if self.progress:
                self.progress("Fetching rows", len(table), limit or 0)
            asked["cursor"] = following


def study_path(study: str, *rest: str) -> str:
    return "/".join(["/v1/studies", segment("study", study), *rest])


def segment(name: str, value: str) -> str:
    """An id for a path. Anything else could lead to another operation, or put a key in a log."""
    if not (isinstance(value, str) and re.fullmatch(SLUG_PATTERN, value)):
        message = "An id is up to 64 lower-case letters, digits, hyphens and underscores."
        raise Invalid.about(name, Code.INVALID_TEXT, message)
    return value


def document(value: object) -> bytes:
    """A body of one record, such as a study."""
    try:
        return orjson.dumps(_plain(value))
    except orjson.JSONEncodeError as error:
        raise Invalid.about(
            None, Code.WRONG_TYPE, f"This cannot be sent as JSON: {error}."
        ) from None


def parameters(query: Mapping[str, object]) -> dict[str, Any]:
    asked = {name: value for name, value in _plain(query).items() if value is not None}
    if isinstance(tags := asked.get("tag"), dict):
        asked["tag"] = [
            f"{name}:{value}"
            for name, values in tags.items()
            for value in (values if isinstance(values, list) else [values])
        ]
    return asked


def _plain(value: object) -> Any:
    try:
        return plain(value)
    except Unfit as unfit:
        raise Invalid.about(".".join(unfit.path) or None, unfit.code, str(unfit)) from None
    except RecursionError:
        raise Invalid.about(
            None, Code.TOO_DEEP, "This nests too deep. No record needs that."
        ) from None
