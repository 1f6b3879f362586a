"""Groups events so that their forecasts have few enough widths to share one table of losses.

A forecast's width is how many numbers it holds, such as its count of labels or of samples.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from forecast_ledger.analysis.forecasts.finder import Finder
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.forecasts.series import by_width
from forecast_ledger.analysis.losses.pair_differences import Filling, Pair
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.scoring.rules.rule import Widths

_MOST_WIDTHS = 4
"""Each width in a group adds rows to its table. One pair and the benchmark have at most 3."""


def width_groups(
    panel: Panel, pairs: Sequence[Pair], filling: Filling, events: Ints
) -> Iterator[tuple[slice, Ints, Widths]]:
    """Yields each group: a slice of `pairs`, indices into `events`, and its forecasts' widths."""
    snapshot, places = panel.scope.snapshot, np.arange(len(events))
    if not snapshot.kind.ragged:
        for width, some in by_width(snapshot.ledger.events.width.values.take(events)):
            yield slice(None), places[some], (width,)
        return
    for widths, own in _by_widths(panel, pairs, filling, events).items():
        if len(widths) <= _MOST_WIDTHS:
            yield slice(None), own, widths
            continue
        for number, pair in enumerate(pairs):
            for few, part in _by_widths(panel, [pair], filling, events[own]).items():
                yield slice(number, number + 1), own[part], few


def _by_widths(
    panel: Panel, pairs: Sequence[Pair], filling: Filling, events: Ints
) -> dict[Widths, Ints]:
    names = {*chain.from_iterable(pairs), *[BENCHMARK] * (filling != "none")}
    tracks = list(map(panel.forecasters.track, names))
    stated = [found.places << 16 | found.track.widths for found in Finder(events).among(tracks)]
    places, widths = np.divmod(np.unique(np.concatenate(stated)), 1 << 16)
    groups = defaultdict[Widths, list[int]](list)
    for place, own in enumerate(np.split(widths, places.searchsorted(range(1, len(events))))):
        groups[tuple(own.tolist()) or (2,)].append(place)
    return {own: np.array(members) for own, members in groups.items()}
