"""Picks one series out of a forecaster's origins, to be drawn against time."""

from collections import defaultdict

import numpy as np

from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.kinds.quantity_kind import QuantityKind
from forecast_ledger.records.results.calibrations import Fan, FanPoint
from forecast_ledger.records.times import from_micros
from forecast_ledger.scoring.arrays import Ints, run_starts

POINTS, OTHERS = 200, 100
_EVENTS_SEARCHED = 20_000


def fan(panel: Panel, kind: QuantityKind, track: Track, series: str | None) -> Fan | None:
    """None if the track has no event with the tag `series`.

    While several events are due at one time, it takes the tag that keeps the most due times. Of
    those that are still due together, it takes the one that was forecast last.
    """
    snapshot, chosen = panel.scope.snapshot, [series] if series else []
    due = snapshot.resolves_at
    events = track.events[due[track.events].argsort(kind="stable")[-_EVENTS_SEARCHED:]]
    tagged = _by_tag(panel, events)
    if series:
        events = tagged.get(series, events[:0])
    while (times := len(np.unique(due[events]))) < len(events):
        narrower = {
            tag: own for tag, own in _by_tag(panel, events).items() if len(own) < len(events)
        }
        kept = {tag: len(set(due[own].tolist())) for tag, own in narrower.items()}
        if not kept or 2 * kept[best := max(kept, key=kept.__getitem__)] < times:
            break
        chosen.append(best)
        events = narrower[best]
    if not len(events):
        return None

    events = events[np.lexsort((-panel.origins.times[events], due[events]))]
    events = events[run_starts(due[events])][-POINTS:]
    quantiles = np.empty((len(events), len(kind.fan_levels)))
    for some, forecasts in track.find(events)[1].blocks():
        quantiles[some] = kind.fan(forecasts)
    names = tuple(tag.partition(":")[0] + ":" for tag in chosen)
    columns = (part.tolist() for part in (due[events], panel.origins.outcomes[events], quantiles))
    return Fan(
        tags=sorted(chosen),
        others=[tag for tag in tagged if tag.startswith(names) and tag not in chosen][:OTHERS],
        unit=snapshot.study.unit,
        levels=list(kind.fan_levels),
        points=[
            FanPoint(due=from_micros(at), outcome=outcome, quantiles=own)
            for at, outcome, own in zip(*columns, strict=True)
        ],
    )


def _by_tag(panel: Panel, events: Ints) -> dict[str, Ints]:
    """Groups some events by each `name:value` tag, in alphabetical order."""
    tags, found = panel.scope.snapshot.ledger.events.tags, defaultdict[str, list[int]](list)
    for event in events.tolist():
        for name, value in tags[event].items():
            found[f"{name}:{value}"].append(event)
    return {tag: np.array(found[tag]) for tag in sorted(found)}
