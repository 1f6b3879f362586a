"""A board for each value of a tag."""

from pydantic import Field

from forecast_ledger.records.fields import Reply
from forecast_ledger.records.results.leaderboards import Leaderboard


class Slice(Reply):
    value: str
    board: Leaderboard


class SlicedLeaderboard(Leaderboard):
    """The whole board, and one for each value of a tag."""

    by: str = Field(description="The tag.")
    slices: list[Slice]
    family: int = Field(description="How many slices share the plan's level.")
    untagged: int = Field(description="The events that lack the tag, and so are in no slice.")
