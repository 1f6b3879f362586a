"""A study's events, and one event with its forecasts and the history of its resolution."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings import breakdown, recorded
from forecast_ledger.analysis.listings.recorded import Fetch
from forecast_ledger.analysis.listings.updates import chances
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages.links import embedded
from forecast_ledger.http.pages.study_pages import Visit, framed
from forecast_ledger.present.charts import charts
from forecast_ledger.present.html.rendering import ROWS
from forecast_ledger.records import queries
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.refusals import NotFound
from forecast_ledger.records.selection import Selection
from forecast_ledger.records.sent.events import EventState
from forecast_ledger.records.sent.plans import ModelBenchmark
from forecast_ledger.scoring.arrays import Floats

EVENTS_A_PAGE = 50
FORECASTS = 20_000
_RESOLUTIONS = 100

Row = dict[str, Any]


def events_page(
    scope: Scope, visit: Visit, fetch: Fetch, *, state: EventState | None, page: int
) -> str:
    found = recorded.events(scope.snapshot, queries.EventsQuery(state=state), fetch)
    skipped = (page - 1) * EVENTS_A_PAGE
    return framed(scope, visit)(
        "events",
        events=_latest(found, EVENTS_A_PAGE, skipped)[::-1],
        total=found.count,
        skipped=skipped,
        state=state,
        page=page,
    )


def event_page(scope: Scope, visit: Visit, fetch: Fetch, *, id: str) -> str:
    snapshot = scope.snapshot
    found = _latest(recorded.events(snapshot, queries.EventsQuery(event=id), fetch), 1)
    if not found:
        raise NotFound("The study has no event with this id at this moment.")
    [event], panel = found, Panel(scope)
    [origin] = _latest(breakdown.origins(panel, queries.OriginsQuery(event=id)), 1)
    losses = breakdown.losses(panel, queries.LossesQuery(event=id))
    label = (event["outcome"] or event["outcomes"][0]) if event["outcomes"] else None
    # A page may be shown to others, so it keeps sealed even the forecasts of the reader's own key.
    sent = recorded.forecasts(snapshot, queries.ForecastsQuery(event=id), fetch, reader=None)
    stated = chances(snapshot, id, label)
    by_model = _by_model(_latest(sent, FORECASTS), stated)

    score = scope.plan.primary_score
    scored = {row["model"]: row for row in _latest(losses, losses.count) if not row["filled"]}
    if origin["state"] == "scored" and isinstance(scope.plan.benchmark, ModelBenchmark):
        reference = breakdown.losses(panel, queries.LossesQuery(event=id, model=BENCHMARK))
        scored.setdefault(scope.plan.benchmark.model, _latest(reference, 1)[0])
    models = sorted(by_model, key=lambda m: (m not in scored, scored.get(m, {}).get(score, 0), m))
    shown = [] if stated is None else models[: charts.LINES]
    lines = {model: [row for row in by_model[model] if not row.get("withdrawn")] for model in shown}
    drawn = {model: rows for model, rows in lines.items() if rows}
    history = recorded.resolutions(snapshot, queries.ResolutionsQuery(event=id), fetch)
    return framed(scope, visit)(
        "event",
        event=event,
        origin=origin,
        label=label,
        sealed=stated is None,
        models=[(model, by_model[model], scored.get(model)) for model in models[:ROWS]],
        model_count=len(models),
        left_out=max(sent.count - FORECASTS, 0),
        drawn=list(drawn),
        chart=_updates(drawn, datetime.fromisoformat(event["closes_at"]).timestamp()),
        resolutions=_latest(history, _RESOLUTIONS)[::-1],
    )


def _by_model(latest: list[Row], stated: Floats | None) -> dict[str, list[Row]]:
    """Each model's forecasts in the order of issue, with their `chance` unless it is sealed."""
    if stated is not None:
        for forecast, chance in zip(latest, stated[-FORECASTS:].tolist(), strict=True):
            forecast["chance"] = chance
    by_model: dict[str, list[Row]] = defaultdict(list)
    for forecast in sorted(latest, key=_issued):
        by_model[forecast["model"]].append(forecast)
    return by_model


def _updates(by_model: dict[str, list[Row]], closes: float) -> str | None:
    if not any(len(rows) > 1 for rows in by_model.values()):
        return None
    lines = [[(_issued(row), row["chance"]) for row in rows] for rows in by_model.values()]
    return embedded(charts.updates(lines, closes))


def _issued(forecast: Row) -> float:
    return datetime.fromisoformat(forecast["issued_at"]).timestamp()


def _latest(selection: Selection, most: int, skipped: int = 0) -> list[Row]:
    """The last rows of a listing, in its order."""
    stop = max(selection.count - skipped, 0)
    columns = selection.columns(slice(max(stop - most, 0), stop))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
