"""Removing a bookmaker's margin."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.scoring.odds import proportional, shin
from tests.analysis.trading import reference


def books(shortest, longest):
    return st.lists(st.floats(shortest, longest), min_size=2, max_size=40)


def test_the_worked_example():
    odds = np.array([[2.6, 2.4, 4.3]])
    assert proportional(odds)[0] == approx([0.372026, 0.403028, 0.224946], abs=5e-7)
    assert shin(odds)[0] == approx([0.372994, 0.404779, 0.222227], abs=5e-7)


def test_a_book_with_no_margin_is_only_rescaled():
    for odds in (np.array([[2.0, 4, 4], [2.2, 4.4, 4.4]]), np.array([[1.25, 5], [1.3, 5.2]])):
        assert shin(odds) == approx(proportional(odds))


@given(books(1.01, 60))
def test_shin_agrees_with_a_general_root_finder(odds):
    wanted = np.array(reference.shin([1 / price for price in odds]))
    assert shin(np.array([odds]))[0] == approx(wanted / wanted.sum(), abs=1e-8)


@given(books(1 + 1e-15, 1e9))
def test_any_odds_give_a_distribution_that_no_other_row_can_change(odds):
    rows = np.array([odds, np.full(len(odds), 1.5), odds[::-1]])
    for method in (proportional, shin):
        [alone] = method(rows[:1])
        assert (alone > 0).all()
        assert alone.sum() == approx(1)
        assert alone.tolist() == method(rows)[0].tolist()
