"""Defining a recurring series of events from a template."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from forecast_ledger.client.loads.series import upcoming
from forecast_ledger.records.refusals import Invalid
from tests.support.clients import faults_of
from tests.support.studies import DAY, HOUR, Study

RAIN = {
    "id": "rain-{closes_at}",
    "question": "Over 5% {of the city} wet on {closes_at:%d/%m}?",
    "closes_at": "2020-01-01T06:00:00",
    "resolves_at": "2020-01-02T06:00:00",
    "tags": {"month": "{closes_at:%m}"},
    "timezone": "Europe/Paris",
    "every": "P1D",
    "ahead": "P3D",
}
BEFORE_SUMMER_TIME = datetime(2027, 3, 26, 12, tzinfo=UTC)


def test_days_follow_the_zones_clocks_and_hours_do_not():
    daily = upcoming(RAIN, BEFORE_SUMMER_TIME)
    assert [(row["id"], row["closes_at"].hour, row["resolves_at"].hour) for row in daily] == [
        ("rain-2027-03-27", 5, 4),
        ("rain-2027-03-28", 4, 4),
        ("rain-2027-03-29", 4, 4),
    ]
    assert daily[0]["question"] == "Over 5% {of the city} wet on 27/03?"
    assert daily[0]["tags"] == {"month": "03"}
    hourly = upcoming(RAIN | {"every": "PT1H", "id": "{closes_at:%FT%H%z}"}, BEFORE_SUMMER_TIME)
    assert [row["closes_at"] for row in hourly] == [
        BEFORE_SUMMER_TIME + n * HOUR for n in range(1, 73)
    ]


def test_a_series_starts_at_its_first_event_and_ends_at_until():
    times = {"closes_at": "2027-03-28T06:00", "resolves_at": "2027-03-29T06:00"}
    rows = upcoming(RAIN | times | {"until": "2027-03-28T06:00"}, BEFORE_SUMMER_TIME)
    assert [row["id"] for row in rows] == ["rain-2027-03-28"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"id": "rain"}, "id"),
        ({"every": "PT6H"}, "id"),
        ({"every": "PT0S"}, "every"),
        ({"every": "PT1S"}, "every"),
        ({"timezone": None}, "closes_at"),
        ({"resolves_at": "soon"}, "resolves_at"),
        ({"question": "Since {opens_at}?"}, "opens_at"),
    ],
)
def test_a_bad_template_names_its_field(change, field):
    with pytest.raises(Invalid) as caught:
        upcoming(RAIN | change, BEFORE_SUMMER_TIME)
    assert faults_of(caught)[0][1] == field


def test_the_command_adds_only_what_is_new(run, server):
    study = Study(server)
    first = (study.start + HOUR).replace(microsecond=0)
    lines = [
        'id = "rain-{closes_at}"',
        'question = "Rain on {closes_at:%A}?"',
        f"closes_at = {first.isoformat()}",
        f"resolves_at = {(first + DAY).isoformat()}",
        'every = "P1D"',
    ]
    Path("rain.toml").write_text("\n".join(lines))
    assert "Stored 14" in run(f"events schedule {study.id} rain.toml").output
    assert "Stored 2" in run(f"events schedule {study.id} rain.toml --ahead P16D").output
    assert study.items("events")[15]["id"] == f"rain-{first + 15 * DAY:%Y-%m-%d}"
    Path("rain.toml").write_text("\n".join([*lines, "wieght = 2"]))
    assert "wieght" in run(f"events schedule {study.id} rain.toml", status=1).output
