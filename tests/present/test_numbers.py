"""No number is written as one that it is not."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_ledger.present import numbers
from forecast_ledger.present.numbers import skill


@pytest.mark.parametrize(
    ("write", "value", "expected"),
    [
        (numbers.share, 0.9997, ">99.9%"),
        (numbers.share, 1.0, "100.0%"),
        (numbers.share, 3e-5, "0.003%"),
        (numbers.skill, -1e-16, "+0.0%"),
        (numbers.skill, float("-inf"), "-Infinity"),
        (numbers.number, 3e-5, "3e-05"),
        (numbers.number, -0.0, "0.0000"),
        (numbers.number, None, ""),
        (numbers.money, -0.004, "-0.004"),
        (numbers.money, 1234.5, "+1,234.50"),
        (numbers.p_value, 1e-9, "<0.001"),
        (numbers.span, timedelta(days=1, minutes=90), "1 day 1 hour 30 minutes"),
        (numbers.stated, [timedelta(0), timedelta(days=7)], "0 seconds, 7 days"),
        (numbers.stated, float("inf"), "Infinity"),
    ],
)
def test_how_a_value_is_written(write, value, expected):
    assert write(value) == expected


@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_nothing_is_rounded_to_all_or_to_nothing(value):
    assert numbers.share(value) not in ("0.0%", "100.0%")
    assert float(numbers.number(value)) > 0 > float(numbers.difference(-value))


def test_a_skill_that_is_off_any_scale_is_not_spelled_out():
    assert [skill(value) for value in (-9.5, -85.7)] == ["-950.0%", "<-1,000%"]
