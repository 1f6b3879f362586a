"""The leaderboard, and the evidence behind it."""

from collections.abc import Sequence
from typing import Literal, Unpack

from forecast_ledger.client import replies
from forecast_ledger.client.queries import View
from forecast_ledger.client.session import Session, study_path
from forecast_ledger.client.tables import Table
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.queries import Binning, OriginState, Variance
from forecast_ledger.records.results.listings import LossRow, OriginRow
from forecast_ledger.records.scores import Score


class Results(Session):
    def leaderboard(self, study: str, **view: Unpack[View]) -> replies.Leaderboard:
        """Every ranked model and the benchmark, scored on one set of origins."""
        return self._get(replies.Leaderboard, study_path(study, "leaderboard"), **view)

    def compare(
        self,
        study: str,
        a: str,
        b: str = BENCHMARK,
        *,
        score: Score | None = None,
        variance: Variance | None = None,
        scope: Literal["board", "pair"] | None = None,
        **view: Unpack[View],
    ) -> replies.Comparison:
        """Whether one model is better than another. A positive difference favours `b`."""
        query = {"a": a, "b": b, "score": score, "variance": variance, "scope": scope}
        return self._get(replies.Comparison, study_path(study, "comparison"), **query, **view)

    def compare_all(self, study: str, **view: Unpack[View]) -> replies.PairTable:
        """Every pair of ranked models, allowing for how many pairs there are."""
        return self._get(replies.PairTable, study_path(study, "pairs"), **view)

    def calibration(
        self,
        study: str,
        model: str,
        *,
        score: Score | None = None,
        binning: Binning | None = None,
        bins: int | None = None,
        scope: Literal["board", "own"] | None = None,
        outcome: str | None = None,
        **view: Unpack[View],
    ) -> replies.Calibration:
        """Whether a model's probabilities mean what they say."""
        query = {"score": score, "binning": binning, "bins": bins, "scope": scope}
        path = study_path(study, "calibration")
        return self._get(replies.Calibration, path, model=model, outcome=outcome, **query, **view)

    def conditional(
        self,
        study: str,
        a: str,
        b: str = BENCHMARK,
        *,
        covariate: Sequence[str] | str | None = None,
        variance: Literal["ewc", "bartlett"] | None = None,
        scope: Literal["board", "pair"] | None = None,
        **view: Unpack[View],
    ) -> replies.Conditional:
        """When one model is better than another: the Giacomini-White test, with coefficients."""
        query = {"a": a, "b": b, "covariate": covariate, "variance": variance, "scope": scope}
        return self._get(replies.Conditional, study_path(study, "conditional"), **query, **view)

    def sensitivity(self, study: str, **view: Unpack[View]) -> replies.Sensitivity:
        """Whether the leader would change with the score, the matching or the outcomes counted."""
        return self._get(replies.Sensitivity, study_path(study, "sensitivity"), **view)

    def report(self, study: str, **view: Unpack[View]) -> replies.Report:
        """The board, and all that is needed to judge and reproduce it. Its text is Markdown."""
        return self._get(replies.Report, study_path(study, "report"), **view)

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
