"""Cuts a load into requests that fit the server's limits."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from forecast_ledger.client.loads.rows import Row
from forecast_ledger.records import limits
from forecast_ledger.records.batches import BATCHES, RowKind
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Faults, Invalid
from forecast_ledger.records.sent.forecasts import VALUE_FIELDS

Identities = dict[tuple[Any, ...], int]
"""The first row that has each value of the fields that tell rows apart."""

# A value takes four bytes or more, so this also keeps a part under the limit on values.
_PART_BYTES = 4 * limits.BODY_VALUES


@dataclass(frozen=True)
class Part:
    """One request: the caller's rows from `start` up to `stop`."""

    start: int
    stop: int
    body: bytes
    media_type: str = "application/json"
    query: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Checked:
    """Rows, as JSON, that have met the ledger's rules, and so need no trial run."""

    parts: list[Part]

    @classmethod
    def of(cls, encoded: Iterable[bytes]) -> "Checked":
        return cls(_packed(encoded, most_rows=limits.ROWS))


def split(
    rows: Iterable[Row],
    kind: RowKind,
    *,
    most_rows: int,
    closing_times: Callable[[], Mapping[str, str]] = dict,
) -> list[Part]:
    first_rows: Identities = {}
    parts = _packed(_checked(rows, kind, first_rows), most_rows=most_rows)
    if len(parts) > 1 and kind == "forecasts":
        _refuse_duplicates_by_default(first_rows, closing_times)
    return parts


def _packed(rows: Iterable[bytes], *, most_rows: int) -> list[Part]:
    """At least one part. Each is as full as it can be, since only a part is all or nothing."""
    parts, start, count, body = [], 0, 0, bytearray()
    for encoded in rows:
        if body and (count - start >= most_rows or len(body) + len(encoded) > _PART_BYTES):
            parts.append(Part(start, count, b"[" + body[:-1] + b"]"))
            start, body = count, bytearray()
        body += encoded
        body += b","
        count += 1
    return [*parts, Part(start, count, b"[" + body[:-1] + b"]")]


def subdivide(part: Part, *, most_rows: int) -> list[Part]:
    rows = orjson.loads(part.body)
    pieces = {part.start + n: rows[n : n + most_rows] for n in range(0, len(rows), most_rows)}
    return [
        replace(part, start=start, stop=start + len(of), body=orjson.dumps(of))
        for start, of in pieces.items()
    ]


def _checked(rows: Iterable[Row], kind: RowKind, first_rows: Identities) -> Iterator[bytes]:
    """The server sees one part at a time, so duplicates have to be found here."""
    faults, names = Faults(Invalid), BATCHES[kind].identity
    for number, row in enumerate(rows):
        identity = tuple(map(row.get, names))
        comparable = identity[0] is not None and not isinstance(identity[-1], list | dict)
        if comparable and (first := first_rows.setdefault(identity, number)) != number:
            faults.add_duplicate(number, of=first, field=names[0], what=_describe(kind, row))
        if kind == "forecasts" and row.keys().isdisjoint(VALUE_FIELDS):
            message = (
                "This is missing or NaN. Leave out the rows that have no forecast. A quantity goes "
                "in `value`, in `samples`, or in columns such as `quantiles.0.1`."
            )
            faults.add(number, "probability", Code.MISSING, message)
        try:
            yield orjson.dumps(row)
        except orjson.JSONEncodeError as error:
            faults.add(number, None, Code.WRONG_TYPE, f"This cannot be sent as JSON: {error}.")
    faults.refuse_if_any()


def _refuse_duplicates_by_default(
    first_rows: Identities, closing_times: Callable[[], Mapping[str, str]]
) -> None:
    """Finds two forecasts that differ only in that one spells out the key's model or its time."""
    models, times = ({identity[place] for identity in first_rows} for place in (1, 2))
    only_model = next(filter(None, models), None) if None in models and len(models) == 2 else None
    closes_at = closing_times() if None in times and len(times) > 1 else {}
    if not (only_model or closes_at):
        return
    faults, seen = Faults(Invalid), Identities()
    for (event, model, time), number in first_rows.items():
        identity = event, model or only_model, time or closes_at.get(event)
        if (first := seen.setdefault(identity, number)) != number:
            what = _describe("forecasts", {"event": event})
            faults.add_duplicate(number, of=first, field="event", what=what)
    faults.refuse_if_any()


def _describe(kind: RowKind, row: Row) -> str:
    batch = BATCHES[kind]
    by = f"by '{row['model']}' " if kind == "forecasts" and "model" in row else ""
    return by + batch.about.format(row[batch.identity[0]])
