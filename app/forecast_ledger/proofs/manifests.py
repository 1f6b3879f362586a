"""The manifest of a request's forecasts: the event, the model and a salted digest of each row.

Each row can so be opened by itself, whenever its event comes to close.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256, shake_256
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import jiter
import orjson

from forecast_ledger.proofs import canonical
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.sent.quantities import QUANTITY_FIELDS
from forecast_ledger.records.times import to_micros
from forecast_ledger.records.validation import accepted_columns, validate_rows

SPELLINGS = dict.fromkeys(
    ("probability", "probabilities", *PRICE_FIELDS, *QUANTITY_FIELDS), canonical.numbers
)
"""How each field of a forecast that holds numbers becomes canonical."""

_NAMES = ("event", "model", "model_version", "data_version")
"""A row starts with these. Then come its other fields as one member, and its salt."""
_OPENED_LENGTH = len(_NAMES) + 2
_OTHERS = Forecast.model_fields.keys() - _NAMES
_SALT_BYTES = 16
PARSED_BYTES = 128 * 1024
"""JSON may swell when it is parsed, so only so much is parsed before it is validated."""


def logged_fields(forecasts: Columns, closes_at: Sequence[int]) -> dict[str, Sequence[Any]]:
    """The columns that the log holds, which leave out whatever says no more than the default."""
    fields = canonical.filled(forecasts)
    if "issued_at" in fields:
        times = zip(fields["issued_at"], closes_at, strict=True)
        fields["issued_at"] = [at if at and to_micros(at) != end else None for at, end in times]
    if "withdrawn" in fields:
        fields["withdrawn"] = [withdrawn or None for withdrawn in fields["withdrawn"]]
    return fields


def salts_of(seed: bytes, count: int) -> list[str]:
    """No salt reveals the seed or another salt."""
    return shake_256(seed).digest(_SALT_BYTES * count).hex(" ", _SALT_BYTES).split()


def salted_rows(
    forecasts: Columns, closes_at: Sequence[int], salts: Sequence[str]
) -> Iterator[bytes]:
    others = logged_fields(forecasts, closes_at)
    names = list(map(others.pop, _NAMES))
    if others.keys() == {"probability"} and None not in others["probability"]:
        values: Iterable[canonical.Form] = map(canonical.number, others["probability"])
    else:
        forms = canonical.objects(others or {"probability": [None] * len(salts)}, SPELLINGS)
        values = (form.get("probability", form) if len(form) == 1 else form for form in forms)
    return canonical.encode_each(zip(*names, values, salts, strict=True))


def sealed_row(event: str, model: str, row: bytes) -> bytes:
    """What the manifest lists for a row, and what an export shows while it is sealed."""
    return canonical.encode((event, model, sha256(row).hexdigest()))


def manifest_digest(forecasts: Columns, rows: Iterable[bytes]) -> bytes:
    named = zip(forecasts["event"], forecasts["model"], rows, strict=True)
    listed = [(event, model, sha256(row).hexdigest()) for event, model, row in named]
    return sha256(orjson.dumps(listed)).digest()


class ReadRows(NamedTuple):
    opened: Columns
    sealed: list[tuple[str, str]]
    """The event and the model of each sealed row."""


def read_rows(lines: Sequence[bytes], manifest: bytes) -> ReadRows:
    """Raises `Unsound` unless the lines give this manifest, and then `Invalid` for bad rows."""
    step = max(PARSED_BYTES // max(1, *map(len, lines)), 1)
    hashed, parts, sealed, invalid = sha256(), [], [], None
    for first in range(0, len(lines), step):
        listed, opened, withheld = _parsed(lines[first : first + step])
        hashed.update((b"," if first else b"[") + listed[1:-1])
        sealed += withheld
        try:
            parts.append(_valid(opened, first))
        except Invalid as refusal:
            invalid = invalid or refusal
    hashed.update(b"]")
    if hashed.digest() != manifest:
        raise Unsound("rows_altered", "Its forecasts are not the ones that the entry committed to.")
    if invalid:
        raise invalid
    return ReadRows(joined(parts), sealed)


def joined(parts: Sequence[Columns]) -> Columns:
    if len(parts) == 1:
        return parts[0]
    return {name: list(chain.from_iterable(part[name] for part in parts)) for name in parts[0]}


def _parsed(lines: Sequence[bytes]) -> tuple[bytes, list[Any], list[tuple[str, str]]]:
    """Some lines as the manifest lists them, those that are opened, and the sealed ones."""
    try:
        opened = rows = _loaded(lines)
        if set(map(type, rows)) != {list}:
            raise ValueError("it is not an array")
        digests, sealed = [sha256(line).hexdigest() for line in lines], []
        if set(map(len, rows)) != {_OPENED_LENGTH}:
            opened = [row for row in rows if len(row) == _OPENED_LENGTH]
            for place, row in enumerate(rows):
                if len(row) != _OPENED_LENGTH:
                    if list(map(type, row)) != [str] * 3 or orjson.dumps(row) != lines[place]:
                        raise ValueError("it is neither an opened nor a sealed one")
                    sealed.append((row[0], row[1]))
                    digests[place] = row[2]
        if set(map(type, map(itemgetter(-1), opened))) - {str}:
            raise ValueError("its salt is not text")
        listed = zip(map(itemgetter(0), rows), map(itemgetter(1), rows), digests, strict=True)
        return orjson.dumps(list(listed)), opened, sealed
    except (ValueError, TypeError) as error:
        raise Unsound("rows_altered", f"A row is no forecast: {str(error)[:200]}.") from None


def _loaded(lines: Sequence[bytes]) -> list[Any]:
    """Only jiter refuses a repeated key. Where there is no object, orjson takes half the time."""
    if b"{" in b"".join(lines):
        return [jiter.from_json(line, catch_duplicate_keys=True) for line in lines]
    return list(map(orjson.loads, lines))


def _valid(rows: list[Any], first: int) -> Columns:
    if not rows:
        return validate_rows(Forecast, rows)
    *named, values = (list(map(itemgetter(place), rows)) for place in range(len(_NAMES) + 1))
    columns = dict(zip(_NAMES, named, strict=True))
    if dict not in set(map(type, values)):
        columns["probability"] = values
    else:
        forms: list[Mapping[str, Any]] = [
            value if type(value) is dict else {"probability": value} for value in values
        ]
        if unknown := (sent := set().union(*forms)) - _OTHERS:
            raise Invalid(f"A forecast's value has no field '{min(unknown)[:200]}'.")
        columns |= {name: [form.get(name) for form in forms] for name in sent}
    records = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return accepted_columns(Forecast, columns) or validate_rows(Forecast, records, first=first)
