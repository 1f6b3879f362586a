"""What every type of entry provides. `registry` lists the types."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from pydantic import BaseModel

from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.rows import IdLookup
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.proofs.entries import VERSION, EntryKind
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.receipts import LateRow
from forecast_ledger.records.refusals import Faults
from forecast_ledger.records.sent.keys import Role

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger


@dataclass(slots=True)
class Admitted:
    """What a write adds to a study."""

    count: int
    manifest: bytes
    """The SHA-256 of the manifest."""
    tables: dict[TableName, Rows]
    forecast_events: Sequence[int] = ()
    """The events that it forecasts, sealed or not."""
    seed: bytes | None = None
    """That of the manifest's salts."""
    late: Sequence[LateRow] = ()
    notes: Sequence[str] = ()
    """Both are for the receipt."""


class Write(ABC):
    """A request's records. Each subclass is one type of entry.

    Making one does the slow work, and raises `Invalid` for faults that no later entry can change.
    That leaves little for `admit`, which runs while the study is locked.
    """

    kind: ClassVar[EntryKind]
    table: ClassVar[TableName]
    """Where its records are stored."""
    record: ClassVar[type[BaseModel]]
    role: ClassVar[Role]
    """Who may send it, besides organisers and admins."""
    action: ClassVar[str]
    """What sending it is called in a refusal: "This key may not ..."."""

    size: int
    """How many records were sent."""
    version: int = VERSION
    """That of its entry. Only a replay sets an earlier one, so that a rule which came with a later
    version can leave alone what was admitted before it."""
    needs_forecast_events: ClassVar[bool] = False
    """Whether `admit` reads `Ledger.forecast_events`, which must then be complete."""

    @abstractmethod
    def admit(self, ledger: Ledger, now: int) -> Admitted:
        """What this write would add at `now`, or a `Refusal`. It changes nothing."""

    @classmethod
    def logged(cls, ids: IdLookup, rows: Rows) -> list[bytes]:
        """Stored rows as the log holds them. Forecasts, which may be sealed, go another way."""
        raise NotImplementedError


class BatchWrite(Write):
    """An entry of any number of records, which may be sent as JSON or as CSV."""

    @abstractmethod
    def __init__(self, ledger: Ledger, records: Columns, /, *, version: int = VERSION) -> None: ...

    @classmethod
    @abstractmethod
    def checked(cls, ledger: Ledger, records: Columns, faults: Faults) -> Rows:
        """The records as they are stored. It adds the faults that no later entry can change."""
