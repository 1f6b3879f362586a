"""What the ledger answers about a plan's decision rules.

Money is in the unit that one contract pays. Totals cover the trades that are no longer pending.
"""

from typing import Literal

from pydantic import Field

from forecast_ledger.records.asked.queries import OneEvent, Paged, Tabular, View
from forecast_ledger.records.fields import Name, Reply
from forecast_ledger.records.results.claims import Withheld
from forecast_ledger.records.results.common import Interval, Reason, Result
from forecast_ledger.records.sent.decision_rules import DecisionRule
from forecast_ledger.records.sent.plans import AnytimeMethod
from forecast_ledger.records.times import ReplyInstant

Action = Literal[
    "excluded",
    "open",
    "already_resolved",
    "no_forecast",
    "no_quote",
    "no_edge",
    "over_capital",
    "traded",
]
"""What a rule did at an origin: the first of these that applies."""
TradeState = Literal["pending", "known_early", "void", "settled"]


class DecisionsQuery(View, Tabular):
    pass


class TradesQuery(View, Paged):
    rule: Name | None = Field(None, description="Only this rule's trades.")
    event: OneEvent = None
    state: TradeState | None = None


class ProfitTest(Reply):
    """Whether a rule is expected to earn more than another, or than not trading."""

    against: str | None = Field(description="The other rule, or null for not trading.")
    periods: int = Field(description="The periods that the estimate covers.")
    pending_periods: int
    origins: int = Field(description="In those periods. One with no trade counts as 0.")
    estimate: float = Field(description="The net over those periods, less the other rule's.")
    interval: Interval | None = Field(
        None, description="For the expected value of `estimate`. Those of the family hold at once."
    )
    p_value: float | None = Field(None, description="Two-sided.")
    adjusted_p_value: float | None = Field(None, description="Times the size of the family.")
    finding: Literal["gain", "loss"] | None = Field(
        None, description="What is shown after adjusting for the family, if anything is."
    )
    proven: bool | None = Field(None, description="The range-adaptive sequence agrees.")
    withheld: Withheld | None = None
    reason: Reason | Literal["no_trades"] | None = Field(None, description="Why values are null.")


class NetPoint(Reply):
    """The totals once everything that settled up to an instant had settled."""

    at: ReplyInstant
    trades: int
    gross: float
    net: float
    drawdown: float = Field(description="How far `net` is below its highest so far.")


class RuleResult(Reply):
    """What one rule did, and what it earned."""

    rule: DecisionRule
    origins: dict[Literal["total", Action], int]
    trades: dict[Literal["total", TradeState], int]
    refused_trades: int = Field(description="Trades that the capital limit had no room for.")
    contracts: float
    turnover: float = Field(description="Paid for them: the ask to buy, 1 less the bid to sell.")
    gross: float
    costs: float
    net: float
    net_at_double_costs: float = Field(description="With the same trades. At no cost it is gross.")
    mean_net: float | None = Field(description="For each origin that it could have traded.")
    hit_rate: float | None = Field(description="The share of settled trades with a net gain.")
    break_even_cost: float | None = Field(description="The cost at which `net` would be 0.")
    max_drawdown: float = Field(description="The deepest fall of net, in order of settlement.")
    peak_capital: float = Field(description="The most that open trades could lose at one time.")
    capital_in_use: float = Field(description="What the pending trades can lose.")
    test: ProfitTest = Field(description="Against not trading: the interval for net.")
    comparison: ProfitTest | None = Field(description="Against the rule's comparator.")
    curve: list[NetPoint] = Field(description="At most 200 points. The last is the total.")
    reasons: dict[str, str] = Field(description="Why a value is null, by the value's name.")


class Decisions(Result):
    """A plan's decision rules. They are kept apart from the scores: a better one is no profit."""

    kind: Literal["anytime", "fixed_sample"]
    method: AnytimeMethod | Literal["ewc"]
    approximate: bool = Field(description="The guarantee is asymptotic.")
    confirmatory: bool = Field(description="The study is live and the view is a registered one.")
    family: int = Field(description="The tests of every plan's rules, at each of its lead times.")
    overlap: int = Field(description="The most periods open at once.")
    rules: list[RuleResult]


class TradeRow(Reply):
    """One rule's trade in one contract."""

    rule: str
    event: str
    origin: ReplyInstant
    label: str | None = Field(description="The outcome on which it pays. Null for a binary yes.")
    side: Literal["buy", "sell"]
    contracts: float
    price: float = Field(description="The ask to buy, or the bid to sell.")
    probability: float = Field(description="The forecast that the rule followed.")
    edge: float = Field(description="By how much that beat the price and the cost.")
    capital: float = Field(description="The most that the trade can lose.")
    quote_position: int = Field(description="The entry that holds the quote.")
    state: TradeState
    outcome: bool | str | None
    settled_at: ReplyInstant | None
    gross: float | None
    costs: float
    net: float | None
