"""A simulated retrospective study."""

from typing import Any, NamedTuple

from forecast_ledger import Client

Row = dict[str, Any]


class History(NamedTuple):
    study: Row
    events: list[Row]
    forecasts: list[Row]
    resolutions: list[Row]

    def send(self, organiser: Client) -> None:
        study = organiser.register_study(self.study).id
        organiser.define_events(study, self.events)
        organiser.submit_forecasts(study, self.forecasts)
        organiser.resolve_events(study, self.resolutions)
