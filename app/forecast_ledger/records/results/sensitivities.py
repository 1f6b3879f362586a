"""What the ledger answers about whether the leader depends on a choice or on a disputed fact."""

from typing import Literal

from pydantic import Field

from forecast_ledger.records.fields import Number, Reply
from forecast_ledger.records.results.common import Result
from forecast_ledger.records.scores import Score

VariationKind = Literal[
    "score",
    "matching",
    "first_outcomes",
    "latest_outcomes",
    "voided_put_back",
    "known_early_put_back",
    "both_put_back",
    "unsettled_at_worst",
]


class Lead(Reply):
    """Who is first on a board."""

    score: Score
    scored: int = Field(description="How many origins the board scores.")
    leaders: list[str] = Field(description="The first ten of the models that share rank 1.")
    leader_count: int
    best_score: Number | None = Field(description="The first leader's mean loss.")


class Variation(Lead):
    """The board once more, with one thing changed."""

    kind: VariationKind
    description: str
    affected: int = Field(description="Origins that are added, removed or scored differently.")
    leader_changes: bool | None = Field(description="Null if either board has no leader.")
    rank_of_leader: int | None = Field(
        description="The best rank here of a leader of the board itself. Null if none is ranked."
    )


class Sensitivity(Result):
    """Whether the leader would change. It describes the sample and tests nothing."""

    board: Lead
    variations: list[Variation]
    robust: bool | None = Field(
        description="No variation changes the leader. Null if none does but some have no leader."
    )
