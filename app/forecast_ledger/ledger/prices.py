"""The odds and the quotes among a study's forecasts. Other forecasts take no room here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import orjson

from forecast_ledger.ledger.columns import Column
from forecast_ledger.scoring.arrays import Floats, Ints, Mask
from forecast_ledger.scoring.odds import proportional


class PriceList:
    """One field of the forecasts that have it: a price for each outcome, as sent."""

    def __init__(self) -> None:
        self._values = Column(np.float64)
        self._start = Column(np.int64)
        self._forecasts = Column(np.int32)

    def __len__(self) -> int:
        return len(self._forecasts)

    @property
    def nbytes(self) -> int:
        return 12 * len(self) + 8 * len(self._values)

    def among_first(self, count: int) -> Ints:
        """The numbers of those of the study's first forecasts that have this field."""
        listed = self._forecasts.values
        return listed[: listed.searchsorted(np.int32(count))]

    def has(self, forecasts: Ints) -> Mask:
        listed = self._forecasts.values
        if not len(listed):
            return np.zeros(len(forecasts), bool)
        return np.equal(listed.take(listed.searchsorted(forecasts), mode="clip"), forecasts)

    def of(self, forecasts: Ints, width: int) -> Floats:
        """A row for each of some forecasts that have this field, with `width` prices each."""
        starts = self._start.values.take(self._forecasts.values.searchsorted(forecasts))
        return self._values.values.take(starts[:, None] + np.arange(width))

    def extend(self, prices: dict[int, list[float]]) -> None:
        widths = np.fromiter(map(len, prices.values()), np.int64)
        self._start.extend(len(self._values) + np.cumsum(widths) - widths)
        self._values.extend([price for row in prices.values() for price in row])
        # Last, because it promises other threads that the prices are there.
        self._forecasts.extend(list(prices))


class Prices:
    def __init__(self) -> None:
        self.odds, self.bid, self.ask = PriceList(), PriceList(), PriceList()
        self.fields = {"odds": self.odds, "bid": self.bid, "ask": self.ask}

    @property
    def nbytes(self) -> int:
        return sum(field.nbytes for field in self.fields.values())

    def extend(self, first: int, texts: Sequence[str | None]) -> Iterator[tuple[Ints, Floats]]:
        """Takes the prices from the stored texts of the forecasts numbered from `first`.

        Gives, in blocks, their places among the texts and the probabilities that they imply: the
        middle of a quote, or odds with the margin removed in proportion.
        """
        added: dict[str, dict[int, list[float]]] = {name: {} for name in self.fields}
        for number, text in enumerate(texts, first):
            if text and text[0] == "{":
                for name, prices in orjson.loads(text).items():
                    added[name][number] = prices
        for name, field in self.fields.items():
            field.extend(added[name])
        for width, rows in _by_width(added["odds"]):
            yield rows - first, proportional(self.odds.of(rows, width))
        for width, rows in _by_width(added["bid"]):
            yield rows - first, (self.bid.of(rows, width) + self.ask.of(rows, width)) / 2


def _by_width(prices: dict[int, list[float]]) -> list[tuple[int, Ints]]:
    numbers = defaultdict(list)
    for number, row in prices.items():
        numbers[len(row)].append(number)
    return [(width, np.array(rows, np.int32)) for width, rows in numbers.items()]
