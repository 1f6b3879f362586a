"""Marks are drawn where the axes put them."""

import math
from datetime import UTC, datetime
from xml.etree import ElementTree

from forecast_ledger.present.charts import plotting
from forecast_ledger.present.charts.plotting import Axis, Mark


def test_a_line_keeps_within_the_axes_and_a_label_stays_text():
    axis = Axis(0, 2, {0: "<low>", 2: "a & b"})
    line = Mark("line-1", [(0, 0), (0.5, math.nan), (1, 1), (2, math.inf)])
    svg = ElementTree.fromstring(plotting.draw(axis, axis, [line]))
    texts = svg.findall("{*}text")
    assert [text.text for text in texts] == ["<low>", "a & b"] * 2
    (bottom, top), (left, right) = (
        [float(t.get(on)) for t in two] for on, two in (("y", texts[:2]), ("x", texts[2:]))
    )
    drawn = svg.find("{*}path[@class='line-1']").get("d").removeprefix("M").split()
    assert list(map(float, drawn)) == [
        left,
        bottom,
        (left + right) / 2,
        (bottom + top) / 2,
        right,
        top,
    ]


def test_a_long_time_axis_has_ticks_at_round_months():
    ends = [datetime(2020, 2, 9, tzinfo=UTC), datetime(2021, 1, 1, tzinfo=UTC)]
    ticks = plotting.time_axis([end.timestamp() for end in ends]).ticks
    assert list(ticks.values()) == ["Apr 2020", "Jul 2020", "Oct 2020", "Jan 2021"]
