"""Whether a model's forecasts of a quantity mean what they say."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from forecast_ledger.present import words
from forecast_ledger.present.charts import quantities as charts
from forecast_ledger.present.document import (
    Block,
    Cell,
    Chart,
    Charts,
    Link,
    Paragraph,
    Section,
    Table,
)
from forecast_ledger.present.numbers import count, interval, number, p_value, share, stated
from forecast_ledger.records.phrases import in_words, level
from forecast_ledger.records.results.calibrations import Calibration, Fan, IntervalScoreParts
from forecast_ledger.records.scores import SCORES

_PARTS = {
    "dispersion": "what its width costs",
    "overprediction": "from outcomes below it",
    "underprediction": "from outcomes above it",
}
_USUAL_INTERVALS = (0.5, 0.8, 0.9, 0.95)


def figures(found: Calibration) -> dict[str, Cell]:
    """The mean score, and whichever summary of its faults the kind has."""
    cells = {SCORES[found.score].heading: Cell(number(found.mean_score))}
    for name, part in found.parts or ():
        cells[name.capitalize()] = Cell(number(part), _PARTS[name])
    if fit := found.mincer_zarnowitz:
        cells["Intercept"] = Cell(number(fit.intercept), "0 if unbiased")
        cells["Slope"] = Cell(number(fit.slope), "1 if unbiased")
    return cells


def overview(models: Sequence[Calibration]) -> Iterator[Block]:
    yield Table.of(
        {
            "Model": each.model,
            **{name: cell.text for name, cell in figures(each).items()},
            **{
                f"Inside {_percent(own.level)}": share(own.inside)
                for own in each.intervals
                if own.level in _USUAL_INTERVALS
            },
        }
        for each in models
    )
    if by_name := parts_by_name(models):
        yield Charts([parts_chart(partial(charts.parts, by_name))])


def parts_by_name(models: Sequence[Calibration]) -> dict[str, IntervalScoreParts]:
    return {each.model: each.parts for each in models if each.parts}


def parts_chart(draw: Callable[[], str] | None = None) -> Chart:
    return Chart(
        Link("parts"),
        "A stacked bar for each leading model. Its own page has the figures.",
        legend=[name.capitalize() for name in _PARTS],
        note="The weighted interval score in its three parts: the cost of wide intervals, of "
        "forecasts that were too high, and of those that were too low. Shorter is better.",
        draw=draw,
        bars=True,
    )


def diagrams(found: Calibration, query: Mapping[str, object] = {}) -> dict[str, Chart]:
    """A calibration's charts, by the name in their addresses."""
    drawn: dict[str, Chart] = {}

    def add(name: str, title: str, note: str, draw: Callable[[], str]) -> None:
        link = Link(f"calibration/{name}", query)
        drawn[name] = Chart(link, f"{title}. {note}", title, note=note, draw=draw)

    if fan := found.fan:
        title = ", ".join(tag.replace(":", " ", 1) for tag in fan.tags)
        add("fan", title or "Forecasts and outcomes", _fan_guide(fan), partial(charts.fan, fan))
    if found.levels:
        guide = "A calibrated model keeps near the diagonal. Above it, its quantiles are too high."
        add("coverage", "Coverage", guide, partial(charts.coverage, found.levels))
    if bins := found.rank_histogram:
        guide = (
            "It is flat if the model is calibrated. High ends mean that it is too sure of itself."
        )
        add("ranks", "Rank histogram", guide, partial(charts.rank_histogram, bins))
    return drawn


def diagnostics(
    found: Calibration, query: Mapping[str, object] = {}, *, tested: bool = True
) -> Iterator[Block]:
    """Intervals and tests need to know when outcomes fell due."""
    yield Charts(list(diagrams(found, query).values()))
    if found.fan and query:
        links = (
            {"Tag": Cell(tag, link=Link("model", {**query, "series": tag}))}
            for tag in found.fan.others
        )
        yield Section("Draw another series", [Table.of(links)], folded=True)
    heading = f"{level(found.plan.alpha)} interval"

    def ends(own: tuple[float, float] | None) -> dict[str, str]:
        return {heading: interval(own if tested else None, share)}

    tables = {
        "Central intervals": (
            {
                "Interval": _percent(each.level),
                "Outcomes inside": share(each.inside),
                **ends(each.interval),
            }
            for each in found.intervals
        ),
        "Quantiles": (
            {
                "Level": stated(each.level),
                "Outcomes at or below": share(each.at_or_below),
                **ends(each.interval),
            }
            for each in found.levels
        ),
        "Ranks among the samples": (
            {
                "Ranks": interval((each.lower, each.upper), share),
                "Count": count(each.count),
                "Outcomes": share(each.share),
                **ends(each.interval),
            }
            for each in found.rank_histogram
        ),
    }
    yield from (Section(title, [Table.of(rows)], folded=True) for title, rows in tables.items())
    yield Paragraph(" ".join(_notes(found, tested=tested)), "note")


def _notes(found: Calibration, *, tested: bool) -> Iterator[str]:
    if why := found.reasons.get("parts"):
        yield f"The score is not split into parts: {words.why(why)}."
    if tested and (why := found.reasons.get("interval")):
        yield f"The shares have no intervals: {words.why(why)}."
    if not (fit := found.mincer_zarnowitz):
        return
    if fit.slope is None:
        yield "There is no regression of the outcome on the forecast, which never varies."
    elif tested and fit.reason:
        yield f"There is no test of the intercept and the slope: {words.why(fit.reason)}."
    elif tested:
        yield (
            f"At {level(found.plan.alpha)}, the intercept is from "
            f"{interval(fit.intercept_interval, number)} and the slope from "
            f"{interval(fit.slope_interval, number)}. The "
            f"joint test of 0 and 1 has a p-value of {p_value(fit.p_value)}."
        )


def _fan_guide(fan: Fan) -> str:
    half, odd = divmod(len(fan.levels), 2)
    bands = [_percent(fan.levels[-1 - n] - fan.levels[n]) for n in reversed(range(half))]
    said = "Circles are the outcomes, by when they were due."
    if odd:
        middle = f"{stated(fan.levels[half])} quantile" if half else "forecast"
        said += f" The line is the {middle.replace('0.5 quantile', 'median')}."
    return said + f" Shaded: the middle {in_words(bands, 'and')}." if bands else said


def _percent(value: float) -> str:
    return f"{100 * value:.6g}%"
