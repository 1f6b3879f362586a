"""The leaderboard, and the evidence behind it."""

from typing import Unpack

from forecast_ledger.client import replies
from forecast_ledger.client.queries import View
from forecast_ledger.client.session import Session, study_path
from forecast_ledger.client.tables import Table
from forecast_ledger.records.queries import OriginState
from forecast_ledger.records.results import LossRow, OriginRow


class Results(Session):
    def leaderboard(self, study: str, **view: Unpack[View]) -> replies.Leaderboard:
        """Every ranked model and the benchmark, scored on one set of origins."""
        return self._get(replies.Leaderboard, study_path(study, "leaderboard"), **view)

    def list_losses(
        self,
        study: str,
        *,
        event: str | None = None,
        model: str | None = None,
        limit: int | None = None,
        **view: Unpack[View],
    ) -> Table[LossRow]:
        """One row for each scored origin and ranked model."""
        path = study_path(study, "losses")
        return self._list(LossRow, path, limit, event=event, model=model, **view)

    def list_origins(
        self,
        study: str,
        *,
        event: str | None = None,
        state: OriginState | None = None,
        limit: int | None = None,
        **view: Unpack[View],
    ) -> Table[OriginRow]:
        """What became of each origin, and who is missing there."""
        path = study_path(study, "origins")
        return self._list(OriginRow, path, limit, event=event, state=state, **view)
