"""The first reply to each request with an idempotency key, so that a retry can be given it."""

from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

import orjson
import sqlalchemy as sa

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.refusals import IdempotencyKeyReused
from forecast_ledger.store.database import Database
from forecast_ledger.store.schema import replies

_OF_STUDY = sa.select(replies.c.request, replies.c.body, replies.c.receipt).where(
    replies.c.study == sa.bindparam("id")
)


@dataclass(frozen=True, slots=True)
class Attempt:
    """Digests that tell whether two requests are the same one."""

    request: bytes
    body: bytes

    @classmethod
    def of(cls, *, sent_by: str, path: str, idempotency_key: str, body: bytes) -> Self:
        request = orjson.dumps([sent_by, path, idempotency_key])
        return cls(sha256(request).digest(), sha256(body).digest())


class Replies:
    """The replies that one transaction may need: those stored, and those it adds itself."""

    def __init__(
        self,
        database: Database,
        connection: sa.Connection,
        study: str,
        attempts: Collection[Attempt],
    ) -> None:
        wanted = {"id": study, "keys": [attempt.request for attempt in attempts]}
        stored = (
            connection.execute(database.where_in(_OF_STUDY, replies.c.request), wanted)
            if attempts
            else ()
        )
        self._known = {request: (body, receipt) for request, body, receipt in stored}
        self.added: list[Rows] = []

    def find(self, attempt: Attempt) -> Receipt | None:
        if attempt.request not in self._known:
            return None
        body, receipt = self._known[attempt.request]
        if body != attempt.body:
            raise IdempotencyKeyReused(
                "This Idempotency-Key was first used with another body. "
                "Send that body unchanged, or use a new key for a new request."
            )
        return Receipt.model_validate_json(receipt)

    def add(self, attempt: Attempt, receipt: Receipt) -> None:
        text = receipt.model_dump_json(exclude_none=True)
        self._known[attempt.request] = attempt.body, text
        self.added.append({"request": [attempt.request], "body": [attempt.body], "receipt": [text]})
