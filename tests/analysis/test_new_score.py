"""A score that is added as docs/internals/extending.md says needs nothing else."""

import numpy as np
from pytest import approx

from forecast_ledger import score
from forecast_ledger.kinds.binary import Binary
from forecast_ledger.scoring.rules.probability_rule import ProbabilityRule


class Spherical(ProbabilityRule):
    id = "rps"  # An id that binary studies do not use, so that `records/` needs no change.

    def loss(self, forecasts, outcomes):
        given = np.where(outcomes == 1, forecasts, 1 - forecasts)
        return 1 - given / np.hypot(forecasts, 1 - forecasts)

    def by_class(self, forecasts):
        return 1 - forecasts.T / np.linalg.norm(forecasts, axis=1)


def test_its_calibration_adds_up_to_its_own_mean(monkeypatch):
    monkeypatch.setattr(Binary, "rules", (*Binary.rules, Spherical))
    table = {"a": [0.1, 0.3, 0.6, 0.8, 0.9], "outcome": [0, 1, 0, 1, 1]}
    found = score(table, outcome="outcome").calibration("a", score="rps")
    assert found.corp.mcb - found.corp.dsc + found.corp.unc == approx(found.mean_score)
