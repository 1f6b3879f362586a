"""A board, origin by origin: what became of each, and each model's losses there."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecast_ledger.analysis.forecasts.finder import Finder
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.analysis.listings import cells
from forecast_ledger.records.asked.queries import LossesQuery, OriginsQuery
from forecast_ledger.records.asked.selection import CHUNK_ROWS, Selection
from forecast_ledger.records.fields import BENCHMARK, Columns
from forecast_ledger.scoring.arrays import Ints, Mask


def origins(panel: Panel, query: OriginsQuery) -> Selection:
    snapshot = panel.scope.snapshot
    wanted = cells.only_event(snapshot, query.event)
    if query.state is not None:
        wanted &= (
            panel.origins.unsettled if query.state == "unsettled" else panel.states[query.state]
        )
    if query.missing:
        for name in query.missing:
            panel.forecasters.require(name, "missing")
        covered = [panel.forecasters.track(name).covers(len(wanted)) for name in query.missing]
        wanted &= snapshot.closed & ~np.all(covered, axis=0)
    chosen = np.flatnonzero(wanted)

    def columns(part: slice) -> Columns:
        events = chosen[part]
        return {
            "event": cells.lookup(snapshot.ledger.events.ids, events),
            "origin": cells.instants(panel.origins.times[events]),
            "state": _which(panel.states, events),
            "excluded_by": _which(panel.origins.exclusions, events),
            "missing": panel.missing_at(events, [*panel.ranked, *panel.benchmarks]),
        }

    return Selection(len(chosen), columns)


def _which(masks: dict[Any, Mask], events: Ints) -> list[str | None]:
    applies = np.select([mask[events] for mask in masks.values()], range(len(masks)), len(masks))
    return cells.lookup([*masks, None], applies)


def losses(panel: Panel, query: LossesQuery) -> Selection:
    """One row for each scored origin and ranked model, or for the one forecaster asked for.

    An unranked model has a row at each resolved origin that it forecast, after those. Under
    pairwise matching all are listed so, one after another.
    """
    if query.model is None:
        ranked, known = panel.ranked, {*panel.forecasters.roster, *panel.scope.snapshot.models}
        unranked = sorted(known.difference(ranked)) if query.unranked else []
    else:
        panel.forecasters.require(query.model, "model")
        on_board = query.model in (BENCHMARK, *panel.ranked)
        ranked, unranked = ([query.model], []) if on_board else ([], [query.model])
    wanted = cells.only_event(panel.scope.snapshot, query.event)
    scored, resolved = panel.scored & wanted, panel.origins.resolved & wanted

    def own(model: str, origins: Mask, *, ranked: bool) -> Selection:
        events = panel.forecasters.track(model).where(origins).events
        return _losses(panel, events, [model], ranked=ranked)

    if panel.pairwise and ranked:
        parts = [own(model, scored, ranked=True) for model in ranked]
    else:
        parts = [_losses(panel, np.flatnonzero(scored), ranked, ranked=True)]
    return Selection.joined([*parts, *(own(model, resolved, ranked=False) for model in unranked)])


def _losses(panel: Panel, scored: Ints, models: list[str], *, ranked: bool) -> Selection:
    snapshot, tags = panel.scope.snapshot, panel.scope.snapshot.ledger.events.tags

    def columns(part: slice) -> Columns:
        rows = np.arange(*part.indices(len(scored) * len(models)))
        of_origin, of_model = np.divmod(rows, max(len(models), 1))
        events = scored[of_origin]
        scores = _Scored(panel, len(rows))
        if len(rows):
            listed, first = of_model[: len(models)], of_origin[0]
            tracks = list(map(panel.forecasters.track, cells.lookup(models, listed)))
            for found in Finder(scored[first : of_origin[-1] + 1]).among(tracks):
                places = (first + found.places) * len(models) + listed[found.owners] - rows[0]
                inside = (places >= 0) & (places < len(rows))
                scores.put(places[inside], found.track.take(inside))
                scores.filled[places[inside]] = False
        if len(gaps := np.flatnonzero(scores.filled)):
            scores.put(gaps, panel.forecasters.track(BENCHMARK).find(events[gaps])[1])
        return {
            "event": cells.lookup(snapshot.ledger.events.ids, events),
            "origin": cells.instants(panel.origins.times[events]),
            "model": cells.lookup(models, of_model),
            **scores.forecast_columns(),
            "weight": snapshot.weights[events].tolist(),
            "outcome": cells.outcomes(snapshot, events, panel.origins.outcomes[events]),
            **{score: values.tolist() for score, values in scores.losses.items()},
            "clipped": scores.clipped.tolist(),
            "ranked": [ranked] * len(rows),
            "tags": cells.lookup(tags.distinct, tags.codes.values[events]),
        }

    # A chunk looks into every model's track, which is worth doing only for several origins.
    return Selection(len(scored) * len(models), columns, max(CHUNK_ROWS, 10 * len(models)))


class _Scored:
    """Rows of the losses listing, filled in one track at a time."""

    def __init__(self, panel: Panel, count: int) -> None:
        self._panel, self._snapshot = panel, panel.scope.snapshot
        self._stated: NDArray[np.object_] = np.empty(count, object)
        self._forecasts = np.full(count, -1)
        self.losses = {score: np.empty(count) for score in panel.scorer.scores}
        self.clipped, self.filled = np.zeros(count, bool), np.ones(count, bool)

    def put(self, places: Ints, track: Track) -> None:
        panel = self._panel
        losses, self.clipped[places] = panel.scorer.losses(
            track, panel.origins.outcomes, panel.scorer.scores
        )
        for score, values in losses.items():
            self.losses[score][places] = values
        if track.rows is not None:
            self._forecasts[places] = track.rows
        stated = cells.listed_values(self._snapshot, track, track.blocks())
        self._stated[places] = np.fromiter(stated, object)

    def forecast_columns(self) -> Columns:
        ledger, sent = self._snapshot.ledger, self._forecasts >= 0
        rows = self._forecasts[sent]
        versions = cells.lookup(ledger.versions.all, ledger.forecasts.version.values[rows])

        or_null = partial(cells.spread, sent)
        return {
            self._snapshot.kind.value_field: self._stated.tolist(),
            "filled": self.filled.tolist(),
            "model_version": or_null([version[1] for version in versions]),
            "data_version": or_null([version[2] for version in versions]),
            "issued_at": or_null(cells.instants(self._snapshot.issued_at(rows))),
            "position": or_null(ledger.forecasts.position.values[rows].tolist()),
        }
