"""The leaderboard, and the evidence behind it."""

from typing import Any

from forecast_ledger.client import replies
from forecast_ledger.client.session import Session, study_path
from forecast_ledger.client.tables import Table
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.decisions import TradeRow
from forecast_ledger.records.results.listings import LossRow, OriginRow


class Results(Session):
    """Each method takes the query parameters of its HTTP operation as keywords.

    They are the fields of the records in `forecast_ledger.records.asked.queries`.
    """

    def leaderboard(self, study: str, **query: Any) -> replies.Leaderboard:
        """Every ranked model and the benchmark, scored on one set of origins.

        With `by`, its `slices` hold a board for each value of that tag.
        """
        kind = replies.SlicedLeaderboard if query.get("by") else replies.Leaderboard
        return self._get(kind, study_path(study, "leaderboard"), **query)

    def changes(self, study: str, **query: Any) -> replies.Changes:
        """What has moved each score since `from_position` or `from_at`."""
        return self._get(replies.Changes, study_path(study, "changes"), **query)

    def status(self, study: str, **query: Any) -> replies.Status:
        """Who owes what, the next deadline, and what is overdue or disputed."""
        return self._get(replies.Status, study_path(study, "status"), **query)

    def compare(self, study: str, a: str, b: str = BENCHMARK, **query: Any) -> replies.Comparison:
        """Whether one model is better than another. A positive difference favours `b`."""
        path = study_path(study, "comparison")
        return self._get(replies.ServedComparison, path, a=a, b=b, **query)

    def compare_all(self, study: str, **query: Any) -> replies.PairTable:
        """Every pair of ranked models, allowing for how many pairs there are."""
        return self._get(replies.PairTable, study_path(study, "pairs"), **query)

    def calibration(self, study: str, model: str, **query: Any) -> replies.Calibration:
        """Whether a model's probabilities mean what they say."""
        path = study_path(study, "calibration")
        return self._get(replies.Calibration, path, model=model, **query)

    def conditional(
        self, study: str, a: str, b: str = BENCHMARK, **query: Any
    ) -> replies.Conditional:
        """When one model is better than another: the Giacomini-White test, with coefficients."""
        return self._get(replies.Conditional, study_path(study, "conditional"), a=a, b=b, **query)

    def sensitivity(self, study: str, **query: Any) -> replies.Sensitivity:
        """Whether the leader would change with the score, the matching or the outcomes counted."""
        return self._get(replies.Sensitivity, study_path(study, "sensitivity"), **query)

    def report(self, study: str, **query: Any) -> replies.Report:
        """The board, and all that is needed to judge and reproduce it. Its text is Markdown."""
        return self._get(replies.Report, study_path(study, "report"), **query)

    def list_losses(self, study: str, **query: Any) -> Table[LossRow]:
        """One row for each scored origin and ranked model."""
        return self._list(LossRow, study_path(study, "losses"), **query)

    def list_origins(self, study: str, **query: Any) -> Table[OriginRow]:
        """What became of each origin, and who is missing there."""
        return self._list(OriginRow, study_path(study, "origins"), **query)

    def decisions(self, study: str, **query: Any) -> replies.Decisions:
        """Each rule's trades, gross, costs, net with its interval, and drawdown."""
        return self._get(replies.Decisions, study_path(study, "decisions"), **query)

    def list_trades(self, study: str, **query: Any) -> Table[TradeRow]:
        """One row for each trade of each rule."""
        return self._list(TradeRow, study_path(study, "trades"), **query)
