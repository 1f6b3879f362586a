"""The arithmetic of contracts that pay 1 if an outcome happens, and otherwise nothing."""

import heapq

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Ints, Mask

TICKS = 10**12
"""Edges and capital are counted in whole ticks, so that a tie in decimals is a tie."""


def ticks(amounts: Floats | float) -> Ints:
    return np.rint(np.multiply(amounts, TICKS)).astype(np.int64)


def positions(
    forecasts: Floats, bids: Floats, asks: Floats, *, cost: float, margin: float
) -> tuple[Ints, Floats]:
    """1 to buy, -1 to sell or 0, and the edge: the expected net of the better side."""
    buying, selling = forecasts - asks - cost, bids - forecasts - cost
    edges = np.maximum(buying, selling)
    return np.where(buying >= selling, 1, -1) * (ticks(edges) > ticks(margin)), edges


def within_capital(needs: Ints, opens: Ints, releases: Ints, limit: int) -> Mask:
    """Which trades fit, taken in turn. Each holds its need from its opening until its release.

    `opens` must be ascending. Capital released at an instant can be used at that instant.
    """
    held: list[tuple[int, int]] = []
    free, taken = limit, []
    for need, now, release in zip(needs.tolist(), opens.tolist(), releases.tolist(), strict=True):
        while held and held[0][0] <= now:
            free += heapq.heappop(held)[1]
        taken.append(fits := need <= free)
        if fits:
            free -= need
            heapq.heappush(held, (release, need))
    return np.array(taken, bool)


def running_totals(times: Ints, *amounts: Floats) -> tuple[Ints, Floats]:
    """The distinct times, ascending, and a row for each amount with its total up to each."""
    distinct, places = np.unique(times, return_inverse=True)
    sums = [np.bincount(places, weights, len(distinct)) for weights in amounts]
    return distinct, np.cumsum(sums, axis=1, dtype=np.float64)


def peak_capital(needs: Floats, opens: Ints, releases: Ints) -> float:
    _, held = running_totals(np.append(opens, releases), np.append(needs, -needs))
    return float(held.max(initial=0))


def drawdowns(totals: Floats) -> Floats:
    """How far a running total, which started from 0, is below its highest so far."""
    return np.maximum.accumulate(np.maximum(totals, 0)) - totals
