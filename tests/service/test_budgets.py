"""Whatever others hold, there is room for a key that asks for little."""

import pytest

from forecast_ledger.records.limits import Shares
from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.service.load.budgets import Budget, Charge, Holder


@pytest.fixture
def budget():
    return Budget(Shares(process=100, study=60, key=40, little=2), refusal="Full.")


def fits(budget, study, key, amount):
    with Charge(budget, Holder(study, key)) as charge:
        try:
            charge.grow_to(amount)
        except Unavailable:
            return False
    return True


def test_a_key_has_one_share_in_all_studies_and_keyless_readers_one_in_each(budget):
    budget.take(Holder("a", "k"), 40)
    assert not fits(budget, "b", "k", 1)
    budget.give_back(Holder("a", "k"), 40)
    budget.take(Holder("a", None), 40)
    assert (fits(budget, "a", None, 1), fits(budget, "b", None, 40)) == (False, True)


def test_a_full_study_and_a_full_process_still_take_a_little(budget):
    budget.take(Holder("a", "k"), 40)
    budget.take(Holder("a", "l"), 20)
    assert (fits(budget, "a", "m", 3), fits(budget, "b", "m", 40)) == (False, True)
    budget.take(Holder("b", "m"), 40)
    assert not fits(budget, "c", "n", 3)
    assert (fits(budget, "a", "n", 2), fits(budget, "c", "n", 2)) == (True, True)


def test_the_room_for_those_who_ask_for_little_is_bounded_too(budget):
    for key in range(37):
        budget.take(Holder("a", str(key)), 2)
    assert not fits(budget, "a", "last", 2)
