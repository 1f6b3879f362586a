"""Frames and numpy values on the way in, and tables and frames on the way out."""

import math
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from forecast_ledger.client import Invalid
from forecast_ledger.records.sent.forecasts import Forecast
from tests.support.clients import faults_of
from tests.support.studies import DAY, PAST, Study, event, forecast, history

VERSIONS = {"model": "m", "model_version": "1", "data_version": "1"}
NOON = datetime.fromisoformat("2020-01-01T12:00")
both_libraries = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


@pytest.fixture
def study(server):
    study = Study(server, mode="retrospective")
    study.send("events", event("01"), event("7"), event("2020-01-01"))
    return study


def closing(time, **fields):
    return {"id": "e", "question": "?", "closes_at": time, "resolves_at": PAST + 999 * DAY} | fields


@both_libraries
def test_a_frame_with_gaps_and_dotted_columns_is_the_same_as_dicts(client, server, library):
    study = Study(server, mode="retrospective", kind="categorical", outcomes=["1", "2"])
    frame = {
        "id": ["01", "02"],
        "question": ["A?", "B?"],
        "closes_at": [PAST, PAST],
        "resolves_at": [PAST + DAY] * 2,
        "weight": [2.0, math.nan],
        "tags.site": ["airport", None],
        "covariates.humidity": [math.nan, 0.5],
    }
    client.define_events(study.id, library.DataFrame(frame))
    again = [
        event("01", question="A?", weight=2, tags={"site": "airport"}),
        event("02", question="B?", covariates={"humidity": 0.5}),
    ]
    assert study.send("events", *again)["skipped"] == 2

    stated = {"event": ["01", "02"], "probabilities.2": [0.25, 1.0], "probabilities.1": [0.75, 0.0]}
    stated["data_cutoff"] = [PAST - DAY, None]
    client.submit_forecasts(study.id, library.DataFrame(stated), **VERSIONS)
    first, second = client.list_forecasts(study.id)
    assert (first.probabilities, first.data_cutoff) == ({"1": 0.75, "2": 0.25}, PAST - DAY)
    assert second.data_cutoff is None

    outcomes = library.DataFrame({"event": ["01", "02"], "outcome": [1, 2]})
    client.resolve_events(study.id, outcomes, source="Gauge")
    assert [row.outcome for row in client.list_resolutions(study.id)] == ["1", "2"]


def test_numpy_values_records_and_an_index_are_taken(client, study):
    rows = [
        {
            "event": np.str_("01"),
            "probability": np.float32(0.25),
            "issued_at": np.datetime64("NaT"),
        },
        {"event": np.int64(7), "probability": Decimal("0.5"), "data_cutoff": pd.NA},
        Forecast(**forecast("01", "other", 0.75)),
        {"event": date(2020, 1, 1), "probability": np.array(1.0), "data_cutoff": pd.NaT},
    ]
    client.submit_forecasts(study.id, rows, **VERSIONS)
    indexed = pd.DataFrame({"probability": [0.1]}, pd.Index(["7"], name="event"))
    client.submit_forecasts(study.id, indexed, **VERSIONS)
    assert [(row.event, row.model, row.probability) for row in client.list_forecasts(study.id)] == [
        ("01", "m", 0.25),
        ("7", "m", 0.5),
        ("01", "other", 0.75),
        ("2020-01-01", "m", 1.0),
        ("7", "m", 0.1),
    ]


