"""Hands one forecaster's forecasts of a quantity to the diagnostics of the study's kind."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from forecast_ledger.analysis.calibration.fan import fan
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.kinds.quantity_kind import QuantityKind
from forecast_ledger.records.asked.queries import CalibrationQuery
from forecast_ledger.scoring.arrays import Floats, Ints
from forecast_ledger.scoring.calibration.quantities import Cases


def of_quantities(
    panel: Panel, kind: QuantityKind, by_period: PeriodLosses, query: CalibrationQuery
) -> dict[str, Any]:
    plan, weighted = panel.scope.plan, by_period.event_weights > 0
    if not len(events := np.flatnonzero(weighted)):
        return {"reasons": {"mean_score": "no_data"}}

    def blocks() -> Iterator[tuple[Ints, Floats]]:
        for track in panel.forecasters.filled(query.model, weighted):
            for some, forecasts in track.blocks():
                yield events.searchsorted(track.events[some]), forecasts

    cases = Cases(
        blocks,
        outcomes=panel.origins.outcomes[events],
        weights=by_period.event_weights[events],
        periods=by_period.periods.places(events),
        # An event's draw depends only on its number, so it stays the same as the study grows.
        draws=np.random.default_rng(plan.seed).random(len(weighted))[events],
        overlap=by_period.periods.overlap,
        alpha=plan.alpha,
    )
    found = kind.diagnostics(cases, plan, query.bins)
    found["fan"] = fan(
        panel, kind, panel.forecasters.track(query.model).where(weighted), query.series
    )
    if found["fan"] is None:
        found["reasons"]["fan"] = "no_data"
    return found
