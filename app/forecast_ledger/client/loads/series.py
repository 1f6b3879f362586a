"""A recurring series of events, made from a template of its first."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import count
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict

from forecast_ledger.records import limits
from forecast_ledger.records.asked.file_options import Zone
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.times import Duration, parse_instant
from forecast_ledger.records.validation import validate

_TIMES = ("opens_at", "closes_at", "resolves_at")
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(_TIMES)})(?::([^{{}}]+))?\}}")
_DAY = timedelta(days=1)


class _Series(BaseModel):
    """A series' template. Its other fields are the first event's, which the server checks."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    every: Duration
    ahead: Duration = timedelta(days=14)
    timezone: Zone | None = None


def upcoming(template: Mapping[str, Any], now: datetime) -> list[dict[str, Any]]:
    """The events of a series that close after `now`, and within the template's `ahead` of it."""
    series = validate(_Series, dict(template))
    if not series.every or series.ahead // series.every >= limits.ROWS:
        message = f"Give a longer one: at most {limits.ROWS:,} events are defined at once."
        raise Invalid.about("every", Code.OUT_OF_RANGE, message)
    fields, zone = dict(series.model_extra or {}), series.timezone and ZoneInfo(series.timezone)
    stated = [name for name in (*_TIMES, "until") if name in fields or name == "closes_at"]
    firsts = {name: _local(name, fields.pop(name, None), zone or None) for name in stated}
    last = min(now + series.ahead, firsts.pop("until", now + series.ahead))
    events = [
        {name: _filled(value, times) for name, value in fields.items()}
        | {name: time.astimezone(UTC) for name, time in times.items()}
        for times in _repeats(firsts, series.every, now, last)
    ]
    ids = [str(event.get("id")) for event in events]
    if len(set(ids)) < len(ids) or not _PLACEHOLDER.search(str(fields.get("id"))):
        message = 'Give each event its own, with its time in it: "rain-{closes_at:%Y-%m-%d}".'
        raise Invalid.about("id", Code.DUPLICATE_ROW, message)
    return events


def _local(name: str, value: object, zone: tzinfo | None) -> datetime:
    try:
        time = datetime.fromisoformat(value) if isinstance(value, str) else value
        if isinstance(time, datetime) and zone and not time.tzinfo:
            time = time.replace(tzinfo=zone)
        parse_instant(time)
    except ValueError:
        message = (
            "Give a date and a time of day, such as 2027-07-01T06:00:00, with an offset or with "
            'a line such as timezone = "Africa/Niamey".'
        )
        raise Invalid.about(name, Code.INVALID_TIME, message) from None
    assert isinstance(time, datetime)
    return time.astimezone(zone) if zone else time


def _repeats(
    firsts: dict[str, datetime], every: timedelta, after: datetime, last: datetime
) -> Iterator[dict[str, datetime]]:
    def shifted(time: datetime, steps: int) -> datetime:
        """Whole days keep the time on the zone's clocks, when those change for summer."""
        if every % _DAY:
            return (time.astimezone(UTC) + steps * every).astimezone(time.tzinfo)
        return time + steps * every

    for steps in count(max((after - firsts["closes_at"]) // every - 1, 0)):
        if (closes_at := shifted(firsts["closes_at"], steps)) > last:
            return
        if closes_at > after:
            yield {name: shifted(time, steps) for name, time in firsts.items()}


def _filled(value: object, times: dict[str, datetime]) -> object:
    def spelled(match: re.Match[str]) -> str:
        if match[1] not in times:
            raise Invalid.about(match[1], Code.MISSING, f"Give it, since {match[0]} uses it.")
        return format(times[match[1]], match[2] or "%Y-%m-%d")

    if isinstance(value, Mapping):
        return {name: _filled(part, times) for name, part in value.items()}
    return _PLACEHOLDER.sub(spelled, value) if isinstance(value, str) else value
