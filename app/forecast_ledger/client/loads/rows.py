"""A caller's dicts, records and data frames as rows that the ledger takes."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import tzinfo
from functools import cache, lru_cache, partial
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from forecast_ledger.client.loads.values import Unfit, instant, native, plain, text
from forecast_ledger.records.asked.file_options import CellOptions
from forecast_ledger.records.batches import TIME_FIELDS
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Faults, Invalid
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.study_kinds import OutcomeForm
from forecast_ledger.records.validation import validate

Row = dict[str, Any]
Convert = Callable[[Any], Any]

_TEXTS = ("id", "event", "model", "model_version", "data_version")
_TIMES = tuple(TIME_FIELDS)
_OBJECTS = {
    **dict.fromkeys(("probabilities", "covariates", "resolution_rule", *PRICE_FIELDS), plain),
    **dict.fromkeys(("quantiles", "samples"), plain),
    "tags": text,
}


class Frame(Protocol):
    """A data frame of pandas or polars, neither of which is imported to tell."""

    @property
    def columns(self) -> Any: ...


Record = Mapping[str, Any] | BaseModel
Rows = Record | Iterable[Record] | Frame


def prepare(
    rows: Rows,
    *,
    shared: Row,
    timezone: str | tzinfo | None,
    outcome_form: Callable[[], OutcomeForm],
) -> Iterator[Row]:
    """Each row with JSON's types and with `shared` in its gaps. Any refusal comes at the end.

    A missing value leaves its field out. `tags.site` is the key `site` of the field `tags`.
    """
    converters = _converters(_zone(timezone), cache(outcome_form))
    faults = Faults(Invalid)
    shared = _convert(shared.items(), converters, faults, None)
    faults.refuse_if_any()
    for number, fields in enumerate(_fields_of_each(rows)):
        if fields is None:
            faults.add(number, None, Code.WRONG_TYPE, "Send a dict of fields for each row.")
        else:
            yield shared | _convert(fields, converters, faults, number)
    faults.refuse_if_any()


def _convert(
    fields: Iterable[tuple[Any, Any]],
    converters: Mapping[str, Convert],
    faults: Faults,
    number: int | None,
) -> Row:
    row: Row = {}
    for name, value in fields:
        kind = type(value)
        if (kind is str and name in _TEXTS) or (
            kind is float and name == "probability" and math.isfinite(value)
        ):
            row[name] = value  # Most values are these, and they need no work.
        elif kind is str or (value := native(value)) is not None:
            field, _, key = str(name).partition(".")
            try:
                if field in _OBJECTS and (key or isinstance(value, Mapping)):
                    _merge(row, field, {key: value} if key else value)
                else:
                    row[str(name)] = converters.get(name, plain)(value)
            except Unfit as unfit:
                advice = " Or say which with `timezone`." if unfit.code == Code.NO_TIME_ZONE else ""
                faults.add(number, str(name), unfit.code, f"{unfit}{advice}")
    if isinstance(row.get("samples"), dict):  # They came as a column for each draw.
        row["samples"] = list(row["samples"].values())
    return row


def _merge(row: Row, field: str, values: Mapping[Any, Any]) -> None:
    merged, convert = row.get(field, {}), _OBJECTS[field]
    if not isinstance(merged, dict):
        raise Unfit(Code.WRONG_TYPE, f"Send `{field}` as a dict or as columns, not both.")
    for key, value in values.items():
        if type(value) is not float or convert is text or not math.isfinite(value):
            if (value := native(value)) is None:
                continue
            value = convert(value)
        if type(key) is not str:
            key = str(native(key)) if field == "quantiles" else text(key)
        if key in merged:
            raise Unfit(Code.REPEATED_ITEM, f"'{key}' is given twice. Give it once.")
        merged[key] = value
    if merged:
        row[field] = merged


def _converters(zone: tzinfo | None, outcome_form: Callable[[], OutcomeForm]) -> dict[str, Convert]:
    in_zone = partial(instant, zone=zone)
    remembered = lru_cache(maxsize=4096)(in_zone)

    def time(value: object) -> object:
        return remembered(value) if type(value) is str else in_zone(value)

    def outcome(value: object) -> object:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return plain(value)
        if outcome_form() == "label":
            return text(value)
        return bool(value) if outcome_form() == "yes_or_no" and value in (0, 1) else plain(value)

    def labels(value: object) -> object:
        return list(map(text, value)) if isinstance(value, list | tuple) else plain(value)

    named: dict[str, Convert] = {"outcome": outcome, "outcomes": labels}
    return named | dict.fromkeys(_TEXTS, text) | dict.fromkeys(_TIMES, time)


def _zone(timezone: str | tzinfo | None) -> tzinfo | None:
    if timezone is None or isinstance(timezone, tzinfo):
        return timezone
    return ZoneInfo(str(validate(CellOptions, {"timezone": timezone}).timezone))


def _fields_of_each(rows: Any) -> Iterator[Iterable[tuple[Any, Any]] | None]:
    if hasattr(rows, "iter_rows"):
        names, values = rows.columns, rows.iter_rows()
    elif hasattr(rows, "itertuples"):
        names, values = _pandas_columns(rows)
    elif isinstance(rows, Mapping | BaseModel):
        return iter([_fields_of(rows)])
    elif isinstance(rows, Iterable) and not isinstance(rows, str | bytes):
        return map(_fields_of, rows)
    else:
        message = f"Send a dict, a list of dicts or a data frame, not a {type(rows).__name__}."
        raise Invalid.about("rows", Code.WRONG_TYPE, message)
    return (zip(names, row, strict=True) for row in values)


def _fields_of(row: object) -> Iterable[tuple[Any, Any]] | None:
    if isinstance(row, dict | Mapping):
        return row.items()
    return row if isinstance(row, BaseModel) else None


def _pandas_columns(frame: Any) -> tuple[list[Any], Iterator[tuple[Any, ...]]]:
    """An index that has the name of a field is a column like any other."""
    indexes = [name for name in frame.index.names if name in _TEXTS + _TIMES and name not in frame]
    if indexes:
        frame = frame.reset_index(indexes)
    for name, times in Counter(frame.columns).items():
        if times > 1:
            raise Invalid.about(
                str(name), Code.REPEATED_ITEM, "Two columns have this name. Keep one."
            )
    return list(frame.columns), zip(*(frame[name].tolist() for name in frame.columns), strict=True)
