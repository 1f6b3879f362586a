"""Choe and Ramdas's (2023) confidence sequence: the published yardstick for ours."""

import numpy as np
from scipy.special import gammainc, gammaln

SPAN = 2
"""Differences of Brier scores lie from -1 to 1."""


class EmpiricalBernstein:
    """The 95% sequence, with the gamma-exponential mixture tuned for a variance `tuned_at`."""

    def __init__(self, differences, tuned_at):
        self.sums = np.cumsum(differences)
        self.means = self.sums / np.arange(1, len(differences) + 1)
        self.variances = np.cumsum((differences - np.append(0, self.means[:-1])) ** 2)
        self.rho = tuned_at / (2 * np.log(20) + np.log(1 + 2 * np.log(20)))

    def log_mixture(self, total, variance):
        r, a = self.rho / SPAN**2, (variance + self.rho) / SPAN**2
        z = a + total / SPAN
        constant = r * np.log(r) - gammaln(r) - np.log(gammainc(r, r)) - r
        return constant + gammaln(a) + np.log(gammainc(a, z)) - a * np.log(z) + z

    def boundary(self, variance):
        low, high = 0, 1e4
        for _ in range(70):
            middle = (low + high) / 2
            beyond = self.log_mixture(middle, variance) > np.log(40)
            low, high = (low, middle) if beyond else (middle, high)
        return high

    def interval(self, steps):
        radius = self.boundary(max(self.variances[steps - 1], 1)) / steps
        return self.means[steps - 1] - radius, self.means[steps - 1] + radius

    def first_separated_after(self):
        separated = self.log_mixture(abs(self.sums), np.maximum(self.variances, 1)) > np.log(40)
        return np.flatnonzero(separated)[0] + 1
