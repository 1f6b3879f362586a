"""The benchmarks that the ledger computes itself: uniform, constant and base rate."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from forecast_ledger.analysis.forecasts.series import Shape, Track
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.entries.resolutions import DISPUTED, RESOLVED
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.sent.benchmarks import BaseRateBenchmark, ConstantBenchmark
from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Floats, Ints, Outcomes
from forecast_ledger.scoring.base_rates import Observations, base_rates, class_counts


def uniform_track(snapshot: Snapshot) -> Track:
    events, shape = snapshot.events, Shape.of(snapshot)
    # Every event reads the same run of equal values, which the track divides by their sum.
    values = np.full(1 if shape.widths is None else shape.widths.max(initial=1), 0.5)
    return Track(events, np.zeros_like(events), values, shape)


def constant_track(snapshot: Snapshot, benchmark: ConstantBenchmark) -> Track:
    """The constant benchmark's track, which skips events with other labels than the plan gives."""
    labels = snapshot.ledger.events.labels
    forecasts = [np.array(snapshot.kind.constant(benchmark, own)) for own in list(labels.distinct)]
    codes = labels.codes.values[: snapshot.event_count]
    return Track.of_rows(snapshot.events, Shape.of(snapshot), forecasts, codes)


def empty_track(snapshot: Snapshot) -> Track:
    return Track.of_rows(snapshot.events[:0], Shape.of(snapshot), [], snapshot.events[:0])


class BaseRates(NamedTuple):
    track: Track
    seen: Ints
    """How many outcomes each of its forecasts rests on."""


def base_rate(scope: Scope, benchmark: BaseRateBenchmark) -> BaseRates:
    """Events share a rate if they have the same labels, and the same value of the tag `by`."""
    snapshot = scope.snapshot
    closed = np.flatnonzero(snapshot.closed)
    return snapshot.remembered(
        ("base rate", benchmark.model_dump_json(), scope.plan.corrections, scope.origins_name),
        lambda: _base_rates(scope, benchmark, closed),
        reads=["events", "resolutions"],
        given=len(closed),
        size=lambda made: made.track.values.nbytes + 3 * made.track.events.nbytes,
    )


def _base_rates(scope: Scope, benchmark: BaseRateBenchmark, closed: Ints) -> BaseRates:
    snapshot, shape, prior = scope.snapshot, Shape.of(scope.snapshot), benchmark.prior
    groups, totals = event_groups(snapshot, benchmark.by), np.zeros(len(closed), np.intp)
    events, outcomes, starts, ends = outcome_spans(snapshot, scope.plan.corrections)

    def counts(places: Ints, seen: Ints, classes: Ints, width: int) -> Ints:
        found = class_counts(
            Observations(groups[events[seen]], classes, starts[seen], ends[seen]),
            groups=groups[closed[places]],
            origins=scope.origins[closed[places]],
            classes=width,
            window=benchmark.window,
        )
        totals[places] = found.sum(axis=1)
        return found

    def forecast(places: Ints) -> Floats:
        if (widths := shape.widths) is None:
            start = np.array([1 - prior, prior]) if isinstance(prior, float) else None
            return base_rates(counts(places, np.arange(len(events)), outcomes, 2), start)[
                :, 1
            ].copy()
        width, labels = int(widths[closed[places[0]]]), snapshot.ledger.events.labels
        seen = np.flatnonzero(widths[events] == width)
        classes, codes = _classes(snapshot, width), labels.codes.values
        by_class = counts(places, seen, classes[codes[events[seen]], outcomes[seen]], width)
        own = codes[closed[places]]
        start = (
            _priors(list(labels.distinct), prior, width)[own] if isinstance(prior, dict) else None
        )
        return base_rates(np.take_along_axis(by_class, classes[own], axis=1), start)

    return BaseRates(Track.computed(closed, shape, forecast), totals)


def _priors(label_lists: Sequence[list[str]], prior: dict[str, float], width: int) -> Floats:
    """The prior for each list of labels: uniform, unless the plan gives one for those labels."""
    priors = np.ones((len(label_lists), width))
    for code, labels in enumerate(label_lists):
        if len(labels) == width and set(labels) == prior.keys():
            priors[code] = [prior[label] for label in labels]
    priors /= priors.sum(axis=1, keepdims=True)
    return priors


def outcome_spans(snapshot: Snapshot, corrections: str) -> tuple[Ints, Outcomes, Ints, Ints]:
    """Each outcome's event and value, and the times between which it was the one known."""
    history = snapshot.resolutions
    rows = np.arange(len(history.events))
    if corrections == "first":
        rows = rows[history.first(history.statuses != DISPUTED)[history.events] == rows]
    rows = rows[np.argsort(history.events[rows], kind="stable")]
    events, outcomes = history.events[rows], history.outcomes[rows]

    # Until it is due, an event that can only resolve early as yes would overstate the rate.
    starts = np.maximum(history.recorded_at[rows], snapshot.resolves_at[events])
    ends = np.full(len(rows), NEVER)
    for replaced in np.flatnonzero(events[1:] == events[:-1]):
        ends[replaced] = starts[replaced + 1] = max(starts[replaced], starts[replaced + 1])
    stood = (history.statuses[rows] == RESOLVED) & (starts < ends)
    return events[stood], outcomes[stood], starts[stood], ends[stood]


def event_groups(snapshot: Snapshot, tag: str | None) -> Ints:
    """A number for each event, the same for those with the same labels and value of a tag."""
    events, count = snapshot.ledger.events, snapshot.event_count
    groups = _number([frozenset(labels) for labels in events.labels.distinct])
    groups = groups[events.labels.codes.values[:count]]
    if tag is None:
        return groups
    values = _number([tags.get(tag) for tags in events.tags.distinct])
    combined = groups * len(values) + values[events.tags.codes.values[:count]]
    return np.unique(combined, return_inverse=True)[1]


def _number(values: list[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def _classes(snapshot: Snapshot, width: int) -> Ints:
    """For each list of labels, each label's alphabetical rank, which all its orders agree on."""
    distinct = list(snapshot.ledger.events.labels.distinct)
    classes = np.zeros((len(distinct), width), np.intp)
    for code, labels in enumerate(distinct):
        if len(labels) == width:
            classes[code, sorted(range(width), key=labels.__getitem__)] = np.arange(width)
    return classes
