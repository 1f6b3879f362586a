import importlib
import pkgutil
import re
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from forecast_ledger.analysis.listings.cells import instants
from forecast_ledger.records import results, times
from forecast_ledger.records.fields import Reply
from forecast_ledger.records.times import ReplyDuration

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


def replies(kind=Reply):
    for reply in kind.__subclasses__():
        yield reply
        yield from replies(reply)


def test_no_reply_holds_its_times_to_the_limits_of_inputs():
    for module in pkgutil.iter_modules(results.__path__):
        importlib.import_module(f"{results.__name__}.{module.name}")
    limited = [
        f"{reply.__name__}.{name}"
        for reply in replies()
        for name, field in reply.model_fields.items()
        if re.search("parse_instant|parse_duration", repr([field.annotation, field.metadata]))
    ]
    assert limited == []


def test_a_reply_reads_back_a_duration_longer_than_any_input():
    adapter, long = TypeAdapter(ReplyDuration), timedelta(days=2_900_000, microseconds=1)
    assert adapter.validate_json(adapter.dump_json(long)) == long
