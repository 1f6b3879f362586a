"""Reads a column of dates and times, however they are spelled, as instants."""

import calendar
import re
import unicodedata
from contextlib import suppress
from datetime import date
from typing import get_args

import polars as pl

from forecast_ledger.files import cells
from forecast_ledger.files.reading import DateOrder
from forecast_ledger.files.table import Table
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Invalid

_ISO = (
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}"
    r"([T ][0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]{1,9})?(Z|[-+][0-9]{2}:[0-5][0-9])?)?$"
)
_SPELLED = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<day>.+?)"
    r"(?:(?:t|,? |,? at )(?P<hour>\d\d?)(?=:| ?[ap]\.?m)(?::(?P<minute>\d\d))?"
    r"(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,9}))?)? ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?P<utc>z|utc|gmt)? ?(?:(?P<hours>[-+]\d\d?)(?::?(?P<minutes>[0-5]\d))?)?)?",
    re.ASCII,
)
_MONTHS = {
    name: number
    for number, month in enumerate(map(str.lower, calendar.month_name))
    for name in (month, month[:3], month[:4])
    if number
}
_EPOCHS = {"s": (10**6, 0), "ms": (10**3, 0), "excel": (86_400 * 10**6, 25_569)}
_LONGEST = 60


def instants(table: Table, column: str, *, timezone: str | None = None) -> pl.Series:
    """Microseconds since the Unix epoch. A date alone is the start of that day."""
    zone, written = timezone or table.reading.timezone, cells.stated(table, column)
    distinct = written.drop_nulls().unique(maintain_order=True)

    def refuse(at_fault: pl.Series, code: str, advice: str) -> None:
        if at_fault.any():
            table.refuse(written.is_in(distinct.filter(at_fault).implode()), column, code, advice)

    iso = distinct.clone()
    if len(odd := (~distinct.str.contains(_ISO)).arg_true()):
        iso = iso.scatter(odd, _respell_all(table, column, distinct.gather(odd)))
    iso = (iso + "T00:00:00").zip_with(
        iso.str.len_bytes() == 10, iso.str.replace(" ", "T", literal=True)
    )
    has_offset = iso.str.contains(r"(Z|[-+]\d\d:\d\d)$")
    aware = cells.blank(iso, ~has_offset).str.to_datetime(
        "%Y-%m-%dT%H:%M:%S%.f%#z", time_unit="us", time_zone="UTC", strict=False, cache=False
    )
    naive = cells.blank(iso, has_offset).str.to_datetime(
        "%Y-%m-%dT%H:%M:%S%.f", time_unit="us", strict=False, cache=False
    )
    years = aware.dt.year().fill_null(naive.dt.year())
    refuse(
        ~years.is_between(limits.FIRST_YEAR, limits.LAST_YEAR).fill_null(False),
        "invalid_time",
        ", which is not a date. Write one such as 2027-07-01 or 2027-07-01T06:00:00Z.",
    )
    if zone is None:
        option = table.reading.option("timezone", "UTC")
        refuse(~has_offset, "invalid_time", f", with no offset. Name the zone, as in {option}.")
    try:
        local = naive.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
    except pl.exceptions.ComputeError:  # The system's zones include files that are no place.
        message = f"{zone} is not a place's time zone. Name one such as Europe/Paris."
        raise Invalid.about("timezone", "unknown_choice", message) from None
    micros = aware.dt.epoch("us").fill_null(local.dt.epoch("us"))
    advice = f", which the clocks of {zone} skip or repeat. Write its offset, such as +01:00."
    refuse(micros.is_null(), "ambiguous_time", advice)
    return cells.mapped(written, distinct, micros)


def spell_instants(micros: pl.Series) -> pl.Series:
    """RFC 3339, in UTC."""
    return micros.cast(pl.Datetime("us")).dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")


def spell_days(micros: pl.Series, zone: str) -> pl.Series:
    """The date of each instant that starts a day in this zone, and RFC 3339 for the others."""
    distinct = micros.drop_nulls().unique()
    local = distinct.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(zone)
    days = local.dt.date().cast(pl.String)
    spelled = days.zip_with(local.dt.time().cast(pl.Int64) == 0, spell_instants(distinct))
    return cells.mapped(micros, distinct, spelled)


