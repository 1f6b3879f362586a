"""Reads numbers, times and durations as people type them, into the forms that records take."""

import re
from decimal import Decimal

_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?) ?(%?)", re.ASCII | re.I)
_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d?):(\d\d)(:\d\d(?:\.\d+)?)?)? ?(?:Z|UTC|([-+]\d\d:\d\d))?", re.I
)
_UNITS = {"week": 604_800, "day": 86_400, "hour": 3_600, "min": 60, "minute": 60, "second": 1}
_UNITS |= {unit[0]: seconds for unit, seconds in _UNITS.items() if unit != "min"}
del _UNITS["m"]  # It could be a month.
_AMOUNT = re.compile(rf"(\d{{1,9}}) ?({'|'.join(_UNITS)})s?\b ?", re.ASCII | re.I)


class Unreadable(Exception):
    """What was typed cannot be read. The message says what to type instead."""


def number(text: str) -> float:
    if not (found := _NUMBER.fullmatch(text)):
        raise Unreadable("Type a number such as 0.7, with a point and no comma.")
    return float(Decimal(found[1]).scaleb(-2 if found[2] else 0))


def numbers(text: str) -> list[float]:
    """A comma between digits could be a decimal mark, so it does not part two numbers."""
    return [number(word) for word in re.split(r"[,;]?\s+|;", text)]


def instant(text: str, *, whole_day: bool = False) -> str:
    """UTC unless it says otherwise. A date alone is the day's start, or its end if `whole_day`."""
    if not (found := _TIME.fullmatch(text)):
        raise Unreadable("Type a date with the year first, such as 2027-07-01 or 2027-07-01 06:00.")
    day, hours, minutes, seconds, offset = found.groups()
    clock = "23:59:59.999999" if whole_day else "00:00:00"
    if hours:
        clock = f"{hours:0>2}:{minutes}{seconds or ':00'}"
    return f"{day}T{clock}{offset or 'Z'}"


def duration(text: str) -> str:
    if text[0] in "Pp":
        return text.upper()
    if text != "0" and _AMOUNT.sub("", text):
        raise Unreadable("Type a number of weeks, days, hours or minutes, such as 7 days.")
    amounts = _AMOUNT.findall(text)
    return f"PT{sum(int(count) * _UNITS[unit.lower()] for count, unit in amounts)}S"


def tag(text: str) -> str:
    return text if ":" in text else ":".join(part.strip() for part in text.split("=", 1))
