"""Fills the templates. Every value is escaped."""

from functools import cache
from typing import TYPE_CHECKING, Any

from forecast_ledger.present.charts import plotting
from forecast_ledger.present.html import assets, figures, wording
from forecast_ledger.present.reasons import why
from forecast_ledger.records.scores import SCORE_HEADINGS

if TYPE_CHECKING:
    from jinja2 import Environment

_FILTERS = (
    *(figures.number, figures.signed_percent, figures.share, figures.p_value, figures.count),
    *(figures.moment, figures.day, figures.span, figures.outcome, figures.forecaster),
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
        assets=assets,
        wording=wording,
        why=why,
        score_headings=SCORE_HEADINGS,
        chart_width=plotting.WIDTH,
        chart_height=plotting.HEIGHT,
    )
    return environment
