"""Stores the reply to each write with an idempotency key, so that a retry gets the same one."""

from collections.abc import Collection
from functools import cache
from hashlib import sha256
from typing import NamedTuple, Self

import orjson
import sqlalchemy as sa

from forecast_ledger.records.refusals import IdempotencyKeyReused
from forecast_ledger.store.db.database import Database, Select
from forecast_ledger.store.db.schema import replies


class Accepted(NamedTuple):
    position: int | None
    """The position of the entry that the write added, if any."""
    receipt: bytes
    """A `Receipt`, as JSON."""


class IdempotencyRecord(NamedTuple):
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
        attempts: Collection[IdempotencyRecord],
    ) -> None:
        self._database, self._connection, self._study = database, connection, study
        wanted = {"id": study, "keys": [attempt.request for attempt in attempts]}
        stored = database.run(connection, _lookup(database), wanted) if attempts else ()
        self._known = {row[0]: row for row in stored}
        self._stored = len(self._known)

    def find(self, attempt: IdempotencyRecord) -> Accepted | None:
        if attempt.request not in self._known:
            return None
        _, body, receipt = self._known[attempt.request]
        if body != attempt.body:
            raise IdempotencyKeyReused(
                "This Idempotency-Key was first used with another body. "
                "Send that body unchanged, or use a new key for a new request."
            )
        return Accepted(orjson.loads(receipt).get("position"), receipt.encode())

    def add(self, attempt: IdempotencyRecord, accepted: Accepted) -> None:
        self._known[attempt.request] = (*attempt, accepted.receipt.decode())

    def store(self) -> None:
        if added := list(self._known.values())[self._stored :]:
            rows = dict(zip(("request", "body", "receipt"), zip(*added, strict=True), strict=True))
            rows["study"] = (self._study,) * len(added)
            self._database.insert(self._connection, replies, rows)


@cache
def _lookup(database: Database) -> Select:
    query = sa.select(replies.c.request, replies.c.body, replies.c.receipt)
    return database.where_in(query.where(replies.c.study == sa.bindparam("id")), replies.c.request)
