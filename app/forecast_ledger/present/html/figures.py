"""Numbers, times and names as a reader would write them."""

import math
from datetime import datetime, timedelta

from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.phrases import counted

NONE, _MINUS = "\N{EN DASH}", "\N{MINUS SIGN}"
_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def number(value: float | None, spec: str = ".4f") -> str:
    if value is None:
        return NONE
    if math.isinf(value):
        return "Infinity" if value > 0 else f"{_MINUS}Infinity"
    text = format(value, spec if abs(value) < 1e9 else ".3g")
    return _MINUS + text[1:] if text[0] == "-" else text


def signed_percent(value: float | None) -> str:
    return number(value, "+z,.1%")


def share(value: float | None) -> str:
    """Never rounded to all or to nothing."""
    if value is not None and (0 < value < 0.001 or 0.999 < value < 1):
        return "<0.1%" if value < 0.5 else ">99.9%"
    return number(value, ".1%").replace(".0%", "%")


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, ".3f")


def tick(value: float) -> str:
    return number(value, "z,.8g")


def count(value: int, noun: str = "") -> str:
    return counted(value, noun) if noun else f"{value:,}"


def moment(value: datetime | str) -> str:
    at = datetime.fromisoformat(value) if isinstance(value, str) else value
    return f"{day(at)}, {at:%H:%M:%S} UTC" if at.second else f"{day(at)}, {at:%H:%M} UTC"


def day(value: datetime | str) -> str:
    at = datetime.fromisoformat(value) if isinstance(value, str) else value
    return f"{at.day} {at:%b %Y}"


def span(value: timedelta) -> str:
    seconds = value.total_seconds()
    for unit, length in _UNITS.items():
        if seconds and seconds % length == 0:
            return count(int(seconds // length), unit)
    return f"{seconds:,g} seconds" if seconds else "none"


def outcome(value: bool | str | None) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return value or NONE


def forecaster(name: str) -> str:
    return "the benchmark" if name == BENCHMARK else name