def test_ones_and_zeros_are_outcomes_in_a_binary_study(client, study):
    frame = pd.DataFrame({"event": ["01", "7", "2020-01-01"], "outcome": [1, 0, None]})
    with pytest.raises(Invalid) as caught:
        client.resolve_events(study.id, frame.assign(outcome=[1, 2, None]), source="Gauge")
    assert [row for row, _, _ in faults_of(caught)] == [1, 2]
    frame = frame.assign(status=[None, None, "void"], reason=[None, None, "It broke"])
    client.resolve_events(study.id, frame, source="Gauge")
    assert [row.outcome for row in client.list_resolutions(study.id)] == [True, False, None]


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"probability": math.nan}, ("probability", "missing")),
        ({"probability": np.float32("nan")}, ("probability", "missing")),
        ({"probability": math.inf}, ("probability", "invalid_number")),
        ({"probability": True}, ("probability", "invalid_number")),
        ({"probability": {0.5}}, ("probability", "wrong_type")),
        ({"probability": 10**30}, (None, "wrong_type")),
        ({"event": 7.0}, ("event", "wrong_type")),
        ({"event": "\ud800"}, (None, "wrong_type")),
        ({"model_version": 1.10}, ("model_version", "wrong_type")),
        ({"issued_at": date(2019, 1, 1)}, ("issued_at", "invalid_time")),
        ({"issued_at": np.datetime64("2019-01-01")}, ("issued_at", "invalid_time")),
        ({"issued_at": 1546300800}, ("issued_at", "invalid_time")),
        ({"confidence": 1}, ("confidence", "unknown_field")),
    ],
)
def test_what_would_take_a_guess_is_refused_by_row(client, study, fields, fault):
    with pytest.raises(Invalid) as caught:
        client.submit_forecasts(study.id, [forecast("01", "m", 1), forecast("7", "m", 1) | fields])
    assert faults_of(caught) == [(1, *fault)]
    assert study.counts()["forecasts"] == 0


@pytest.mark.parametrize(
    "time", [NOON, pd.Timestamp(NOON), np.datetime64(NOON, "ns"), "2020-01-01 12:00"], ids=repr
)
def test_a_time_with_no_zone_needs_one_to_be_named(client, study, time):
    with pytest.raises(Invalid, match=r"no time zone.*`timezone`"):
        client.define_events(study.id, closing(time))
    client.define_events(study.id, closing(time), timezone="Europe/Paris")
    assert client.list_events(study.id)[-1].closes_at == datetime(2020, 1, 1, 11, tzinfo=UTC)


@pytest.mark.parametrize("time", ["2020-03-29 02:30", "2020-10-25 02:30"])
def test_a_time_that_the_clocks_skip_or_repeat_is_refused(client, study, time):
    with pytest.raises(Invalid, match="skip or repeat"):
        client.define_events(study.id, closing(time), timezone="Europe/Paris")


def test_the_second_of_a_repeated_hour_stays_the_second(client, study):
    time = pd.Timestamp("2020-10-25T01:30:00.000000001Z").tz_convert("Europe/Paris")
    client.define_events(study.id, pd.DataFrame([closing(time)]))
    assert client.list_events(study.id)[-1].closes_at == datetime(2020, 10, 25, 1, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "rows",
    ["forecasts.csv", None, [[1, 2]], pd.DataFrame([[1, 2]], columns=["event", "event"])],
    ids=["text", "none", "lists", "repeated column"],
)
def test_what_is_not_rows_is_refused_without_a_request(client, proxy, rows):
    with pytest.raises(Invalid):
        client.submit_forecasts("rain", rows)
    assert proxy.seen == []


@pytest.mark.parametrize("convert", ["to_pandas", "to_polars"])
def test_results_become_frames_with_their_types(client, server, convert):
    study = history(server, [True, False], {"007": [0.0, 0.5], "b": [0.75, 0.25]})
    losses = getattr(client.list_losses(study.id, model="007"), convert)()
    assert list(losses["model"]) == ["007", "007"]
    assert list(losses["log"]) == [math.inf, pytest.approx(math.log(2))]
    assert list(losses["origin"]) == [PAST, PAST + DAY]
    board = getattr(client.leaderboard(study.id), convert)()
    assert list(board["model"]) == ["b", "007", "@benchmark"]
    assert list(board["brier"]) == [0.0625, 0.625, 0.25]
    events = getattr(client.list_events(study.id), convert)()
    assert list(events["resolution_rule.source"]) == ["Airport gauge"] * 2
    nothing = getattr(client.list_events(study.id, state="void"), convert)()
    assert (len(nothing), "closes_at" in nothing.columns) == (0, True)
    for other in (client.list_plans(study.id), client.list_origins(study.id)):
        assert len(getattr(other, convert)()) == len(other)
