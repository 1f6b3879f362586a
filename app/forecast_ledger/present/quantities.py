"""A forecast of a quantity, short enough for a cell."""

import statistics

from forecast_ledger.present.document import Cell, Figure
from forecast_ledger.present.numbers import stated
from forecast_ledger.records.phrases import counted


def in_brief(forecast: float | dict[str, float] | list[float]) -> Cell:
    """A point as it is. Of quantiles or samples, the middle and the extremes."""
    if isinstance(forecast, dict):
        levels = list(forecast)
        middle = min(levels, key=lambda level: abs(float(level) - 0.5))
        ends = dict.fromkeys([levels[0], levels[-1]])
        spread = " to ".join(f"{_short(forecast[level])} at {level}" for level in ends)
        return Cell(_short(forecast[middle]), f"at {middle}; {spread}")
    if isinstance(forecast, list):
        spread = f"{_short(min(forecast))} to {_short(max(forecast))}"
        median = _short(statistics.median(forecast))
        return Cell(median, f"median of {counted(len(forecast), 'sample')}, {spread}")
    return Cell(_short(forecast))


def _short(value: float) -> Figure:
    return Figure(stated(value, exact=False))
