"""A base rate that uses, at each origin, only the outcomes that were known before it."""

from dataclasses import dataclass

import numpy as np

from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Floats, Ints


@dataclass(frozen=True)
class Observations:
    """Outcomes, each of which counts at origins after `starts` and up to `ends`.

    One ends when it is corrected, voided or disputed, and otherwise `NEVER`.
    """

    groups: Ints
    classes: Ints
    starts: Ints
    ends: Ints


def class_counts(
    seen: Observations, *, groups: Ints, origins: Ints, classes: int, window: int | None = None
) -> Ints:
    """For each origin, how often each class had come within the origin's group.

    With `window`, only that many of the latest outcomes count, and any that tie with the oldest
    of them. The result has one row for each origin and one column for each class.
    """
    # One sortable key for group and time lets a single search serve every group.
    times = np.unique(np.concatenate([seen.starts, seen.ends, origins]))

    def key(group: Ints, time: Ints) -> Ints:
        return group.astype(np.int64) * len(times) + times.searchsorted(time)

    started = _Tally(key(seen.groups, seen.starts), seen.classes, classes)
    end_keys = key(seen.groups, seen.ends)[started.order]
    ended = np.flatnonzero(seen.ends[started.order] != NEVER)
    now, group_start = key(groups, origins), groups.astype(np.int64) * len(times)

    if window is None:
        withdrawn = _Tally(end_keys[ended], started.classes[ended], classes)
        counts = started.between(group_start, now) - withdrawn.between(group_start, now)
    else:
        order = np.argsort(now)
        counts = np.empty((len(now), classes), np.int64)
        counts[order] = _in_window(started, ended, end_keys, group_start[order], now[order], window)
    return counts


def base_rates(counts: Ints, prior: Floats | None = None) -> Floats:
    """The `prior`, which is uniform by default, counts as one outcome for each class."""
    classes = counts.shape[1]
    imagined = 1 if prior is None else classes * prior
    rates: Floats = (counts + imagined) / (counts.sum(axis=1, keepdims=True) + classes)
    return rates


class _Tally:
    """Outcomes sorted by key, with the running count of each class."""

    def __init__(self, keys: Ints, outcomes: Ints, classes: int) -> None:
        self.order = np.argsort(keys, kind="stable")
        self.keys, self.classes = keys[self.order], outcomes[self.order]
        self.running = np.zeros((len(keys) + 1, classes), np.int32)
        self.running[np.arange(1, len(keys) + 1), self.classes] = 1
        np.cumsum(self.running, axis=0, out=self.running)

    def between(self, low: Ints, high: Ints) -> Ints:
        """The count of each class among the keys from `low` up to, but not including, `high`."""
        counts: Ints = (
            self.running[self.keys.searchsorted(high)] - self.running[self.keys.searchsorted(low)]
        )
        return counts


def _in_window(
    started: _Tally, ended: Ints, end_keys: Ints, group_start: Ints, now: Ints, window: int
) -> Ints:
    """The counts of the last `window` standing outcomes, for origins in ascending order."""
    floor, top = started.keys.searchsorted(group_start), started.keys.searchsorted(now)
    cut = np.maximum(top - window, floor)

    def origins_after_end(row: int, lowest_cut: Ints) -> slice:
        return slice(
            now.searchsorted(end_keys[row], "right"), lowest_cut.searchsorted(row, "right")
        )

    # A withdrawn outcome leaves a hole, so the window reaches one further back. Going from the
    # newest to the oldest, the reach already allows for every hole above the one at hand.
    # It never reaches further than it takes to find `window` outcomes that were never withdrawn.
    lasting = np.concatenate([[0], np.delete(np.arange(len(started.keys)), ended)])
    lowest = np.maximum(lasting[np.maximum(lasting[1:].searchsorted(top) - window + 1, 0)], floor)
    for row in ended[::-1]:
        some = origins_after_end(row, lowest)
        cut[some] = np.maximum(cut[some] - (cut[some] <= row), floor[some])

    inside = cut < top
    cut[inside] = started.keys.searchsorted(started.keys[cut[inside]])
    counts: Ints = started.running[top] - started.running[cut]
    lowest = np.minimum.accumulate(cut[::-1])[::-1].copy()
    for row in ended:
        some = origins_after_end(row, lowest)
        counts[some, started.classes[row]] -= cut[some] <= row
    return counts
