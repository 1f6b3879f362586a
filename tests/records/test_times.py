from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_ledger.analysis.listings.cells import instants
from forecast_ledger.records import times

offsets = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
naive = [datetime(year, 1, 1, tzinfo=UTC).replace(tzinfo=None) for year in (1001, 8999)]


@given(st.datetimes(*naive, timezones=offsets))
def test_an_instant_survives_every_form_it_takes(instant):
    parsed = times.parse_instant(instant.isoformat())
    assert (parsed, parsed.utcoffset()) == (instant, timedelta(0))
    micros = times.to_micros(parsed)
    assert times.parse_instant(times.format_instant(micros)) == instant
    assert instants(np.array([micros])) == [times.format_instant(micros)]


@given(st.timedeltas(timedelta(0), timedelta(days=36_500)))
def test_a_duration_survives_its_text(duration):
    assert times.parse_duration(times.format_duration(duration)) == duration


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("P2W", "P14D"),
        ("PT36H", "P1DT12H"),
        ("P0D", "PT0S"),
        ("P400D", "P400D"),
        ("PT1.50S", "PT1.5S"),
    ],
)
def test_durations_have_one_spelling(sent, kept):
    assert times.format_duration(times.parse_duration(sent)) == kept


@pytest.mark.parametrize(
    "sent", ["P1M", "P1Y", "P", "PT", "P1DT", "-P1D", "1d", "P1D\n", 60, "P99999W"]
)
def test_other_durations_are_refused(sent):
    with pytest.raises(ValueError, match="ISO 8601"):
        times.parse_duration(sent)
