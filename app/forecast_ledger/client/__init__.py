"""The Python client. `docs/reference/client.md` is its guide."""

from typing import TYPE_CHECKING

from forecast_ledger.client.errors import LoadInterrupted, NoAnswer, UnexpectedReply, Unreachable
from forecast_ledger.client.loads.receipts import Load
from forecast_ledger.client.tables import Table
from forecast_ledger.records.log import CannotSign
from forecast_ledger.records.refusals import (
    Conflict,
    Fault,
    Forbidden,
    IdempotencyKeyReused,
    Invalid,
    NotFound,
    Refusal,
    TooLarge,
    Unauthenticated,
    Unavailable,
)

if TYPE_CHECKING:
    from forecast_ledger.client.client import Client

__all__ = [
    "CannotSign",
    "Client",
    "Conflict",
    "Fault",
    "Forbidden",
    "IdempotencyKeyReused",
    "Invalid",
    "Load",
    "LoadInterrupted",
    "NoAnswer",
    "NotFound",
    "Refusal",
    "Table",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
    "UnexpectedReply",
    "Unreachable",
]

if not TYPE_CHECKING:
    # `score` prints with this package's views, and should not pay for importing httpx.
    def __getattr__(name):
        if name != "Client":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from forecast_ledger.client.client import Client

        return Client
