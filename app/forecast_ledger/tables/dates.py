"""Reads a column of dates and times, however they are spelled, as instants."""

import calendar
import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import get_args

import polars as pl

from forecast_ledger.records import limits
from forecast_ledger.records.asked.file_options import DateOrder
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables import cells
from forecast_ledger.tables.table import FileTable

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
_DIGITS_ONLY = re.compile(r"(\d{4})(\d\d)(\d\d)|(\d{4})[-/](\d\d)", re.ASCII)
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_BETWEEN_WORDS = re.compile(r"[-/., ]+")
_MONTHS = {
    name: number
    for number, month in enumerate(map(str.lower, calendar.month_name))
    for name in (month, month[:3], month[:4])
    if number
}
_EPOCHS = {"s": (10**6, 0), "ms": (10**3, 0), "excel": (86_400 * 10**6, 25_569)}
_LONGEST = 60


def instants(table: FileTable, column: str, *, timezone: str | None = None) -> pl.Series:
    """Microseconds since the Unix epoch. A date alone is the start of that day."""
    zone, written = timezone or table.reading.timezone, cells.stated(table, column)
    distinct = written.drop_nulls().unique(maintain_order=True)

    def refuse(at_fault: pl.Series, code: Code, advice: str) -> None:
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
    advice = ", which is not a date. Write one such as 2027-07-01 or 2027-07-01T06:00:00Z."
    refuse(years.is_null(), Code.INVALID_TIME, advice)
    first, last = limits.FIRST_YEAR, limits.LAST_YEAR
    advice = (
        f", whose year is out of range. Write one from {first} to {last}, or leave the row out."
    )
    refuse(~years.is_between(first, last), Code.INVALID_TIME, advice)
    if zone is None:
        option = table.reading.option("timezone", "UTC")
        refuse(~has_offset, Code.INVALID_TIME, f", with no offset. Name the zone, as in {option}.")
    try:
        local = naive.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
    except pl.exceptions.ComputeError:  # The system's zones include files that are no place.
        message = f"{zone} is not a place's time zone. Name one such as Europe/Paris."
        raise Invalid.about("timezone", Code.UNKNOWN_CHOICE, message) from None
    micros = aware.dt.epoch("us").fill_null(local.dt.epoch("us"))
    advice = f", which the clocks of {zone} skip or repeat. Write its offset, such as +01:00."
    refuse(micros.is_null(), Code.AMBIGUOUS_TIME, advice)
    return cells.mapped(written, distinct, micros)


def are_times(written: pl.Series) -> bool:
    """Whether most of some cells are dates, in any order of day and month."""
    days = [_words(_split(text)[0]) for text in written]
    return 2 * sum(any(_day(of, order) for order in get_args(DateOrder)) for of in days) > len(days)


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


def _respell_all(table: FileTable, column: str, written: pl.Series) -> pl.Series:
    """ISO 8601, under the one order of day and month that fits the whole column."""
    reading = table.reading
    if reading.epoch:
        return _from_epoch(written, reading.epoch)
    orders = [reading.date_order] if reading.date_order else get_args(DateOrder)
    days, clocks = (
        pl.Series(part, dtype=pl.String) for part in zip(*map(_split, written), strict=True)
    )
    distinct = days.unique()
    words = list(map(_words, distinct))
    readings = [
        cells.mapped(days, distinct, pl.Series([_day(of, order) for of in words], dtype=pl.String))
        + clocks
        for order in orders
    ]
    best = min(readings, key=pl.Series.null_count)

    def refuse(at_fault: pl.Series, advice: str) -> None:
        rows = table[column].is_in(written.filter(at_fault).implode())
        table.refuse(rows, column, Code.AMBIGUOUS_TIME, advice, most=1)  # One option settles all.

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
    if len(possible) > 1 and len(every := table.every_cell(column)) > len(table):
        others = [_words(day) for day in {_split(text)[0] for text in every.drop_nulls().unique()}]
        fitting = {order: sum(bool(_day(of, order)) for of in others) for order in possible}
        possible = {o: one for o, one in possible.items() if fitting[o] == max(fitting.values())}
        best = next(iter(possible.values()))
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
    text = text[: _LONGEST + 1]
    if not text.isascii():
        # A character may stand for a whole phrase, so what is far too long is cut again.
        text = "".join(map(_narrow, text))[: 2 * _LONGEST]
    text = " ".join(text.lower().split())
    if len(text) > _LONGEST or not (found := _SPELLED.fullmatch(text)):
        return "", None
    day, written_hour, minute, second, fraction, half, utc, hours, minutes = found.groups("")
    hour = int(written_hour or 0)
    if half:
        if not 1 <= hour <= 12:
            return "", None
        hour = hour % 12 + 12 * (half == "p")
    clock = f"T{hour:02}:{minute or '00'}:{second or '00'}.{fraction or '0'}"
    if hours:
        clock += f"{hours[0]}{hours[1:]:0>2}:{minutes or '00'}"
    elif utc:
        clock += "Z"
    return day, clock


@lru_cache(1024)
def _narrow(character: str) -> str:
    return unicodedata.normalize("NFKC", character).replace("\u2212", "-")


def _words(day: str) -> list[str]:
    if found := _DIGITS_ONLY.fullmatch(day):
        return [*filter(None, found.groups()), "1"][:3]
    words = _BETWEEN_WORDS.split(_ORDINAL.sub("", day).rstrip("."))
    if len(words) == 2 and words[0] in _MONTHS and len(words[1]) == 4:
        words.insert(1, "1")
    return words


def _day(words: list[str], order: str) -> str | None:
    if len(words) != 3:
        return None
    if len(words[0]) == 4 and words[0].isdecimal():
        order = "ymd"
    elif words[0] in _MONTHS:
        order = "mdy"
    elif words[1] in _MONTHS:
        order = "dmy"
    y, m, d = words[order.index("y")], words[order.index("m")], words[order.index("d")]
    if len(y) not in (2, 4):
        return None
    try:
        century = 0 if len(y) == 4 else 1900 if int(y) >= 69 else 2000
        return date(century + int(y), _MONTHS.get(m) or int(m), int(d)).isoformat()
    except (ValueError, OverflowError):
        return None
