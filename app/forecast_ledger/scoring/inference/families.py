"""How tests that are shown together share one level."""

from typing import NamedTuple, Self

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Ints


class Families(NamedTuple):
    """One value for each test. Those of a family hold at once.

    A test's level is its share of its family's. The shares may add up to less than 1, to allow for
    tests that could have been made and were not.
    """

    numbers: Ints
    """Which family each is of."""
    alphas: Floats
    shares: Floats
    passed_on: Floats
    """Its share, or 0 if it only repeats another of the tests."""

    @classmethod
    def one(cls, count: int, alpha: float, size: int = 1) -> Self:
        """`count` tests that are among `size` equal ones."""
        shares = np.full(count, 1 / max(size, 1))
        return cls(np.zeros(count, np.intp), np.full(count, alpha), shares, shares)

    @classmethod
    def joined(cls, first: Self, second: Self) -> Self:
        second = second._replace(numbers=second.numbers + first.numbers.max(initial=0) + 1)
        return cls._make(map(np.concatenate, zip(first, second, strict=True)))

    def take(self, places: list[int]) -> Self:
        return self._make(column[places] for column in self)

    def bonferroni(self, p_values: Floats) -> tuple[Floats, Floats]:
        """Each test's level, and its adjusted p-value."""
        return self.alphas * self.shares, np.minimum(p_values / self.shares, 1)

    def holm(self, p_values: Floats) -> tuple[Floats, Floats]:
        """The same, where each test that passes hands its share on to the rest (Holm, 1979).

        It is for one look. In a sequence, what is true of a pair can change after it has passed.
        """
        levels, adjusted = self.alphas * self.shares, p_values / self.shares
        for number in np.unique(self.numbers):
            members = np.flatnonzero(self.numbers == number)
            order = members[adjusted[members].argsort(kind="stable")]
            left = np.append(1, 1 - self.passed_on[order].cumsum()).clip(self.shares[order].min())
            adjusted[order] = np.maximum.accumulate(adjusted[order] * left[:-1])
            passed = np.count_nonzero(adjusted[order] < self.alphas[order])
            levels[order] = np.minimum(levels[order] / left[passed], self.alphas[order])
        return levels, np.minimum(adjusted, 1)
