"""Fills the templates. Every value is escaped."""

from functools import cache
from typing import TYPE_CHECKING, Any

from forecast_ledger.present import numbers, standing, words
from forecast_ledger.present.charts import plotting
from forecast_ledger.present.document import numeric, shown
from forecast_ledger.present.html import assets
from forecast_ledger.present.html.shortening import with_short_names
from forecast_ledger.present.quantities import in_brief
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.scores import SCORES

if TYPE_CHECKING:
    from jinja2 import Environment

ROWS = 250
"""The most models that a page lists."""
_FILTERS = (
    *(numbers.number, numbers.share, numbers.count, numbers.moment, numbers.day, counted),
    *(words.outcome, words.forecaster, words.spaced, numeric, numbers.stated),
    *(numbers.span, with_short_names, in_brief),
)


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("forecast_ledger.present.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update({each.__name__: each for each in _FILTERS})
    environment.globals.update(
        assets=assets, words=words, standing=standing, scores=SCORES, plotting=plotting, shown=shown
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment
