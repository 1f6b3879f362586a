"""How tests that are shown together share one level."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeVar

import numpy as np

from forecast_ledger.scoring.arrays import Floats, Ints

Found = TypeVar("Found")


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

    def apply(
        self, test: Callable[[Floats], tuple[Found, Floats]], *, stepwise: bool
    ) -> tuple[Found, Floats]:
        """What `test` finds at the right levels, and the adjusted p-values.

        It takes levels, and gives its p-values too. The method is Holm's if it is `stepwise`, and
        otherwise Bonferroni's.
        """
        levels = self.alphas * self.shares
        while True:
            found, p_values = test(levels)
            if not stepwise:
                return found, np.minimum(p_values / self.shares, 1)
            looser, adjusted = self.holm(p_values)
            if (looser <= levels).all():
                return found, adjusted
            levels = np.maximum(looser, levels)

    def holm(self, p_values: Floats) -> tuple[Floats, Floats]:
        """Levels and adjusted p-values, when each test that passes hands on its share (Holm, 1979).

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
