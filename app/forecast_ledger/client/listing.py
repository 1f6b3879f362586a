"""Listing what was recorded. Every page is fetched, all as of one moment."""

from typing import Literal, Unpack

from forecast_ledger.client.queries import Moment
from forecast_ledger.client.session import Session, study_path
from forecast_ledger.client.tables import Table
from forecast_ledger.records.sent.events import EventRead, EventState
from forecast_ledger.records.sent.forecasts import ForecastRead
from forecast_ledger.records.sent.resolutions import ResolutionRead, Status


class Listing(Session):
    def list_events(
        self,
        study: str,
        *,
        event: str | None = None,
        model: str | None = None,
        state: Literal[EventState, "overdue", "owed"] | None = None,
        limit: int | None = None,
        **moment: Unpack[Moment],
    ) -> Table[EventRead]:
        """Events and where they stand. With `model`, those that it has forecast."""
        path = study_path(study, "events")
        return self._list(EventRead, path, limit, event=event, model=model, state=state, **moment)

    def owed(self, study: str, model: str) -> Table[EventRead]:
        """The open events that a model has yet to forecast. `due_at` is each one's deadline."""
        return self.list_events(study, model=model, state="owed")

    def overdue(self, study: str) -> Table[EventRead]:
        """The events whose outcome was due and has not been sent."""
        return self.list_events(study, state="overdue")

    def list_forecasts(
        self,
        study: str,
        *,
        event: str | None = None,
        model: str | None = None,
        state: EventState | None = None,
        limit: int | None = None,
        **moment: Unpack[Moment],
    ) -> Table[ForecastRead]:
        """Forecasts as they were sent. Those sealed from this key have no probabilities."""
        filters = {"event": event, "model": model, "state": state}
        return self._list(ForecastRead, study_path(study, "forecasts"), limit, **filters, **moment)

    def list_resolutions(
        self,
        study: str,
        *,
        event: str | None = None,
        state: Status | None = None,
        limit: int | None = None,
        **moment: Unpack[Moment],
    ) -> Table[ResolutionRead]:
        """Every resolution, including those that were corrected."""
        path = study_path(study, "resolutions")
        return self._list(ResolutionRead, path, limit, event=event, state=state, **moment)
