"""How numbers, times and durations are written, everywhere. What is undefined is left empty."""

import math
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta

from pydantic import BaseModel

from forecast_ledger.present.document import Figure
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.times import format_instant

_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}


def number(value: float | None, spec: str = ".4f") -> Figure:
    """A number with a fixed count of decimals, unless that would make it look like zero.

    A quantity's losses may be large, and then have none.
    """
    if value is None:
        return Figure()
    if math.isinf(value):
        return Figure("Infinity" if value > 0 else "-Infinity")
    text = format(value or 0, spec.replace(".4f", ",.0f") if abs(value) >= 1e4 else spec)
    if abs(value) >= 1e12 or (value and not text.strip("+-0.")):
        text = format(value, "+.3g" if "+" in spec else ".3g")
    return Figure(text)


def difference(value: float | None) -> Figure:
    return number(value, "+.4f")


def money(value: float | None, sign: str = "+") -> Figure:
    return number(value and round(value, 12), f"{sign},.2f")


def share(value: float | None, sign: str = "") -> Figure:
    """A percentage, never rounded to all or to nothing."""
    if value is None or math.isinf(value):
        return number(value)
    if 0.9995 <= value < 1:
        return Figure(f">{sign}99.9%")
    return Figure(number(100 * value, f"{sign},.1f") + "%")


def skill(value: float | None) -> Figure:
    """Beyond eleven times the benchmark's loss, a percentage says less than the scores do."""
    if value is not None and -math.inf < value < -10:
        return Figure("<-1,000%")
    return share(value and round(value, 12), "+")  # Scores that close are a tie.


def count(value: int | None) -> Figure:
    return number(value, ",")


def p_value(value: float | None) -> Figure:
    return Figure("<0.001") if value is not None and value < 0.001 else number(value, ".3g")


def interval(
    ends: tuple[float, float] | None, write: Callable[[float], str] = difference
) -> Figure:
    return Figure(" to ".join(map(write, ends or ())))


def ranks(ends: tuple[int, int] | None) -> str:
    return "-".join(map(str, dict.fromkeys(ends or ())))


def tick(value: float) -> str:
    return number(value, ",.8g").replace("-", "\N{MINUS SIGN}")


def percent_tick(value: float) -> str:
    return f"{tick(100 * value)}%"


def day(value: datetime | str) -> str:
    at = datetime.fromisoformat(value) if isinstance(value, str) else value
    return f"{at.day} {at:%b %Y}"


def moment(value: datetime | str) -> str:
    at = datetime.fromisoformat(value) if isinstance(value, str) else value
    return f"{day(at)}, {at:%H:%M:%S} UTC" if at.second else f"{day(at)}, {at:%H:%M} UTC"


def span(value: timedelta) -> str:
    parts = []
    for unit, length in _UNITS.items():
        whole, value = divmod(value, length)
        parts += [counted(whole, unit)] if whole else []
    if (seconds := value.total_seconds()) or not parts:
        parts.append(f"{stated(seconds)} second{'s' * (seconds != 1)}")
    return " ".join(parts)


def stated(value: object, *, exact: bool = True) -> str:
    """Something that a user sent. A listing, which is not `exact`, has fewer digits."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            # Rounding must not make a forecast that is nearly certain look certain.
            whole = math.isfinite(value) and (exact or 0.999999 < value < 1)
            return repr(value).removesuffix(".0") if whole else str(number(value, ".6g"))
        case datetime():
            return format_instant(value if exact else value.replace(microsecond=0))
        case timedelta():
            return span(value)
        case BaseModel() | Mapping():
            parts = ((name, stated(part, exact=exact)) for name, part in dict(value).items())
            return ", ".join(f"{name}={part}" for name, part in parts if part)
        case list() | tuple():
            nested = any(isinstance(part, BaseModel | Mapping) for part in value)
            return ("; " if nested else ", ").join(stated(part, exact=exact) for part in value)
    return str(value)