def _respell_all(table: Table, column: str, written: pl.Series) -> pl.Series:
    """ISO 8601, under the one order of day and month that fits the whole column."""
    reading = table.reading
    if reading.epoch:
        return _from_epoch(written, reading.epoch)
    orders = [reading.date_order] if reading.date_order else get_args(DateOrder)
    parts = [_split(text) for text in written]
    readings = [
        pl.Series([_join(days.get(day), clock) for day, clock in parts], dtype=pl.String)
        for order in orders
        for days in [{day: _day(day, order) for day in {day for day, _ in parts}}]
    ]
    best = min(readings, key=pl.Series.null_count)

    def refuse(at_fault: pl.Series, advice: str) -> None:
        rows = table[column].is_in(written.filter(at_fault).implode())
        table.refuse(rows, column, "ambiguous_time", advice)

    units = ", ".join(reading.option("epoch", unit) for unit in _EPOCHS)
    advice = f", a number. If it counts from an epoch, use one of {units}. Otherwise write a date."
    refuse(best.is_null() & written.str.contains(r"^-?\d+([.,]\d+)?$"), advice)
    zone = reading.option("timezone", "America/New_York")
    advice = f". A zone's initials can mean several places. Write an offset, or none and {zone}."
    refuse(best.is_null() & written.str.contains(r":\d\d( ?[AP]M)? [A-Z]{1,4}T$"), advice)
    if best.has_nulls():
        fits = pl.select(pl.coalesce([one.alias(str(n)) for n, one in enumerate(readings)]))
        advice = ", with day and month in another order than other rows have. Write all alike."
        refuse(best.is_null() & fits.to_series().is_not_null(), advice)
        return best
    possible = {o: one for o, one in zip(orders, readings, strict=True) if not one.has_nulls()}
    if not reading.date_order and written.str.contains(r"^\d\d?\.\d\d?\.\d{4}").all():
        return best  # Wherever dates are written with points, the day comes first.
    choices = " or ".join(reading.option("date_order", order) for order in possible)
    for other in possible.values():
        refuse(other != best, f", whose day and month could be in either order. Use {choices}.")
    return best


def _from_epoch(written: pl.Series, unit: str) -> pl.Series:
    size, start = _EPOCHS[unit]
    counts = written.str.replace(",", ".").cast(pl.Float64, strict=False)
    micros = ((counts - start) * size).round().cast(pl.Int64, strict=False)
    times = cells.blank(micros, micros.abs() > 2 * 10**17).cast(pl.Datetime("us"))
    if unit == "excel":  # A day number is a reading of a local clock, good to about a second.
        return times.dt.round("1s").dt.to_string("%Y-%m-%dT%H:%M:%S")
    return times.dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")


def _split(text: str) -> tuple[str, str | None]:
    """The date as written, and the rest in ISO 8601, or None if that makes no sense."""
    text = " ".join(unicodedata.normalize("NFKC", text[: _LONGEST + 1]).lower().split())
    found = _SPELLED.fullmatch(text.replace("\u2212", "-"))
    if found is None or len(text) > _LONGEST:
        return "", None
    part = found.groupdict("0")
    hour = int(part["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            return "", None
        hour = hour % 12 + 12 * (found["half"] == "p")
    clock = f"T{hour:02}:{part['minute']:0>2}:{part['second']:0>2}.{part['fraction']}"
    if found["hours"]:
        clock += f"{part['hours'][0]}{part['hours'][1:]:0>2}:{part['minutes']:0>2}"
    elif found["utc"]:
        clock += "Z"
    return found["day"], clock


def _join(day: date | None, clock: str | None) -> str | None:
    return f"{day}{clock}" if day and clock else None


def _day(text: str, order: str) -> date | None:
    if found := re.fullmatch(r"(\d{4})(\d\d)(\d\d)|(\d{4})[-/](\d\d)", text, re.ASCII):
        words = [*filter(None, found.groups()), "1"][:3]
    else:
        words = re.split(r"[-/., ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text).rstrip("."))
    if len(words) == 2 and words[0] in _MONTHS and len(words[1]) == 4:
        words.insert(1, "1")
    if len(words) != 3:
        return None
    if len(words[0]) == 4 and words[0].isdecimal():
        order = "ymd"
    elif words[0] in _MONTHS:
        order = "mdy"
    elif words[1] in _MONTHS:
        order = "dmy"
    part = dict(zip(order, words, strict=True))
    with suppress(ValueError, OverflowError):
        year, month = int(part["y"]), _MONTHS.get(part["m"]) or int(part["m"])
        if len(part["y"]) == 2:
            year += 1900 if year >= 69 else 2000
        if len(part["y"]) in (2, 4):
            return date(year, month, int(part["d"]))
    return None
