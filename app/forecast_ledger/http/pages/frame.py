"""Who is reading, and the heading that all of a study's pages share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from forecast_ledger.analysis.listings.recorded import Fetch, Revoked
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages.links import Links
from forecast_ledger.present.html.rendering import render
from forecast_ledger.records.results.common import Result
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.times import from_micros


@dataclass(frozen=True)
class Visit:
    here: str
    """The path and query, to come back to after signing in."""
    key: Key | None


@dataclass(frozen=True)
class StudyVisit(Visit):
    fetch: Fetch
    revoked: Revoked
    may_send: Collection[str] = ()
    """The types of entry that the reader's key may add to the study."""


def framed(scope: Scope, visit: StudyVisit) -> Callable[..., str]:
    """Renders a template with the values that the heading needs."""
    links, abandoned = Links(scope), scope.snapshot.abandoned_at
    return partial(
        render,
        visit=visit,
        study=scope.snapshot.study,
        abandoned_at=abandoned and from_micros(abandoned),
        about=Result.model_construct(**scope.header()),
        links=links,
        source=lambda chart: links.chart(chart.link.name, **chart.link.parameters),
    )
