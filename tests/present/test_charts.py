"""Marks are drawn where the axes put them."""

import math
from datetime import UTC, datetime
from types import SimpleNamespace
from xml.etree import ElementTree

from forecast_ledger.present.charts import charts, plotting
from forecast_ledger.present.charts.plotting import Axis, Mark


def test_a_line_keeps_within_the_axes_and_a_label_stays_text():
    axis = Axis(0, 2, {0: "<low>", 2: "a & b"})
    line = Mark("line-1", [(0, 0), (1, 1), (2, 9)])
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


def test_a_line_breaks_where_it_is_undefined():
    axis = Axis(0, 4, {0: "0"})
    line = Mark("line-1", [(0, 1), (1, 1), (2, math.nan), (3, 1), (4, 1)])
    svg = ElementTree.fromstring(plotting.draw(axis, axis, [line]))
    assert svg.find("{*}path[@class='line-1']").get("d").count("M") == 2


def test_times_of_day_come_with_their_date():
    noon = datetime(2020, 2, 9, 12, tzinfo=UTC).timestamp()
    assert plotting.time_axis([noon, noon + 3600]).title == "9 Feb 2020, UTC"


def test_a_long_time_axis_has_ticks_at_round_months():
    ends = [datetime(2020, 2, 9, tzinfo=UTC), datetime(2021, 1, 1, tzinfo=UTC)]
    ticks = plotting.time_axis([end.timestamp() for end in ends]).ticks
    assert list(ticks.values()) == ["Apr 2020", "Jul 2020", "Oct 2020", "Jan 2021"]


def test_a_running_mean_is_not_drawn_flat_along_the_edge_while_it_is_off_the_scale():
    means = [0.9, 0.5, 0.3] + [0.01] * 37
    curve = [
        SimpleNamespace(start=datetime.fromtimestamp(86_400 * n, UTC), estimate=mean, interval=None)
        for n, mean in enumerate(means)
    ]
    drawn = charts.running_mean(SimpleNamespace(anytime=SimpleNamespace(curve=curve)))
    line = ElementTree.fromstring(drawn).find("{*}path[@class='line-1']").get("d")
    heights = line.split()[1::2]
    assert (len(heights), len(set(heights))) == (37, 1)
