"""Listing what was recorded. Every page is fetched, all as of one moment."""

from typing import Any

from forecast_ledger.client.session import Session, study_path
from forecast_ledger.client.tables import Table
from forecast_ledger.records.sent.amendments import AmendmentRead
from forecast_ledger.records.sent.entrants import EntrantRead
from forecast_ledger.records.sent.events import EventRead
from forecast_ledger.records.sent.forecasts import ForecastRead
from forecast_ledger.records.sent.notices import NoticeRead
from forecast_ledger.records.sent.resolutions import ResolutionRead


class Listing(Session):
    """The `list_` methods take the query parameters of their HTTP operations as keywords."""

    def list_events(self, study: str, **query: Any) -> Table[EventRead]:
        """Events and where they stand. With `model`, those that it has forecast."""
        return self._list(EventRead, study_path(study, "events"), **query)

    def owed(self, study: str, model: str) -> Table[EventRead]:
        """The open events that a model has yet to forecast. `due_at` is each one's deadline."""
        return self.list_events(study, model=model, state="owed")

    def overdue(self, study: str) -> Table[EventRead]:
        """The events whose outcome was due and has not been sent. A dispute is for a person."""
        events = self.list_events(study, state="overdue")
        return events.where([state != "disputed" for state in events.to_columns()["state"]])

    def list_forecasts(self, study: str, **query: Any) -> Table[ForecastRead]:
        """Forecasts as they were sent. Those sealed from this key have no probabilities."""
        return self._list(ForecastRead, study_path(study, "forecasts"), **query)

    def list_resolutions(self, study: str, **query: Any) -> Table[ResolutionRead]:
        """Every resolution, including those that were corrected."""
        return self._list(ResolutionRead, study_path(study, "resolutions"), **query)

    def list_amendments(self, study: str, **query: Any) -> Table[AmendmentRead]:
        """Every amendment, with its reason."""
        return self._list(AmendmentRead, study_path(study, "amendments"), **query)

    def list_models(self, study: str, **query: Any) -> Table[EntrantRead]:
        """Each model, with its owner and when it entered and retired."""
        return self._list(EntrantRead, study_path(study, "models"), **query)

    def list_notices(self, study: str, **query: Any) -> Table[NoticeRead]:
        """Every notice, with its reason."""
        return self._list(NoticeRead, study_path(study, "notices"), **query)
