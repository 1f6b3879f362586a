"""The events whose close was moved so late that the move could favour a forecaster."""

from datetime import timedelta

import numpy as np

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.times import to_micros
from forecast_ledger.scoring.arrays import Mask

NOTICE = timedelta(days=1)
"""With this much notice, even a daily job can answer a move before the origin comes."""


def moved_at_short_notice(scope: Scope) -> Mask:
    """The events moved with less than `NOTICE` before their old or their new origin.

    Such a move can let one forecaster see the start of a game, or catch another's forecast stale.
    """
    snapshot, ledger = scope.snapshot, scope.snapshot.ledger
    if not snapshot.schedule.revision:
        return np.zeros(snapshot.event_count, bool)

    def compute() -> Mask:
        moves = ledger.amendments.closing_moves(ledger.events, snapshot.schedule.revision)
        origins = np.minimum(moves.before, moves.after) - to_micros(scope.lead_time)
        notice = origins - ledger.entries.recorded_at.values[moves.positions]
        moved = np.zeros(snapshot.event_count, bool)
        moved[moves.events[notice < to_micros(NOTICE)]] = True
        return moved

    return snapshot.remembered(("moved", scope.lead_time), compute, reads=["events"], size=len)
