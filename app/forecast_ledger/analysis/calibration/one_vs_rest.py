"""Splits a model's forecasts into binary ones, each of one label against the rest."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.calibration.curves import Cases
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.arrays import Floats, Ints, Mask, joined
from forecast_ledger.scoring.rules.brier import Brier

MOST_CLASSES = 1_000


class Class(NamedTuple):
    label: str | None
    """None in a binary study, and where there are so many labels that they are pooled."""
    cases: Cases
    """Their weights carry the plan's Brier scale, so that a case scores (p - y)^2."""


def classes_of(panel: Panel, by_period: PeriodLosses, model: str, score: Score) -> Iterator[Class]:
    """Each label against the rest, at the events that have it."""
    snapshot, weighted = panel.scope.snapshot, by_period.event_weights > 0
    tracks = filter(len, panel.forecasters.filled(model, weighted))
    names, pieces = _labels(snapshot, weighted), []
    for track in tracks:
        for some, forecasts in track.blocks():
            pieces.append(_cases(panel, by_period, track.events[some], forecasts, score, names))
    classes = np.concatenate([numbers for numbers, _ in pieces])
    cases = Cases(*joined([cases for _, cases in pieces]))
    if snapshot.study.binary or len(names) > MOST_CLASSES:
        yield Class(None, cases)
        return
    order = classes.astype(np.uint16).argsort(kind="stable")
    for label, places in zip(names, np.split(order, np.bincount(classes).cumsum()), strict=False):
        yield Class(label, cases.take(places))


def _cases(
    panel: Panel,
    by_period: PeriodLosses,
    events: Ints,
    forecasts: Floats,
    score: Score,
    numbers: dict[str, int],
) -> tuple[Ints, Cases]:
    """One case for each probability of a block, and the number of each one's label."""
    plan, labels = panel.scope.plan, panel.scope.snapshot.ledger.events.labels
    outcomes, periods = panel.origins.outcomes.take(events), by_period.periods.places(events)
    weights = by_period.event_weights.take(events)
    if forecasts.ndim == 1:
        factor = 2 / Brier.of(plan).divisor(2) if score == "brier" else 1
        return np.zeros(0, np.intp), Cases(forecasts, outcomes, weights * factor, periods)
    width = forecasts.shape[1]
    codes, of_event = np.unique(labels.codes.values.take(events), return_inverse=True)
    classes = np.array([[numbers[label] for label in labels.distinct[code]] for code in codes])
    happened = (outcomes[:, None] == np.arange(width)).astype(np.int8)
    weights = np.maximum(weights / Brier.of(plan).divisor(width), math.ulp(0))
    cases = Cases(forecasts.ravel(), happened.ravel(), weights.repeat(width), periods.repeat(width))
    return classes.astype(np.int32)[of_event].ravel(), cases


def _labels(snapshot: Snapshot, events: Mask) -> dict[str, int]:
    """A number for each label of some events, in the order that they were registered."""
    labels = snapshot.ledger.events.labels
    codes = np.flatnonzero(np.bincount(labels.codes.values[: len(events)][events]))
    distinct = dict.fromkeys(label for code in codes for label in labels.distinct[code])
    return {label: number for number, label in enumerate(distinct)}


def require_label(snapshot: Snapshot, label: str | None) -> None:
    if label is not None and label not in _labels(snapshot, np.ones(snapshot.event_count, bool)):
        message = f"No event has an outcome called '{label}'. Name one that does, or leave it out."
        raise Invalid.about("outcome", Code.UNKNOWN_LABEL, message)
