"""The charts of forecasts of a quantity."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from forecast_ledger.present.charts import plotting
from forecast_ledger.present.charts.plotting import Axis, Mark, draw, level, number_axis, time_axis
from forecast_ledger.present.numbers import percent_tick, tick
from forecast_ledger.records.results.calibrations import (
    Fan,
    IntervalScoreParts,
    LevelCoverage,
    RankBin,
)

_NAME_LENGTH = 16


def fan(found: Fan) -> str:
    """Each band lies over the wider ones, so the middle is darkest."""
    times = [point.due.timestamp() for point in found.points]
    lines = list(zip(*(point.quantiles for point in found.points), strict=True))
    outcomes, x = [point.outcome for point in found.points], time_axis(times)
    y = number_axis([*outcomes, *lines[0], *lines[-1]], tick, found.unit and found.unit[:30])
    dots = list(zip(times, outcomes, strict=True))
    if len(times) == 1:
        times, lines = [x.low, x.high], [line * 2 for line in lines]
    half, odd = divmod(len(lines), 2)
    marks = [plotting.band(times, lines[n], lines[-1 - n]) for n in range(half)]
    marks += [Mark("line-1", list(zip(times, lines[half], strict=True)))] * odd
    radius = 3 if len(dots) <= 60 else 1.8
    return draw(x, y, [*marks, Mark("observed", dots, [radius] * len(dots))])


def coverage(levels: Sequence[LevelCoverage]) -> str:
    points = [(each.level, each.at_or_below) for each in levels]
    ends = {each.level: each.interval for each in levels if each.interval}
    marks = [
        plotting.band(list(ends), *([own[side] for own in ends.values()] for side in (0, 1))),
        Mark("reference", [(0, 0), (1, 1)]),
        Mark("line-1", points),
        Mark("observed", points, [3] * len(points)),
    ]
    x, y = map(plotting.probability_axis, ("Level of the quantile", "Outcomes at or below"))
    return draw(x, y, marks)


def rank_histogram(bins: Sequence[RankBin]) -> str:
    x, gap = plotting.probability_axis("Rank of the outcome among the samples"), 0.04 / len(bins)
    marks = [plotting.box("band", (b.lower + gap, b.upper - gap), (0, b.share)) for b in bins]
    ends = {(each.lower + each.upper) / 2: each.interval for each in bins if each.interval}
    marks += [Mark("line-1", [(middle, end) for end in own]) for middle, own in ends.items()]
    heights = (height for mark in marks for _, height in mark.points)
    y = number_axis(heights, percent_tick, "Outcomes")
    return draw(x, y, [*marks, level(x, 1 / len(bins))])


def parts(by_name: Mapping[str, IntervalScoreParts]) -> str:
    """A stacked bar for each forecaster, from the top down."""
    names, marks = {}, []
    for row, (name, own) in enumerate(by_name.items()):
        names[float(-row)] = name if len(name) <= _NAME_LENGTH else name[: _NAME_LENGTH - 1] + "…"
        edges = pairwise(accumulate(dict(own).values(), initial=0.0))
        marks += [
            plotting.box(f"line-{n}", ends, (-row - 0.3, -row + 0.3))
            for n, ends in enumerate(edges, 1)
        ]
    x = number_axis((across for mark in marks for across, _ in mark.points), tick, "Mean loss")
    return draw(x, Axis(0.4 - len(names), 0.6, names), marks)
