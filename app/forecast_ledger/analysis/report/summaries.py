"""Summarises a long column in a few figures, for a report."""

from collections.abc import Mapping
from heapq import nsmallest

import numpy as np

from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.results.reports import Counts, Spread
from forecast_ledger.records.times import MICROSECOND
from forecast_ledger.scoring.arrays import Ints

_NAMES_SHOWN = 5


def occurrences(numbers: Ints) -> dict[int, int]:
    """How often each number occurs, in a time that does not depend on how large they are."""
    if not len(numbers):
        return {}
    least = int(numbers.min())
    if numbers.max() - least > 4 * len(numbers):
        distinct, counts = np.unique(numbers, return_counts=True)
    else:
        counts = np.bincount(numbers - least)
        distinct, counts = np.flatnonzero(counts) + least, counts[counts > 0]
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def commonest(counts: Mapping[str, int]) -> Counts:
    most_used = nsmallest(_NAMES_SHOWN, counts.items(), key=lambda item: (-item[1], item[0]))
    return Counts(distinct=len(counts), most_used=dict(most_used))


def senders(snapshot: Snapshot, positions: Ints) -> Counts:
    """The keys that sent some rows, given the position of each row's entry."""
    keys = snapshot.ledger.entries.sent_by
    counts = occurrences(keys.codes.values.take(positions))
    return commonest({keys.distinct[code]: count for code, count in counts.items()})


def spread(durations: Ints) -> Spread | None:
    if not len(durations):
        return None
    ordered, count = np.sort(durations), len(durations)
    least, lower, upper, most = ordered[[0, (count - 1) // 2, count // 2, -1]].tolist()
    # Lengths come from differences of instants, so they may pass the limit on what users send.
    return Spread.model_construct(
        least=MICROSECOND * least,
        median=MICROSECOND * ((lower + upper) // 2),
        most=MICROSECOND * most,
    )
