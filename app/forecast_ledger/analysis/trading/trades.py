"""Carries out a decision rule at each origin, from nothing that was recorded after it."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self, get_args

import numpy as np

from forecast_ledger.analysis.forecasts.at_origin import forecasts_at_origin
from forecast_ledger.analysis.forecasts.forecasters import Forecasters
from forecast_ledger.analysis.forecasts.series import Track, by_width
from forecast_ledger.analysis.trading.settlement import Settlement
from forecast_ledger.records.results.decisions import Action, TradeState
from forecast_ledger.records.sent.decision_rules import DecisionRule
from forecast_ledger.scoring import trading
from forecast_ledger.scoring.arrays import Floats, Ints, Mask

_SIDES = {"both": (1, -1), "buy": (1,), "sell": (-1,)}


@dataclass(frozen=True)
class Trades:
    """One value for each trade."""

    events: Ints
    pays_on: Ints
    """The outcome on which the contract pays: 1 in a binary study, else a label's index."""
    quotes: Ints
    """The number of the quote among the ledger's forecasts."""
    sides: Ints
    """1 to buy and -1 to sell."""
    prices: Floats
    forecasts: Floats
    edges: Floats

    def __len__(self) -> int:
        return len(self.events)

    def take(self, places: Ints | Mask) -> Self:
        return type(self)(*(getattr(self, field.name)[places] for field in fields(self)))

    @property
    def paid(self) -> Floats:
        """For each contract. To sell one is to buy its opposite, at 1 less the bid."""
        return np.where(self.sides > 0, self.prices, 1 - self.prices)


class RuleTrades:
    """One rule's trades in the order that it made them, and what has become of them."""

    def __init__(self, settlement: Settlement, rule: DecisionRule) -> None:
        self.settlement, self.rule = settlement, rule
        self._forecasts = _forecasts(settlement, rule).where(settlement.tradable)
        self._quotes = _quotes(settlement, rule)
        self._wanted = self._in_turn(self._orders())
        self.trades = self._wanted.take(self._affordable())
        self.refused = len(self._wanted) - len(self.trades)
        self.costs = rule.stake * rule.cost
        """The cost of each trade."""

    @cached_property
    def capital(self) -> Floats:
        """The most that each trade can lose."""
        return self.rule.stake * self.trades.paid + self.costs

    @cached_property
    def states(self) -> dict[TradeState, Mask]:
        return {state: mask[self.trades.events] for state, mask in self.settlement.states.items()}

    @cached_property
    def gross(self) -> Floats:
        """Each trade's gain before costs. It is 0 unless settled: a void returns the stake."""
        trades = self.trades
        payouts = self.settlement.outcomes[trades.events] == trades.pays_on
        gross = self.rule.stake * trades.sides * (payouts - trades.prices)
        return np.where(self.states["settled"], gross, 0) + 0.0

    @cached_property
    def net(self) -> Floats:
        """Each trade's gain after costs, or 0 while it is pending."""
        return np.where(self.states["pending"], 0, self.gross - self.costs)

    def actions(self) -> dict[Action, Mask]:
        """Every origin is in exactly one of these."""
        settlement = self.settlement
        tests = [
            settlement.excluded,
            ~settlement.scope.snapshot.closed,
            ~settlement.tradable,
            ~settlement.among(self._forecasts.events),
            ~(self._quotes >= 0),
            ~settlement.among(self._wanted.events),
            ~settlement.among(self.trades.events),
        ]
        first = np.select(tests, range(len(tests)), len(tests))
        return {action: first == place for place, action in enumerate(get_args(Action))}

    def _orders(self) -> Trades:
        """The trades that the rule would make with no limit on its capital."""
        rule, ledger = self.rule, self.settlement.scope.snapshot.ledger
        track, prices = self._forecasts.where(self._quotes >= 0), ledger.forecasts.prices
        whole, real = np.empty(0, np.intp), np.empty(0)
        parts = [(whole, whole, whole, whole, real, real, real)]
        for width, some in by_width(ledger.events.width.values[track.events]):
            own = track.take(some)
            quotes, stated = self._quotes[own.events], own.whole().reshape(-1, width)
            bids, asks = prices.bid.of(quotes, width), prices.ask.of(quotes, width)
            sides, edges = trading.positions(stated, bids, asks, cost=rule.cost, margin=rule.margin)
            rows, labels = chosen = np.nonzero(np.isin(sides, _SIDES[rule.sides]))
            pays_on, paid = labels + ledger.study.binary, np.where(sides > 0, asks, bids)
            values = (sides[chosen], paid[chosen], stated[chosen], edges[chosen])
            parts.append((own.events[rows], pays_on, quotes[rows], *values))
        return Trades(*map(np.concatenate, zip(*parts, strict=True)))

    def _in_turn(self, orders: Trades) -> Trades:
        """Sorts by origin, then from the largest edge down. Ids break ties, not row order."""
        settlement = self.settlement
        ties = (orders.pays_on, settlement.id_ranks[orders.events])
        origins = settlement.scope.origins[orders.events]
        return orders.take(np.lexsort((*ties, -trading.ticks(orders.edges), origins)))

    def _affordable(self) -> Mask:
        rule, wanted, settlement = self.rule, self._wanted, self.settlement
        if rule.capital is None:
            return np.ones(len(wanted), bool)
        return trading.within_capital(
            trading.ticks(wanted.paid + rule.cost),
            settlement.scope.origins[wanted.events],
            settlement.releases[wanted.events],
            round(rule.capital / rule.stake * trading.TICKS),
        )


def _forecasts(settlement: Settlement, rule: DecisionRule) -> Track:
    scope = settlement.scope
    return Forecasters(replace(scope, lead_time=scope.lead_time + rule.delay)).track(rule.model)


def _quotes(settlement: Settlement, rule: DecisionRule) -> Ints:
    """For each event, the market's forecast at the origin if that is a quote, or else -1."""
    scope = settlement.scope
    # With no limit at all, a fresh forecast would profit from prices that have long since moved.
    limits = (rule.max_quote_age, scope.plan.max_age, scope.plan.period)
    max_age = next(limit for limit in limits if limit is not None)
    standing = forecasts_at_origin(
        scope.snapshot, rule.market, lead_time=scope.lead_time, max_age=max_age
    )
    events, rows = standing.events, standing.rows
    usable = scope.snapshot.ledger.forecasts.prices.bid.has(rows) & settlement.tradable[events]
    quotes = np.full(scope.snapshot.event_count, -1)
    quotes[events[usable]] = rows[usable]
    return quotes
