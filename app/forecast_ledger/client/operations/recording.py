"""Sending rows: events, forecasts, resolutions, amendments, entrants and notices."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal, TypedDict, Unpack

from forecast_ledger.client.loads.loading import Loader
from forecast_ledger.client.loads.parts import Checked, Part, split
from forecast_ledger.client.loads.receipts import Load
from forecast_ledger.client.loads.rows import Row, Rows, prepare
from forecast_ledger.client.loads.series import upcoming
from forecast_ledger.client.operations.organising import Organising, request_key
from forecast_ledger.client.session import parameters, study_path
from forecast_ledger.records.batches import RowKind
from forecast_ledger.records.sent.events import EventRead
from forecast_ledger.records.times import format_instant


class LoadOptions(TypedDict, total=False):
    dry_run: bool
    """Check the rows and store nothing."""
    timezone: str | tzinfo | None
    """The zone of times that have none. Without it, they are refused."""
    idempotency_key: str | None
    """Names the load, so that another process can send it again and add nothing twice."""


class Recording(Organising):
    """Each write takes a dict, a list of them, or a pandas or polars frame.

    A refusal's `faults` count the rows that were passed from 0. Unless it is a `LoadInterrupted`,
    nothing was stored.
    """

    def define_events(self, study: str, events: Rows, **options: Unpack[LoadOptions]) -> Load:
        """Records events. Exact repeats of stored ones are skipped."""
        return self._load(study, "events", events, {}, **options)

    def schedule_events(
        self, study: str, template: Mapping[str, Any], *, dry_run: bool = False
    ) -> Load:
        """Defines the coming events of a recurring series, and skips those that are stored.

        `template` is its first event, with `every`, and perhaps `ahead`, `until` and `timezone`.
        """
        return self.define_events(study, upcoming(template, datetime.now(UTC)), dry_run=dry_run)

    def submit_forecasts(
        self,
        study: str,
        forecasts: Rows,
        *,
        model: str | None = None,
        model_version: str | None = None,
        data_version: str | None = None,
        data_cutoff: datetime | str | None = None,
        late: Literal["refuse", "skip"] | None = None,
        **options: Unpack[LoadOptions],
    ) -> Load:
        """Records forecasts. The fields given here go to the rows that lack them.

        With `late="skip"`, rows whose events are no longer open are left out, and named.
        """
        versions = {"model_version": model_version, "data_version": data_version}
        shared = {"model": model, **versions, "data_cutoff": data_cutoff}
        return self._load(study, "forecasts", forecasts, shared, {"late": late}, **options)

    def resolve_events(
        self,
        study: str,
        resolutions: Rows,
        *,
        source: str | None = None,
        data_version: str | None = None,
        **options: Unpack[LoadOptions],
    ) -> Load:
        """Records outcomes, voids, disputes and corrections. Exact repeats are skipped."""
        shared = {"source": source, "data_version": data_version}
        return self._load(study, "resolutions", resolutions, shared, **options)

    def amend_events(
        self,
        study: str,
        amendments: Rows,
        *,
        reason: str | None = None,
        **options: Unpack[LoadOptions],
    ) -> Load:
        """Moves or closes open events, mends their questions or adds notes to them."""
        return self._load(study, "amendments", amendments, {"reason": reason}, **options)

    def describe_models(self, study: str, models: Rows, **options: Unpack[LoadOptions]) -> Load:
        """Records each model's `owner`, `description` and `url`, or that it has `retired`."""
        return self._load(study, "models", models, {}, **options)

    def post_notices(self, study: str, notices: Rows, **options: Unpack[LoadOptions]) -> Load:
        """Publishes, retitles or abandons a study. Each notice has a `kind` and a `reason`."""
        return self._load(study, "notices", notices, {}, **options)

    def send_csv(
        self,
        study: str,
        kind: RowKind,
        content: bytes | str,
        *,
        dry_run: bool = False,
        idempotency_key: str | None = None,
        **query: Any,
    ) -> Load:
        """Sends the text of a CSV file in one request, for the server to read.

        `query` says how to read it, as `timezone` does, or fills a field, as `model_version` does.
        """
        body = content.encode() if isinstance(content, str) else content
        whole = Part(0, 0, body, "text/csv", parameters(query))  # Only the server counts its rows.
        loader = self._loader(study, kind, [whole], idempotency_key)
        return loader.check() if dry_run else loader.store()

    def send_checked(
        self,
        study: str,
        kind: RowKind,
        rows: Checked,
        *,
        dry_run: bool = False,
        idempotency_key: str | None = None,
    ) -> Load:
        """For `import`: sends rows that are already encoded, with no dry run before them."""
        loader = self._loader(study, kind, rows.parts, idempotency_key)
        return loader.check() if dry_run else loader.store()

    def _load(
        self,
        study: str,
        kind: RowKind,
        rows: Rows,
        shared: Row,
        query: Row | None = None,
        *,
        dry_run: bool = False,
        timezone: str | tzinfo | None = None,
        idempotency_key: str | None = None,
    ) -> Load:
        prepared = prepare(
            rows,
            shared=shared,
            timezone=timezone,
            outcome_form=lambda: self.get_study(study).outcome_form,
        )
        parts = split(
            prepared,
            kind,
            most_rows=self._batch_rows,
            closing_times=lambda: self._closing_times(study),
        )
        parts = [replace(part, query=parameters(query or {})) for part in parts]
        loader = self._loader(study, kind, parts, idempotency_key)
        if dry_run:
            return loader.check()
        if len(parts) > 1:
            loader.check(resuming=idempotency_key is not None)
        return loader.store()

    def _loader(self, study: str, kind: RowKind, parts: list[Part], key: str | None) -> Loader:
        path, key = study_path(study, kind), request_key(key)
        return Loader(
            self._connection, path, study, kind, parts, key, self.progress, self._receipt_file
        )

    def _closing_times(self, study: str) -> dict[str, str]:
        events = self._list(EventRead, study_path(study, "events"))
        return {event.id: format_instant(event.closes_at) for event in events}
