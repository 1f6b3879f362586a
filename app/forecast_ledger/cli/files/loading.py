"""Loads a history into a study: finds what is new, checks all of it, and only then sends it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from hashlib import sha256

import orjson
import polars as pl

from forecast_ledger.client import Client
from forecast_ledger.client.errors import LoadInterrupted
from forecast_ledger.client.loads.parts import Checked
from forecast_ledger.client.tables import Table
from forecast_ledger.importers import admission
from forecast_ledger.importers.as_sent import (
    Record,
    encoded_forecasts,
    event_records,
    resolution_records,
)
from forecast_ledger.importers.diff import Diff, diff
from forecast_ledger.importers.history import History, blaming
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Unavailable
from forecast_ledger.records.sent.events import EventRead
from forecast_ledger.records.sent.studies import StudyCreate

_LISTED_SINGLY = 20


@dataclass(frozen=True)
class Import:
    client: Client
    study: StudyCreate
    exists: bool
    history: History
    update: bool
    correct: str | None
    """The reason for outcomes that replace stored ones."""

    def run(self, *, dry_run: bool) -> tuple[dict[str, dict[str, int]], list[str]]:
        """How many rows of each kind were new and already there, and what was left out."""
        events, forecasts = self._stored()
        new = diff(
            self.history,
            self.study,
            events,
            forecasts,
            now=admission.now(),
            update=self.update,
            correct=bool(self.correct),
        )
        self._check(new)
        if not dry_run:
            last = max((max(stored["position"], default=0) for stored in forecasts), default=0)
            self._send(new, after=last)
        counts = int(new.events["new"].sum()), len(new.forecasts), len(new.resolved)
        summary = {
            kind: {"new": count, "already_there": new.already[kind]}
            for kind, count in zip(("events", "forecasts", "resolutions"), counts, strict=True)
        }
        return summary, new.notes

    def _stored(self) -> tuple[Columns, list[Columns]]:
        if not self.exists:
            return Table(EventRead).to_columns(), []
        models = self.history.forecasts["model"].unique().to_list()
        forecasts = [
            self.client.list_forecasts(self.study.id, model=model).to_columns()
            for model in (models if len(models) <= _LISTED_SINGLY else [None])
        ]
        return self.client.list_events(self.study.id).to_columns(), forecasts

    def _check(self, new: Diff) -> None:
        """Rows about new events go before the rules here, and the rest before the server."""
        ours = new.for_new_events(self.history)
        admission.check(ours, self.study, admission.now())
        if not self.exists:
            return
        client, study = self.client, self.study.id
        if len(rows := new.forecasts.filter(~pl.col("event").is_in(ours.events["id"].implode()))):
            with blaming(rows):
                forecasts = Checked.of(encoded_forecasts(rows))
                client.send_checked(study, "forecasts", forecasts, dry_run=True)
        if len(rows := new.resolved.filter(~pl.col("new"))):
            with blaming(rows):
                client.resolve_events(study, self._resolutions(rows), dry_run=True)
        if len(rows := ours.events.head(1)):  # Only a key that may do everything defines events.
            with blaming(rows):
                client.define_events(study, event_records(rows), dry_run=True)

    def _send(self, new: Diff, *, after: int) -> None:
        client, study = self.client, self.study.id
        if not self.exists:
            client.register_study(self.study)
        try:
            with ThreadPoolExecutor(1) as meanwhile:  # It hides up to 0.5 s for a million rows.
                encoding = meanwhile.submit(_with_key, new.forecasts, after=after)
                if len(rows := new.events.filter("new")):
                    with blaming(rows):
                        client.send_checked(study, "events", _checked(event_records(rows)))
            if len(rows := new.forecasts):
                forecasts, key = encoding.result()
                with blaming(rows):
                    client.send_checked(study, "forecasts", forecasts, idempotency_key=key)
            if len(rows := new.resolved):
                with blaming(rows):
                    client.send_checked(study, "resolutions", _checked(self._resolutions(rows)))
        except LoadInterrupted as stopped:
            raise Unavailable(f"{stopped.detail} Run the same command again to finish.") from None

    def _resolutions(self, rows: pl.DataFrame) -> list[Record]:
        records = resolution_records(rows, self.history.kind)
        for row in rows["correction"].arg_true():
            records[row] |= {"correction": True, "reason": self.correct}
        return records


def _with_key(rows: pl.DataFrame, *, after: int) -> tuple[Checked, str]:
    """The forecasts as they are sent, and their idempotency key.

    The same rows on the same state get the same key, so that two runs at once, or a request that
    outlives its run, add them once.
    """
    forecasts, digest = Checked.of(encoded_forecasts(rows)), sha256()
    for part in forecasts.parts:
        digest.update(part.body)
    return forecasts, f"import-{after}-{digest.hexdigest()}"


def _checked(records: list[Record]) -> Checked:
    return Checked.of(map(orjson.dumps, records))
