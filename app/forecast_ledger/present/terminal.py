"""Plain text for people. Whatever users wrote is shown as it is, and never acts on a terminal."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from forecast_ledger.records.times import format_duration, format_instant

# Control characters, line separators, the marks that reorder text, and unpaired surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def printable(text: str, *, keep: str = "") -> str:
    """Spells out the characters that a terminal would obey, as JSON does."""
    return _UNPRINTABLE.sub(lambda c: c[0] if c[0] in keep else _escape(c[0]), text)


def _escape(character: str) -> str:
    return _ESCAPES.get(character) or f"\\u{ord(character):04x}"


def cell(value: object) -> str:
    match value:
        case None:
            return "-"
        case str():
            return printable(value)
        case bool():
            return "yes" if value else "no"
        case float():
            return _number(value)
        case datetime():
            return format_instant(value.replace(microsecond=0))
        case timedelta():
            return format_duration(value)
        case Mapping():
            pairs = ((name, item) for name, item in value.items() if item is not None)
            return ", ".join(f"{cell(name)}={cell(item)}" for name, item in pairs) or "-"
        case list() | tuple():
            return ", ".join(map(cell, value)) or "-"
    return printable(str(value))


class Figure(str):
    """A number that has been written out, and lines up on the right like any other."""


def fixed(value: float | None, spec: str = ".4f") -> Figure:
    """With as many decimals as its neighbours, unless that would make it look like zero."""
    if value is None or not math.isfinite(value):
        return Figure(cell(value))
    tiny = spec.endswith("f") and 0 < abs(value) < 5e-5
    return Figure(format(value, ".1e" if tiny else spec))


def interval(ends: tuple[float, float] | None, spec: str = "+.4f") -> Figure:
    return Figure(" to ".join(fixed(end, spec) for end in ends) if ends else "-")


def grid(columns: Mapping[str, Sequence[object]]) -> str:
    """A table with a header. No cell is cut or wrapped, so an id can be copied from it."""
    padded = []
    for name, values in columns.items():
        cells = [printable(name), *map(cell, values)]
        widths = list(map(_width, cells))
        most = max(widths)
        cells.insert(1, "-" * most)
        gaps = [" " * (most - width) for width in (widths[0], most, *widths[1:])]
        right = any(type(value) in (int, float, Figure) for value in values)
        padded.append(list(map(str.__add__, *((gaps, cells) if right else (cells, gaps)))))
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def facts(pairs: Iterable[tuple[str, object]]) -> str:
    """One name and value on each line, leaving out those with no value."""
    shown = [(name, cell(value)) for name, value in pairs if value not in (None, [], {})]
    width = max((len(name) for name, _ in shown), default=0)
    return "\n".join(f"{name:{width}}  {value}" for name, value in shown)


def words(code: str) -> str:
    return printable(code.replace("_", " "))


def _number(value: float) -> str:
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    # Rounding must not make a forecast that is nearly certain look certain.
    return repr(value) if 0.999999 < value < 1 else f"{value:.6g}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
