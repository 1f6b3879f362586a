"""What a plan's decision rules earned, and their trades."""

from typing import Unpack

from forecast_ledger.client.queries import View
from forecast_ledger.client.replies import Printed
from forecast_ledger.client.session import Session, study_path
from forecast_ledger.client.tables import Table
from forecast_ledger.present.columns import decision_columns
from forecast_ledger.present.views.decisions import decisions_text
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.results import decisions
from forecast_ledger.records.results.decisions import TradeRow, TradeState


class Decisions(Printed, decisions.Decisions):
    __str__ = decisions_text

    def to_columns(self) -> Columns:
        return decision_columns(self)


class Deciding(Session):
    def decisions(self, study: str, **view: Unpack[View]) -> Decisions:
        """Each rule's trades, gross, costs, net with its interval, and drawdown."""
        return self._get(Decisions, study_path(study, "decisions"), **view)

    def list_trades(
        self,
        study: str,
        *,
        rule: str | None = None,
        event: str | None = None,
        state: TradeState | None = None,
        limit: int | None = None,
        **view: Unpack[View],
    ) -> Table[TradeRow]:
        """One row for each trade of each rule."""
        path = study_path(study, "trades")
        return self._list(TradeRow, path, limit, rule=rule, event=event, state=state, **view)
