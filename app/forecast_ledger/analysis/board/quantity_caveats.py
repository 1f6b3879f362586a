"""Warnings that only a board of a quantity can need."""

from collections.abc import Iterator, Mapping

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.ranking import leaders
from forecast_ledger.analysis.losses.standings import board_standings
from forecast_ledger.records.results.common import Caveat
from forecast_ledger.scoring.arrays import Floats, Mask

_FEW = 0.05


def quantity_caveats(panel: Panel, scores: Mapping[str, float | None]) -> Iterator[Caveat]:
    """`scores` is what each model is ranked by."""
    if not (first := leaders(scores)):
        return
    yield from _concentrated(panel, first[0])
    if not panel.benchmarks and len(scores) > 1 and any(map(panel.missing, panel.ranked)):
        message = (
            "There is no benchmark to fill the models' gaps with, so each verdict holds only where "
            "both models forecast. One that skipped the hard events is not found out."
        )
        yield Caveat(code="gaps_not_filled", message=message)
    if panel.scope.plan.primary_score == "fair_crps":
        plain = leaders(board_standings(panel).order("crps"))
        if first[0] not in plain:
            message = (
                f"'{first[0]}' leads by the fair CRPS, but '{plain[0]}' by the plain one. The fair "
                "one rewards samples that were picked, and not drawn independently."
            )
            yield Caveat(code="fair_crps_lead", message=message)


def _concentrated(panel: Panel, leader: str) -> Iterator[Caveat]:
    plan, own = panel.scope.plan, panel.scored & panel.covered(leader)
    weighted = (_losses(panel, leader, own) * panel.scope.snapshot.weights)[own]
    if not (few := int(_FEW * len(weighted))):
        return
    if 2 * (held := np.partition(weighted, -few)[-few:].sum()) > (total := weighted.sum()):
        advice = (
            ""
            if plan.transform == "log1p"
            else " If they differ in size, lock the `transform` log1p."
        )
        message = (
            f"Of {len(weighted):,} scored origins, {few:,} hold {held / total:.0%} of the leader's "
            f"loss, so the board is mostly about a few events.{advice}"
        )
        yield Caveat(code="concentrated_losses", message=message)


def _losses(panel: Panel, model: str, origins: Mask) -> Floats:
    """A model's loss by event, valid at `origins`. Only new outcomes are scored again."""
    scope, score = panel.scope, panel.scope.plan.primary_score
    resolutions = np.where(origins, panel.origins.resolutions, -1)
    latest = scope.snapshot.remembered(
        ("leader's losses", scope.name),
        lambda: [(np.full(len(origins), -1), np.zeros(len(origins)))],
        reads=["events", *panel.forecasters.reads(benchmark=False)],
        given=model,
        size=lambda _: 16 * len(origins),
    )
    [(before, losses)] = latest
    track = panel.forecasters.track(model).where(origins & (resolutions != before))
    losses = losses.copy()
    losses[track.events] = panel.scorer.losses(track, panel.origins.outcomes, [score])[0][score]
    latest[:] = [(resolutions, losses)]
    return losses
