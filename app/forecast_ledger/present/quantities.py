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
        low, high = levels[0], levels[-1]
        spread = f", {_short(forecast[low])} to {_short(forecast[high])} at levels {low} to {high}"
        which = "median" if float(middle) == 0.5 else f"level {middle}"
        return Cell(_short(forecast[middle]), which + spread * (low != high))
    if isinstance(forecast, list):
        spread = f"{_short(min(forecast))} to {_short(max(forecast))}"
        median = _short(statistics.median(forecast))
        return Cell(median, f"median of {counted(len(forecast), 'sample')}, {spread}")
    return Cell(_short(forecast))


def _short(value: float) -> Figure:
    return Figure(stated(value, exact=False))
