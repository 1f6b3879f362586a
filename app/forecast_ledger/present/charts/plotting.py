"""Draws lines, bands and dots as SVG.

A chart is two axes and some marks. A fan is several bands, and stacked bars or a grid are boxes.
The names of its lines belong to the legend beside it, which is HTML.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from html import escape
from itertools import groupby, takewhile
from typing import NamedTuple

from forecast_ledger.present.html.assets import chart_style
from forecast_ledger.present.numbers import day, moment

WIDTH, HEIGHT = 560, 330
_TICKS = 5
_LETTER, _LINE, _HALF_A_DATE = 12, 26, 48
"""The room for the largest type in chart.css, which is that of a phone."""
_CLOCK_STEPS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_DAY = 86_400

Point = tuple[float, float]


class Axis(NamedTuple):
    low: float
    high: float
    ticks: dict[float, str]
    title: str | None = None


class Mark(NamedTuple):
    """`look` is its classes in chart.css. Those with `fill` are closed shapes."""

    look: str
    points: Sequence[Point]
    radii: Sequence[float] = ()
    """With a radius for each, the points are drawn as dots."""


def band(xs: Sequence[float], lower: Iterable[float], upper: Iterable[float]) -> Mark:
    outline = [*zip(xs, upper, strict=True), *reversed([*zip(xs, lower, strict=True)])]
    return Mark("fill band", outline)


def box(look: str, xs: Point, ys: Point) -> Mark:
    return Mark(f"fill {look}", [(xs[0], ys[0]), (xs[0], ys[1]), (xs[1], ys[1]), (xs[1], ys[0])])


def level(axis: Axis, value: float) -> Mark:
    return Mark("reference", [(axis.low, value), (axis.high, value)])


def number_axis(
    values: Iterable[float], label: Callable[[float], str], title: str | None = None
) -> Axis:
    """An axis that holds 0 and all the finite values."""
    finite = [0.0, *filter(math.isfinite, values)]
    low, high = min(finite), max(finite)
    if high - low < 1e-12:
        low, high = -0.01, 0.01
    power = 10.0 ** math.floor(math.log10((high - low) / _TICKS))
    step = next(power * n for n in (1, 2, 5, 10) if (high - low) / (power * n) <= _TICKS + 2)
    ticks = [step * n for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]
    room = (high - low) * 0.03
    return Axis(low - room, high + room, {tick: label(tick) for tick in ticks}, title)


def probability_axis(title: str) -> Axis:
    return Axis(0, 1, {n / 4: f"{n / 4:.0%}" for n in range(5)}, title)


def time_axis(seconds: Sequence[float]) -> Axis:
    """An axis in UTC, with round ticks. If those are times of day, the title has the date."""
    low, high, title = min(seconds), max(seconds), None
    if low == high:
        return Axis(low - 1, high + 1, {low: moment(_time(low))})
    least = (high - low) / (_TICKS - 1)
    if least > 21 * _DAY:
        months = least / (30.4 * _DAY)
        step = next((n for n in (1, 2, 3, 6) if n >= months), 12 * max(round(months / 12), 1))
        first, last = _time(low), _time(high)
        starts = range(12 * first.year // step * step, 12 * last.year + last.month, step)
        ticks = [
            datetime(n // 12, n % 12 + 1, 1, tzinfo=UTC).timestamp() for n in starts if n >= 12
        ]
        pattern = "%b %Y" if step % 12 else "%Y"
    else:
        step = next((n for n in _CLOCK_STEPS if n >= least), _DAY * math.ceil(least / _DAY))
        ticks = list(range(math.ceil(low / step) * step, int(high) + 1, step))
        pattern = "%d %b %y" if step >= _DAY else "%H:%M" if step >= 60 else "%H:%M:%S"
        if step < _DAY:
            title = " to ".join(dict.fromkeys(day(_time(at)) for at in (low, high))) + ", UTC"
    shown = [tick for tick in ticks if tick >= low] or [low]
    return Axis(low, high, {at: _time(at).strftime(pattern) for at in shown}, title)


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def draw(x: Axis, y: Axis, marks: Sequence[Mark]) -> str:
    """Values beyond the axes are drawn at their edge. Undefined ones leave a gap.

    A line ends where it becomes infinite, and the chart says so there.
    """
    letters = max(len(label) + label.count("%") / 2 for label in y.ticks.values())
    left = max(round(_LETTER * letters) + 14 + _LINE * bool(y.title), _HALF_A_DATE)
    right, top, bottom = WIDTH - _HALF_A_DATE, 12, HEIGHT - _LINE * (1 + bool(x.title)) - 4

    def place(a: float, b: float) -> Point:
        across, up = (
            min(max((v - on.low) / (on.high - on.low), 0), 1) for v, on in ((a, x), (b, y))
        )
        return round(left + across * (right - left), 1), round(bottom - up * (bottom - top), 1)

    parts = [_element("style", chart_style())]
    for value, label in y.ticks.items():
        _, height = place(x.low, value)
        parts.append(_element("path", look="guide", d=f"M{left} {height}H{right}"))
        parts.append(_element("text", label, "y", x=left - 8, y=height))
    for value, label in x.ticks.items():
        parts.append(_element("text", label, x=place(value, y.low)[0], y=bottom + 18))
    if x.title:
        parts.append(_element("text", x.title, x=(left + right) / 2, y=HEIGHT - 12))
    if y.title:
        parts.append(
            _element("text", y.title, x=-(top + bottom) / 2, y=12, transform="rotate(-90)")
        )
    for mark in marks:
        known = mark.points
        if mark.look.startswith("line"):
            known = list(takewhile(lambda point: not math.isinf(point[1]), known))
        if len(known) < len(mark.points):
            parts += _infinity(place(*mark.points[len(known)]), mark.look, top, bottom)
        outline = ""
        for undefined, run in groupby(known, lambda point: math.isnan(point[1])):
            points = [] if undefined else [place(a, b) for a, b in run]
            for (a, b), radius in zip(points, mark.radii, strict=False):
                parts.append(_element("circle", look=mark.look, cx=a, cy=b, r=radius))
            if points and not mark.radii:
                outline += "M" + " ".join(f"{a:g} {b:g}" for a, b in points)
        if outline:
            parts.append(_element("path", look=mark.look, d=outline))
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"'
    return f"<svg {frame}>{''.join(parts)}</svg>"


def _infinity(at: Point, look: str, top: float, bottom: float) -> list[str]:
    """A rule across the chart, a dot on the edge that the line left by, and a label."""
    across, height = at
    side, offset = ("y", -10) if across > WIDTH / 2 else ("after", 10)
    label = f"{'minus ' * (height > top)}infinite from here"
    return [
        _element("path", look="reference", d=f"M{across} {top}V{bottom}"),
        _element("circle", look=look, cx=across, cy=height, r=5),
        _element("text", label, side, x=across + offset, y=min(height + 4, bottom - 12)),
    ]


def _element(tag: str, text: str = "", look: str = "", **attributes: object) -> str:
    named = {"class": look, **attributes} if look else attributes
    written = "".join(f' {name}="{escape(str(value))}"' for name, value in named.items())
    return f"<{tag}{written}>{escape(text, quote=False)}</{tag}>"
