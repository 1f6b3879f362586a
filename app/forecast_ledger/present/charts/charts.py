"""Each chart, from the result that it shows."""

import math
from collections.abc import Sequence

from forecast_ledger.present.charts import plotting
from forecast_ledger.present.charts.plotting import Mark, Point, draw, level, number_axis, time_axis
from forecast_ledger.present.numbers import percent_tick, tick
from forecast_ledger.records.results.calibrations import Curves
from forecast_ledger.records.results.comparisons import Comparison
from forecast_ledger.records.results.decisions import RuleResult
from forecast_ledger.records.results.leaderboards import SkillOverTime

LINES = 6
"""How many lines chart.css can tell apart, by colour and by dashes."""
_SETTLING = 10
"""The first tenth of a running mean swings widely, so it does not set the scale."""
_COUNTS_HEIGHT = 0.16


def skill(progress: SkillOverTime) -> str:
    times = [start.timestamp() for start in progress.starts]
    x, early = time_axis(times), len(times) // _SETTLING
    lines = list(progress.skill.values())
    y = number_axis((v for line in lines for v in line[early:]), percent_tick)
    drawn = [_settled(list(zip(times, line, strict=True)), y) for line in lines]
    return draw(x, y, [level(x, 0), *_lines(drawn)])


def reliability(curves: Curves) -> str:
    points, bins = curves.band.points, [each for each in curves.bins or () if each.count]
    most = max((each.count for each in bins), default=1)
    marks = []
    for each in bins:
        inset, top = (each.upper - each.lower) * 0.04 or -0.004, _COUNTS_HEIGHT * each.count / most
        marks.append(plotting.box("counts", (each.lower + inset, each.upper - inset), (0, top)))
    xs = [point.forecast for point in points]
    observed = {
        (each.mean_forecast, each.frequency): round(2 + 4 * (each.count / most) ** 0.5, 1)
        for each in bins
        if each.mean_forecast is not None and each.frequency is not None
    }
    marks += [
        plotting.band(xs, (p.lower for p in points), (p.upper for p in points)),
        Mark("reference", [(0, 0), (1, 1)]),
        Mark("line-1", [(point.forecast, point.recalibrated) for point in curves.reliability]),
        Mark("observed", list(observed), list(observed.values())),
    ]
    axes = map(plotting.probability_axis, ("Forecast", "How often it happened"))
    return draw(next(axes), next(axes), marks)


def running_total(comparison: Comparison) -> str:
    points = [
        (point.start.timestamp(), math.nan if total is None else total)
        for point in comparison.by_period
        for total in [point.cumulative_difference]
    ]
    return _totals([points])


def running_mean(comparison: Comparison) -> str:
    curve = comparison.anytime.curve
    means = [(point.start.timestamp(), point.estimate) for point in curve]
    bounded = [(point.start.timestamp(), point.interval) for point in curve if point.interval]
    settled = [end for _, ends in bounded[len(bounded) // 4 :] for end in ends]
    x = time_axis([at for at, _ in means])
    settled += [mean for _, mean in means[len(means) // _SETTLING :]]
    # With room beyond 0, a band that is cut off at the edge does not seem to end just there.
    y = number_axis([*settled, *(-value / 3 for value in settled)], tick)
    lower, upper = ([ends[side] for _, ends in bounded] for side in (0, 1))
    marks = [plotting.band([at for at, _ in bounded], lower, upper), level(x, 0)]
    return draw(x, y, [*marks, *_lines([_settled(means, y)])])


def murphy(pair: Sequence[Curves]) -> str:
    lines = [[(p.threshold, p.loss) for p in curves.murphy_diagram] for curves in pair]
    y = number_axis((loss for line in lines for _, loss in line), tick, "Mean loss")
    return draw(plotting.probability_axis("Threshold for acting"), y, _lines(lines))


def net(rules: Sequence[RuleResult]) -> str:
    return _totals([[(point.at.timestamp(), point.net) for point in rule.curve] for rule in rules])


def _totals(lines: Sequence[Sequence[Point]]) -> str:
    """Running sums against time."""
    x = time_axis([at for line in lines for at, _ in line] or [0])
    y = number_axis((total for line in lines for _, total in line), tick)
    return draw(x, y, [level(x, 0), *_lines(lines)])


def updates(forecasts: Sequence[Sequence[Point]], until: float) -> str:
    """Each forecast holds until the model's next, and the last until the event closes.

    NaN is a withdrawal, which leaves a gap.
    """
    steps = []
    for line in forecasts:
        ends = [*(at for at, _ in line[1:]), until]
        held = zip(line, ends, strict=True)
        steps.append([point for (at, p), end in held for point in ((at, p), (end, p))])
    x = time_axis([at for line in steps for at, _ in line])
    return draw(x, number_axis((p for line in steps for _, p in line), percent_tick), _lines(steps))


def _settled(line: Sequence[Point], y: plotting.Axis) -> Sequence[Point]:
    """A running mean once it is within the scale for good. Along the edge it would seem flat."""
    early = line[: len(line) // _SETTLING]
    outside = [place for place, (_, mean) in enumerate(early) if not y.low <= mean <= y.high]
    return line[max(outside, default=-1) + 1 :]


def _lines(lines: Sequence[Sequence[Point]]) -> list[Mark]:
    """The first is drawn on top. A line of one point is a dot."""
    marks = [Mark(f"line-{n}", line, [4] * (len(line) == 1)) for n, line in enumerate(lines, 1)]
    return marks[::-1]
