"""Tests that share a level."""

from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from statsmodels.stats.multitest import multipletests

from forecast_ledger.scoring.inference.families import Families

p_values = st.lists(st.floats(1e-9, 0.1) | st.just(1.0), min_size=1, max_size=8).map(np.array)


@given(p_values, st.integers(0, 3))
def test_holms_method_agrees_with_statsmodels_and_its_levels_with_its_p_values(found, untested):
    levels, adjusted = Families.one(len(found), 0.0501, len(found) + untested).holm(found)
    with patch("gc.collect"):  # statsmodels runs a full collection in every call.
        expected = multipletests([*found, *[1] * untested], method="holm")[1][: len(found)]
    assert adjusted == approx(expected)
    assert ((found < levels) == (adjusted < 0.0501)).all()
    assert levels.max() <= 0.0501


def test_a_share_is_handed_on_once_and_only_within_its_family():
    shares = np.array([0.5, 0.5, 0.25, 0.25])
    first = Families(np.zeros(4, int), np.full(4, 0.05), shares, shares * [1, 0, 1, 1])
    families = Families.joined(first, Families.one(1, 0.05, 2))
    levels, adjusted = families.holm(np.array([0.01, 0.01, 0.03, 0.9, 0.03]))
    assert adjusted == approx([0.02, 0.02, 0.06, 0.9, 0.06])
    assert levels == approx([0.05, 0.05, 0.025, 0.025, 0.025])
