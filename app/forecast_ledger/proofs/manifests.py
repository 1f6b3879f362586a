"""The manifest of a request's forecasts: one salted digest for each model and closing time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from operator import itemgetter
from typing import Any

from forecast_ledger.proofs import canonical
from forecast_ledger.proofs.entries import group_listing, group_salt
from forecast_ledger.proofs.openings import Group
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.times import to_micros

_Key = tuple[str, int]
"""A model and a closing time."""

_in_order = itemgetter(*sorted(Forecast.model_fields))


def manifest_digest(forecasts: Columns, closes_at: Sequence[int], seed: bytes) -> bytes:
    listings = []
    for index, ((model, time), pairs) in enumerate(_grouped(forecasts, closes_at).items()):
        digest = sha256(group_salt(seed, index) + canonical.encode(pairs)).hexdigest()
        listings.append(group_listing(model, time, len(pairs), digest))
    return sha256(canonical.encode(listings)).digest()


class GroupOpener:
    """Rebuilds a manifest's groups from its forecasts, which come a few at a time, in order."""

    def __init__(self, seed: bytes, *, sealed_from: int) -> None:
        self._seed, self._sealed_from, self._count = seed, sealed_from, 0
        self._groups: dict[_Key, tuple[bytes, Any, list[bytes]]] = {}
        """The salt of each, its hash so far and its rows."""

    def add(self, forecasts: Columns, closes_at: Sequence[int]) -> None:
        for key, pairs in _grouped(forecasts, closes_at, first_row=self._count).items():
            if key not in self._groups:
                salt = group_salt(self._seed, len(self._groups))
                self._groups[key] = salt, sha256(salt), []
            (_, hashed, rows), added = self._groups[key], list(map(canonical.encode, pairs))
            hashed.update((b"," if rows else b"[") + b",".join(added))
            rows += added
        self._count += len(closes_at)

    def finish(self) -> Iterator[Group]:
        """The groups, with the salts and rows of those that close before `sealed_from`."""
        for key in list(self._groups):
            (model, closes_at), (salt, hashed, rows) = key, self._groups.pop(key)
            hashed.update(b"]")
            listed = model, closes_at, len(rows), hashed.hexdigest()
            group = Group(*listed, canonical.encode(group_listing(*listed)))
            if closes_at < self._sealed_from:
                group.salt, group.rows = salt, rows
            yield group


def _grouped(
    forecasts: Columns, closes_at: Sequence[int], *, first_row: int = 0
) -> dict[_Key, list[tuple[int, canonical.Form]]]:
    """Each group's `[row, forecast]` pairs as the log holds them, in order of first appearance."""
    groups, row = defaultdict(list), first_row
    # Each field by name, since a loop over them would double the cost of a forecast.
    for (
        closing, ask, bid, data_cutoff, data_version, event, issued_at,
        model, model_version, odds, probabilities, probability,
    ) in zip(closes_at, *_in_order(forecasts), strict=True):  # fmt: skip
        form: canonical.Form = {}
        if ask is not None:
            form["ask"] = canonical.numbers(ask)
        if bid is not None:
            form["bid"] = canonical.numbers(bid)
        if data_cutoff is not None:
            form["data_cutoff"] = data_cutoff
        form["data_version"] = data_version
        form["event"] = event
        if issued_at is not None and to_micros(issued_at) != closing:
            form["issued_at"] = issued_at
        form["model"] = model
        form["model_version"] = model_version
        if odds is not None:
            form["odds"] = canonical.numbers(odds)
        if probabilities is not None:
            form["probabilities"] = canonical.numbers(probabilities)
        if probability is not None:
            form["probability"] = canonical.number(probability)
        groups[model, closing].append((row, form))
        row += 1
    return groups
