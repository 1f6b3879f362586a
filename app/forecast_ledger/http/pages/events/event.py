"""One event: its forecasts, its rule and amendments, and the history of its resolution."""

import math
from typing import Any, NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings import announced, breakdown, cells, recorded
from forecast_ledger.analysis.listings.as_sent import SentValues
from forecast_ledger.analysis.listings.updates import EventForecasts, Gap
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages.forms.actions import offered
from forecast_ledger.http.pages.frame import StudyVisit, framed
from forecast_ledger.http.pages.links import embedded
from forecast_ledger.http.pages.rows import Row, last_rows
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.present.charts import charts
from forecast_ledger.present.columns import rows_of
from forecast_ledger.present.html.rendering import ROWS
from forecast_ledger.records.asked import queries
from forecast_ledger.records.batches import AmendmentsQuery
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.refusals import NotFound

_RESOLUTIONS = 100


class Line(NamedTuple):
    """One forecaster's row on the page."""

    name: str
    value: Any
    gap: Gap | None
    loss: float | None
    filled: bool
    """Whether the loss is the benchmark's, for want of a forecast."""
    sent: Row | None
    """The forecast that stands at the origin or else the last, as it was sent."""
    later: Row | None
    """The last forecast, if that is another."""
    sent_count: int


def find_event(snapshot: Snapshot, visit: StudyVisit, id: str) -> tuple[int, Row]:
    """An event's number, and its row in the listing of events."""
    found = last_rows(recorded.events(snapshot, queries.EventsQuery(event=id), visit.fetch))
    if not found:
        raise NotFound("The study has no event with this id at this moment.")
    return snapshot.ledger.events.number_of[id], found[0]


def event_page(scope: Scope, visit: StudyVisit, *, id: str) -> str:
    snapshot, panel, fetch = scope.snapshot, Panel(scope), visit.fetch
    number, event = find_event(snapshot, visit, id)
    [origin] = last_rows(breakdown.origins(panel, queries.OriginsQuery(event=id)))
    standing = panel.origins.resolutions[[number]]
    [outcome] = cells.resolved_as(snapshot, np.array([number]), standing)
    positions = snapshot.ledger.resolutions.position.values
    label = (outcome or event["outcomes"][0]) if event["outcomes"] else None
    forecasts = EventForecasts(panel, number)
    lines = _lines(panel, visit, forecasts, id)
    drawn, chart = _updates(snapshot, forecasts, lines, number, label)
    history = recorded.resolutions(snapshot, queries.ResolutionsQuery(event=id), fetch)
    amendments = announced.amendments(snapshot, AmendmentsQuery(event=id), fetch)
    return framed(scope, visit)(
        "event",
        event=event,
        origin=origin,
        outcome=outcome,
        scored_entry=None if standing[0] < 0 else int(positions[standing[0]]),
        label=label,
        value_field=snapshot.kind.value_field,
        sealed=bool(snapshot.sealed[number]),
        lines=lines,
        senders=forecasts.sent,
        drawn=drawn,
        chart=chart,
        resolutions=last_rows(history, _RESOLUTIONS)[::-1],
        amendments=last_rows(amendments)[::-1],
        actions=offered(snapshot, visit, number),
    )


def _lines(panel: Panel, visit: StudyVisit, forecasts: EventForecasts, id: str) -> list[Line]:
    """The lowest loss first, and the benchmark last."""
    snapshot, plan = panel.scope.snapshot, panel.scope.plan
    asked = (queries.LossesQuery(event=id, model=model) for model in (None, *panel.benchmarks))
    scored = {row["model"]: row for q in asked for row in last_rows(breakdown.losses(panel, q))}
    losses = {name: row[plan.primary_score] for name, row in scored.items()}
    names = {*forecasts.sent, *forecasts.computed(), *scored}
    if BENCHMARK in names and (model := plan.benchmark_model) not in scored:
        names.discard(model)
    own = (visit.key and visit.key.models) or ()
    order = sorted(names - {BENCHMARK}, key=lambda n: (losses.get(n, math.inf), n not in own, n))
    shown = {name: forecasts.of(name) for name in [*order[:ROWS], *names & {BENCHMARK}]}
    none = np.empty(0, int)
    sent = {name: forecasts.sent.get(name, none) for name in shown}
    sent[BENCHMARK] = forecasts.sent.get(plan.benchmark_model or BENCHMARK, none)
    lasts = {name: int(rows[-1]) for name, rows in sent.items() if len(rows)}

    numbers = sorted({*lasts.values(), *(at.row for at in shown.values() if at.row is not None)})
    values = SentValues(snapshot, visit.key.id if visit.key else None)
    columns = recorded.forecast_columns(snapshot, values, visit.fetch, np.array(numbers, int))
    as_sent: dict[int | None, Row] = dict(zip(numbers, rows_of(columns), strict=True))
    return [
        Line(
            name,
            at.value,
            at.gap,
            losses.get(name),
            name in scored and scored[name]["filled"],
            as_sent.get(at.row),
            None if lasts.get(name) == at.row else as_sent.get(lasts.get(name)),
            len(sent[name]),
        )
        for name, at in shown.items()
    ]


def _updates(
    snapshot: Snapshot, forecasts: EventForecasts, lines: list[Line], event: int, label: str | None
) -> tuple[list[str], str | None]:
    """The first few models, and the chart of their probabilities if any of them updated."""
    if not (snapshot.study.binary or label):
        return [], None
    models = [line.name for line in lines if line.name in forecasts.sent][: charts.LINES]
    drawn = [forecasts.chances(model, label) for model in models]
    if not any(len(points) > 1 for points in drawn):
        return [], None
    return models, embedded(charts.updates(drawn, snapshot.closes_at[event] / 1e6))
