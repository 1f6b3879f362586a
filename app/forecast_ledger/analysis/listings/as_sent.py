"""The values of forecasts as they were sent, for a reader from whom some may be sealed."""

from typing import Any

import numpy as np

from forecast_ledger.analysis.forecasts.series import Track, by_width
from forecast_ledger.analysis.listings import cells
from forecast_ledger.kinds.prices import as_sent
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.sent.prices import BINARY_SIDES
from forecast_ledger.scoring.arrays import Ints, Mask


class SentValues:
    """`reader` is the id of the reader's key, which unseals just the forecasts that it sent."""

    def __init__(self, snapshot: Snapshot, reader: str | None) -> None:
        self._snapshot, self._reader, self._stored = snapshot, reader, snapshot.ledger.forecasts
        # Even the form of a sealed forecast is hidden, so it adds no column.
        self._fields = {
            name: prices
            for name, prices in self._stored.prices.fields.items()
            if not self._sealed(prices.among_first(snapshot.forecast_count)).all()
        }
        withdrawals = self._stored.withdrawals.values
        self._any_withdrawn = not self._sealed(
            withdrawals[withdrawals < snapshot.forecast_count]
        ).all()

    def columns(self, rows: Ints) -> Columns:
        """A forecast is null in the columns of the forms that it was not sent in."""
        sealed = self._sealed(rows)
        plain, others = ~sealed, {}
        for name, prices in self._fields.items():
            shown = prices.has(rows) & ~sealed
            plain &= ~shown
            others[name] = cells.spread(shown, self._prices(name, rows[shown]))
        if self._any_withdrawn:
            shown = self._stored.withdrawn(rows) & ~sealed
            plain &= ~shown
            others["withdrawn"] = [withdrawn or None for withdrawn in shown.tolist()]
        stated = cells.spread(plain, self._values(rows[plain]))
        return {"sealed": sealed.tolist(), self._snapshot.kind.value_field: stated, **others}

    def _sealed(self, rows: Ints) -> Mask:
        snapshot, senders = self._snapshot, self._snapshot.ledger.entries.sent_by
        own = senders.code_of.get(self._reader, -1)
        others: Mask = senders.codes.values[self._stored.position.values[rows]] != own
        return others & snapshot.sealed[self._stored.event.values[rows]]

    def _values(self, rows: Ints) -> list[Any]:
        track = Track.stored(self._snapshot, self._stored.event.values[rows], rows)
        return cells.listed_values(self._snapshot, track, track.as_sent())

    def _prices(self, field: str, rows: Ints) -> list[Any]:
        events = self._stored.event.values[rows]
        widths = self._snapshot.ledger.events.width.values[events]
        if field == "odds":
            widths = widths.clip(len(BINARY_SIDES))
        stated = np.empty(len(rows), object)
        for width, some in by_width(widths):
            prices = self._fields[field].of(rows[some], width).tolist()
            pairs = zip(prices, cells.labels(self._snapshot, events[some]), strict=True)
            stated[some] = [as_sent(field, own, labels) for own, labels in pairs]
        return list(stated)
