"""Instants and durations: their text forms, and the whole microseconds used to compute."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, PlainSerializer, WithJsonSchema
from pydantic_core import PydanticCustomError

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
NEVER = 2**63 - 1
"""In microseconds, an instant that is later than any other."""

# pydantic's own parsers would take a Unix timestamp for a time, and a month for 30 days.
_INSTANT = re.compile(
    r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:[0-5]\d)", re.ASCII
)
_USUAL_LENGTH = len("2027-07-01T08:00:00.123456789+02:00")
_DURATION = (
    r"^P(?:(\d{1,9})W)?(?:(\d{1,9})D)?"
    r"(?:T(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,12})(?:\.(\d{1,6}))?S)?)?$"
)


def to_micros(value: datetime | timedelta) -> int:
    """A duration in microseconds, or an instant in microseconds since the Unix epoch."""
    return (value - EPOCH if isinstance(value, datetime) else value) // MICROSECOND


def from_micros(micros: int) -> datetime:
    return EPOCH + timedelta(0, 0, int(micros))


def format_instant(value: datetime | int) -> str:
    instant = value if isinstance(value, datetime) else from_micros(value)
    return instant.isoformat().replace("+00:00", "Z")


def parse_instant(value: object) -> datetime:
    """An RFC 3339 time, or an aware datetime, in UTC."""
    if isinstance(value, str) and len(value) <= _USUAL_LENGTH:
        return _remembered_instant(value)
    return _instant(value)


def _instant(value: object) -> datetime:
    if isinstance(value, str) and _INSTANT.fullmatch(value):
        try:
            value = datetime.fromisoformat(value.upper())
        except ValueError as error:
            message = "There is no such time: {cause}."
            raise PydanticCustomError(Code.INVALID_TIME, message, {"cause": str(error)}) from None
    if not isinstance(value, datetime) or value.tzinfo is None:
        raise PydanticCustomError(
            Code.INVALID_TIME,
            "Send a date, a time of day and an offset, such as 2027-07-01T06:00:00Z or "
            "2027-07-01T08:00:00+02:00.",
        )
    if limits.FIRST_YEAR - 1 <= value.year <= limits.LAST_YEAR + 1:
        value = value.astimezone(UTC)
    if not limits.FIRST_YEAR <= value.year <= limits.LAST_YEAR:
        years = {"first": limits.FIRST_YEAR, "last": limits.LAST_YEAR}
        raise PydanticCustomError(Code.INVALID_TIME, "Send a year from {first} to {last}.", years)
    return value


_remembered_instant = lru_cache(4096)(_instant)  # The rows of a batch share few times.


def parse_duration(value: object) -> timedelta:
    """An ISO 8601 duration in weeks, days or less."""
    micros = to_micros(value) if isinstance(value, timedelta) else None
    match = re.fullmatch(_DURATION, value, re.ASCII) if isinstance(value, str) else None
    if match and match.string[-1] not in "PT":
        *wholes, fraction = match.groups("0")
        units = (604_800, 86_400, 3_600, 60, 1)
        seconds = sum(int(count) * unit for count, unit in zip(wholes, units, strict=True))
        micros = seconds * 10**6 + int(fraction.ljust(6, "0"))
    if micros is None or not 0 <= micros <= to_micros(timedelta(days=limits.DURATION_DAYS)):
        raise PydanticCustomError(
            Code.INVALID_DURATION,
            "Send an ISO 8601 duration in weeks, days or less, such as P2W, P14D or PT6H30M, "
            "of at most {days} days. Months and years have no fixed length.",
            {"days": limits.DURATION_DAYS},
        )
    return MICROSECOND * micros


def format_duration(duration: timedelta) -> str:
    minutes, seconds = divmod(duration.seconds, 60)
    hours, minutes = divmod(minutes, 60)
    fraction = f".{duration.microseconds:06}".rstrip("0") if duration.microseconds else ""
    days = f"{duration.days}D" if duration.days else ""
    clock = (f"{hours}H" if hours else "") + (f"{minutes}M" if minutes else "")
    if seconds or fraction or not (days or clock):
        clock += f"{seconds}{fraction}S"
    return f"P{days}T{clock}" if clock else f"P{days}"


Instant = Annotated[
    datetime,
    BeforeValidator(parse_instant),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
_AS_TEXT = PlainSerializer(format_duration, when_used="json")
_DURATION_SCHEMA = WithJsonSchema({"type": "string", "pattern": _DURATION, "examples": ["P1D"]})
Duration = Annotated[timedelta, BeforeValidator(parse_duration), _AS_TEXT, _DURATION_SCHEMA]

# Sums and differences of what users send can lie beyond its limits, so replies have none.
ReplyInstant = Annotated[datetime, AfterValidator(lambda instant: instant.astimezone(UTC))]
ReplyDuration = Annotated[timedelta, _AS_TEXT, _DURATION_SCHEMA]
