"""Removes the margin from a track's odds by Shin's method. The ledger holds them in proportion."""

from dataclasses import replace

import numpy as np

from forecast_ledger.analysis.forecasts.series import Track
from forecast_ledger.ledger.prices import PriceList
from forecast_ledger.scoring.arrays import Floats, Ints
from forecast_ledger.scoring.odds import shin


def shin_track(track: Track, rows: Ints, odds: PriceList) -> Track:
    """`rows` are the numbers of the track's forecasts. Those that are not odds stay as they are."""
    is_odds = odds.has(rows)
    if not is_odds.any():
        return track

    def forecast(places: Ints) -> Floats:
        own, priced = track.take(places), is_odds[places]
        if track.shape.widths is None:
            stated = own.whole()
            stated[priced] = shin(odds.of(rows[places[priced]], 2))[:, 0]
        else:
            width = int(track.shape.widths[own.events[0]])
            stated = track.values.take(own.starts[:, None] + np.arange(width))
            stated[priced] = shin(odds.of(rows[places[priced]], width))
        return stated

    return replace(Track.computed(track.events, track.shape, forecast), rows=rows)
