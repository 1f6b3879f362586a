"""Values as a report writes them. What is undefined is an empty cell."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel

from forecast_ledger.present.document import Figure, TableBlock
from forecast_ledger.records.phrases import some_of
from forecast_ledger.records.results.common import Interval
from forecast_ledger.records.results.reports import Counts
from forecast_ledger.records.times import format_duration, format_instant

_NAMES_LISTED = 10


def number(value: float | None, spec: str = ".4f") -> Figure:
    """With as many decimals as its neighbours, unless that would make it look like zero."""
    if value is None:
        return Figure()
    if math.isinf(value):
        return Figure("Infinity" if value > 0 else "-Infinity")
    extreme = spec.endswith("f") and value and not 5e-5 <= abs(value) < 1e12
    return Figure(format(value, ".2e" if extreme else spec))


def count(value: int | None) -> Figure:
    return number(value, ",")


def p_value(value: float | None) -> Figure:
    return number(value, ".3g")


def interval(ends: Interval | None, spec: str = "+.4f") -> Figure:
    return Figure(" to ".join(number(end, spec) for end in ends or ()))


def words(code: str | None) -> str:
    return (code or "").replace("_", " ")


def names(listed: Sequence[str], total: int | None = None) -> str:
    """Quoted, so that a comma in one cannot pass for the end of it."""
    return some_of((f"'{name}'" for name in listed[:_NAMES_LISTED]), total or len(listed))


def uses(counts: Counts) -> str:
    if counts.distinct == 1:
        return next(iter(counts.most_used))
    shown = (f"{name} ({used:,})" for name, used in counts.most_used.items())
    return some_of(shown, counts.distinct)


def stated(value: object) -> str:
    """Something that a user sent, with all its digits."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return repr(value).removesuffix(".0")
        case datetime():
            return format_instant(value)
        case timedelta():
            return format_duration(value)
        case BaseModel():
            return stated(dict(value))
        case Mapping():
            parts = ((name, stated(part)) for name, part in value.items())
            return ", ".join(f"{name}: {part}" for name, part in parts if part)
        case list():
            return "; ".join(map(stated, value))
    return str(value)


def facts(pairs: Iterable[tuple[str, object]]) -> TableBlock:
    """One name and value on each row, leaving out those with no value."""
    rows = [[name, stated(value)] for name, value in pairs]
    return TableBlock(["Item", "Value"], [row for row in rows if row[1]])
