"""Python's, numpy's and pandas's values as the JSON that the ledger takes."""

import math
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.times import format_duration, format_instant


class Unfit(ValueError):
    """A value that cannot be sent without a guess. Its text says what to send instead."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.path: list[str] = []
        """The keys that lead to it, in a nested value."""


def native(value: Any) -> Any:
    """Python's own type for a value of numpy or pandas, and None for NaN, NaT and NA."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__name__ in ("datetime64", "timedelta64"):
        # In nanoseconds they would come out as bare integers, and in days as dates.
        whole_days = str(value.dtype) == "datetime64[D]"
        return value.item() if whole_days else value.astype(f"{type(value).__name__}[us]").item()
    if isinstance(value, Decimal):
        value = float(value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    return None if isinstance(value, float) and math.isnan(value) else value


def plain(value: object) -> Any:
    """Any value, however nested, as JSON's types. A None stays, as a plan's `clip` needs."""
    if isinstance(value, float) and math.isnan(value):
        raise Unfit(Code.INVALID_NUMBER, "Send a finite number, not NaN.")
    match value := native(value):
        case float() if math.isinf(value):
            raise Unfit(Code.INVALID_NUMBER, "Send a finite number.")
        case None | str() | int() | float():
            return value
        case BaseModel():
            return value.model_dump(mode="json", exclude_unset=True)
        case Mapping():
            return {text(name): _member(name, item) for name, item in value.items()}
        case list() | tuple():
            return list(map(plain, value))
        case date():
            return instant(value)
        case timedelta() if value >= timedelta(0):
            return format_duration(value)
        case timedelta():
            raise Unfit(Code.INVALID_DURATION, "Send a duration that is not negative.")
    raise Unfit(Code.WRONG_TYPE, f"A value of type {type(value).__name__} cannot be sent as JSON.")


def _member(name: object, value: object) -> Any:
    try:
        return plain(value)
    except Unfit as unfit:
        unfit.path.insert(0, str(name))
        raise


def text(value: object) -> str:
    """An id or a label. Integers and dates have one spelling; other values have lost theirs."""
    match value := native(value):
        case str():
            return value
        case int() if not isinstance(value, bool):
            return str(value)
        case date() if not isinstance(value, datetime):
            return value.isoformat()
    raise Unfit(
        Code.WRONG_TYPE,
        f"Send text, not the {type(value).__name__} {value!s:.60}, which has many spellings. "
        "Read ids and versions as text, as with `dtype=str`.",
    )


def instant(value: object, zone: tzinfo | None = None) -> Any:
    """A time in UTC. One with no zone is in `zone`. What is not a time is left to the server."""
    if isinstance(value, str):
        try:
            # With no time of day, it would be midnight by a guess.
            value = datetime.fromisoformat(value) if ":" in value else value
        except ValueError:
            return value
    if isinstance(value, datetime):
        return format_instant(_in_utc(value, zone))
    if isinstance(value, date):
        raise Unfit(Code.INVALID_TIME, f"{value} is a whole day. Send a time of day and its zone.")
    return plain(value)


def _in_utc(value: datetime, zone: tzinfo | None) -> datetime:
    # pandas's subclass has nanoseconds, and its own errors for clocks that change.
    value = datetime.combine(value.date(), value.timetz())
    if value.tzinfo is None:
        if zone is None:
            raise Unfit(Code.NO_TIME_ZONE, f"{value} has no time zone. Give it one, such as UTC.")
        offset = zone.utcoffset(value.replace(fold=0))
        if offset is None or offset != zone.utcoffset(value.replace(fold=1)):
            message = f"The clocks of {zone} skip or repeat {value}. Send it with its offset."
            raise Unfit(Code.INVALID_TIME, message)
        # Attached to a time, a zone of pytz would give its oldest offset, whatever the date.
        value = value.replace(tzinfo=timezone(offset))
    try:
        return value.astimezone(UTC)
    except OverflowError:
        raise Unfit(Code.INVALID_TIME, f"{value} is out of range. Send a real time.") from None
