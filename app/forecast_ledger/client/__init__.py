"""The Python client. `docs/client.md` is its guide."""

from forecast_ledger.client.client import Client
from forecast_ledger.client.errors import LoadInterrupted, NoAnswer, UnexpectedReply, Unreachable
from forecast_ledger.client.receipts import Load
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
