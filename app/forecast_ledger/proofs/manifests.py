"""The manifest of a request's forecasts: one salted digest for each model and closing time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from forecast_ledger.proofs import canonical
from forecast_ledger.proofs.entries import commit_group, group_salt
from forecast_ledger.proofs.openings import Group, array
from forecast_ledger.records.forecasts import Forecast
from forecast_ledger.records.times import from_micros, to_micros

Groups = Iterator[tuple[tuple[str, int], list[tuple[int, canonical.Form]]]]
"""Each model and closing time with its `[row, forecast]` pairs, in order of first appearance."""


def forecast_form(forecast: Forecast, closes_at: int) -> canonical.Form:
    """A forecast as the log holds it. `issued_at` is left out where it is the default."""
    form: canonical.Form = {}
    if forecast.ask is not None:
        form["ask"] = canonical.form(forecast.ask)
    if forecast.bid is not None:
        form["bid"] = canonical.form(forecast.bid)
    if forecast.data_cutoff is not None:
        form["data_cutoff"] = forecast.data_cutoff
    form["data_version"] = forecast.data_version
    form["event"] = forecast.event
    if forecast.issued_at is not None and to_micros(forecast.issued_at) != closes_at:
        form["issued_at"] = forecast.issued_at
    form["model"] = forecast.model
    form["model_version"] = forecast.model_version
    if forecast.odds is not None:
        form["odds"] = canonical.form(forecast.odds)
    if forecast.probabilities is not None:
        form["probabilities"] = canonical.form(forecast.probabilities)
    if forecast.probability is not None:
        form["probability"] = canonical.number(forecast.probability)
    return form


def forecast_groups(forecasts: Sequence[Forecast], closes_at: Sequence[int]) -> Groups:
    """A group's forms are made when its turn comes, so that a request's are never all held."""
    groups = defaultdict(list)
    for row, key in enumerate(zip(map(attrgetter("model"), forecasts), closes_at, strict=True)):
        groups[key].append(row)
    for key, rows in groups.items():
        yield key, [(row, forecast_form(forecasts[row], key[1])) for row in rows]


def forecast_manifest(groups: Groups, seed: bytes) -> bytes:
    return canonical.encode(
        [
            commit_group(
                model=model,
                closes_at=from_micros(closes_at),
                count=len(rows),
                salt=group_salt(seed, index),
                rows=canonical.encode(rows),
            )
            for index, ((model, closes_at), rows) in enumerate(groups)
        ]
    )


def open_groups(groups: Groups, seed: bytes, *, sealed_from: int) -> list[Group]:
    """The manifest's groups, with the salts and rows of those that close before `sealed_from`."""
    opened = []
    for index, ((model, closes_at), pairs) in enumerate(groups):
        salt, rows = group_salt(seed, index), list(map(canonical.encode, pairs))
        listed = commit_group(
            model=model,
            closes_at=from_micros(closes_at),
            count=len(rows),
            salt=salt,
            rows=array(rows),
        )
        group = Group(model, closes_at, len(rows), listed["digest"], canonical.encode(listed))
        if closes_at < sealed_from:
            group.salt, group.rows = salt, rows
        opened.append(group)
    return opened
