"""Everything the ledger can refuse, each with a stable code, and the reply that describes it."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Self

from pydantic import BaseModel, Field

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code


class Fault(BaseModel):
    """One thing wrong with a request."""

    row: int | None = Field(description="The row at fault, counting from 0.")
    field: str | None
    code: str
    message: str = Field(description="What is wrong, and what to send instead.")
    other_row: int | None = Field(
        None, description="The row that it repeats, if any.", exclude_if=lambda row: row is None
    )

    def __str__(self) -> str:
        return self.text()

    def text(self, unit: str = "row") -> str:
        place = [f"{unit} {self.row}"] if self.row is not None else []
        if self.other_row is not None:
            place = [f"{unit}s {self.row} and {self.other_row}"]
        place += [self.field] if self.field else []
        return f"{', '.join(place)}: {self.message}" if place else self.message

    def renumbered(self, number: Callable[[int], int | None]) -> Self:
        """The same fault with its rows counted another way, such as by their lines in a file."""
        rows = self.model_dump(include={"row", "other_row"}, exclude_none=True)
        return self.model_copy(update={name: number(row) for name, row in rows.items()})


class Problem(BaseModel):
    """A refusal, as RFC 9457 problem details."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable: programs may rely on it.")
    detail: str
    errors: list[Fault] = []


class Refusal(Exception):
    """A request that was not carried out. `detail` says what to do next."""

    status: ClassVar[int]
    code: ClassVar[str]

    def __init__(self, detail: str, faults: Sequence[Fault] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.faults = list(faults)

    @classmethod
    def of(cls, faults: Sequence[Fault]) -> Self:
        """A refusal whose detail quotes the first fault."""
        shown = faults[: limits.FAULTS_SHOWN]
        first = str(shown[0])
        detail = first[0].upper() + first[1:] if shown[0].row is not None else first
        if len(shown) == limits.FAULTS_SHOWN:
            detail += f" The first {len(shown)} faults are listed; there may be more."
        elif len(shown) > 1:
            detail += f" All {len(shown)} faults are listed."
        return cls(detail, shown)

    @classmethod
    def about(cls, field: str | None, code: Code, message: str) -> Self:
        """A refusal of one field that belongs to no row."""
        return cls.of([Fault(row=None, field=field, code=code, message=message)])


class Unauthenticated(Refusal):
    """No valid key came with the request."""

    status, code = 401, "unauthenticated"


class Forbidden(Refusal):
    """The key's role or models do not allow this."""

    status, code = 403, "forbidden"


class NotFound(Refusal):
    """There is no such thing, or none that this key can see."""

    status, code = 404, "not_found"


class Conflict(Refusal):
    """The request is valid, but at odds with what the ledger holds."""

    status, code = 409, "conflict"


class TooLarge(Refusal):
    """The request is over a limit."""

    status, code = 413, "too_large"


class Invalid(Refusal):
    """The request is malformed, or names something that does not exist."""

    status, code = 422, "invalid"


class IdempotencyKeyReused(Invalid):
    """The idempotency key was first used with another body."""

    code = "idempotency_key_reused"


class Unavailable(Refusal):
    """The server is overloaded or its database is away. Retry after `Retry-After` seconds."""

    status, code = 503, "unavailable"


class DeadlineNear(Unavailable):
    """A large request could make others miss a deadline. Send smaller ones, or wait until after."""

    code = "deadline_near"


class Faults:
    """Collects the faults of a batch, and refuses it as soon as there are enough to show."""

    def __init__(self, refusal: type[Refusal]) -> None:
        self._refusal = refusal
        self._found: list[Fault] = []

    def add(self, row: int | None, field: str | None, code: Code, message: str) -> None:
        self._found.append(Fault(row=row, field=field, code=code, message=message))
        if len(self._found) >= limits.FAULTS_SHOWN:
            self.refuse_if_any()

    def extend(self, faults: Sequence[Fault]) -> bool:
        """Adds those of one part of a batch. Returns whether there are now enough to show."""
        self._found += faults
        return len(self._found) >= limits.FAULTS_SHOWN

    def add_duplicate(self, row: int, *, of: int, field: str, what: str) -> None:
        code, message = Code.DUPLICATE_ROW, f"Two rows are both {what}. Send one of them."
        pair = [
            Fault(row=at_fault, other_row=other, field=field, code=code, message=message)
            for at_fault, other in ((of, row), (row, of))
        ]
        if self.extend(pair):
            self.refuse_if_any()

    def refuse_if_any(self) -> None:
        if self._found:
            raise self._refusal.of(sorted(self._found, key=lambda fault: fault.row or 0))
