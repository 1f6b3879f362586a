"""Draws lines, bands and dots as SVG, with pygal.

A chart holds only numbers and dates. Names belong to the legend beside it, which is HTML.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np

from forecast_ledger.present.html.assets import chart_style

WIDTH, HEIGHT = 560, 330
_TICKS = 5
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
    """With one for each point, they are drawn as dots."""


def band(xs: Sequence[float], lower: Iterable[float], upper: Iterable[float]) -> Mark:
    outline = [*zip(xs, upper, strict=True), *reversed([*zip(xs, lower, strict=True)])]
    return Mark("fill band", outline)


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
    """In UTC, with ticks at round times."""
    low, high = min(seconds), max(max(seconds), min(seconds) + 1)
    least = (high - low) / (_TICKS - 1)
    if least > 21 * _DAY:
        months = least / (30.4 * _DAY)
        step = next((n for n in (1, 2, 3, 6) if n >= months), 12 * max(round(months / 12), 1))
        first, last = np.array([low, high], int).astype("M8[s]").astype("M8[M]").astype(int)
        times = np.arange(-(-first // step) * step, last + 1, step).astype("M8[M]").astype("M8[s]")
        ticks, pattern = times.astype(int).tolist(), "%b %Y" if step % 12 else "%Y"
    else:
        step = next((n for n in _CLOCK_STEPS if n >= least), _DAY * math.ceil(least / _DAY))
        ticks = list(range(math.ceil(low / step) * step, int(high) + 1, step))
        pattern = "%d %b %y" if step >= _DAY else "%H:%M" if step >= 60 else "%H:%M:%S"
    shown = [tick for tick in ticks if tick >= low] or [low]
    return Axis(low, high, {at: datetime.fromtimestamp(at, UTC).strftime(pattern) for at in shown})


def draw(x: Axis, y: Axis, marks: Sequence[Mark]) -> str:
    """Values beyond the axes are drawn at their edge. Undefined ones are left out."""
    import pygal
    from pygal.etree import etree
    from pygal.style import Style

    chart = pygal.XY(
        width=WIDTH,
        height=HEIGHT,
        # Room for the largest type in chart.css, which is that of a phone.
        style=Style(label_font_size=17, major_label_font_size=17, title_font_size=17),
        margin=0,
        margin_bottom=6,
        margin_top=10,
        margin_right=36,
        xrange=(x.low, x.high),
        range=(y.low, y.high),
        x_labels=_labels(x),
        y_labels=_labels(y),
        x_title=x.title,
        y_title=y.title,
        truncate_label=-1,
        show_legend=False,
        css=[],
        js=[],
    )
    for mark in marks:
        points = [(a, min(max(b, y.low), y.high)) for a, b in mark.points if not math.isnan(b)]
        dots = [{"value": at, "node": {"r": r}} for at, r in zip(points, mark.radii, strict=False)]
        chart.add("", dots or points, show_dots=bool(dots), stroke=not dots)
    root = chart.render_tree()
    _restyle(root, marks)
    etree.SubElement(root, "style").text = chart_style()
    return str(etree.tostring(root, encoding="unicode"))


def _labels(axis: Axis) -> list[dict[str, Any]]:
    return [{"value": value, "label": label} for value, label in axis.ticks.items()]


def _restyle(root: Any, marks: Sequence[Mark]) -> None:
    """Drops pygal's script, styles, tooltips and random id, and names each series by its look."""
    del root.attrib["id"]
    for element in list(root.iter()):
        for child in list(element):
            unwanted = not isinstance(child.tag, str) or child.tag in ("defs", "title", "desc")
            if unwanted or "tooltip-overlay" in child.get("class", ""):
                element.remove(child)
        if element.get("class", "").startswith("series "):
            number = int(element.get("class").split()[1].removeprefix("serie-"))
            element.set("class", f"series {marks[number].look}")
        if path := element.get("d"):
            # Six decimal places of a pixel are half of a chart's bytes.
            element.set("d", re.sub(r"(\.\d)\d+", r"\1", path))
