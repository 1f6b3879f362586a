"""A batch gets the same answer by column as it does a row at a time."""

import pytest

from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.validation import validate_rows
from tests.support.studies import forecast

VALUES = [
    *(None, True, 0, 1, 0.25, 1.5, float("nan"), "", "@a", "0.5", "a\n", "x" * 501, []),
    *("2027-07-01T08:00:00+02:00", "2027-07-01", {"a": 1, "b": 0}, {"a": 0.5, "b": 0.6}),
    *({"yes": 2, "no": 1.9}, {"a": True, "b": False}),
]
ABSENT = object()


def answer(rows):
    try:
        return repr(validate_rows(Forecast, rows))
    except Invalid as refusal:
        return refusal.faults


@pytest.mark.parametrize("field", [*Forecast.model_fields, "unknown", 7])
@pytest.mark.parametrize("changed", [[3], range(8)], ids=["one row", "every row"])
def test_any_value_in_any_field(field, changed):
    for value in [*VALUES, ABSENT]:
        rows = [forecast(f"e{n}", "m", 0.5) for n in range(8)]
        for row in changed:
            rows[row][field] = value
            if value is ABSENT:
                del rows[row][field]
        assert answer(rows) == answer(iter(rows)), value


def test_a_row_that_is_no_object_is_named():
    rows = [forecast(f"e{n}", "m", 0.5) for n in range(8)]
    assert [(fault.row, fault.code) for fault in answer([*rows, ["event"]])] == [(8, "wrong_type")]
