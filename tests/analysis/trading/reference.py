"""Odds, quotes and decision rules worked out one trade at a time, from the manual's words."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from scipy.optimize import brentq

from forecast_ledger.records.sent.events import Event
from tests.analysis.inference.sequence_reference import Origin, Schedule
from tests.analysis.reference import Reference

NEVER, TICK = datetime(9000, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


def shin(inverse):
    """In the form that Jullien and Salanié give, with a general root finder."""
    book = sum(inverse)

    def probabilities(z):
        return [(math.sqrt(z**2 + 4 * (1 - z) * q**2 / book) - z) / (2 - 2 * z) for q in inverse]

    if book <= 1 + 1e-12:
        return inverse
    return probabilities(brentq(lambda z: sum(probabilities(z)) - 1, 0, 1 - 1e-6, xtol=1e-15))


def by_contract(side):
    return side if isinstance(side, dict) else {True: side}


@dataclass
class Trade:
    event: Event
    label: object
    side: int
    price: float
    edge: float
    need: float

    def net(self, rule, happened):
        gross = 0 if happened is None else self.side * ((happened == self.label) - self.price)
        return rule.stake * (gross - rule.cost)


class TradingReference(Schedule, Reference):
    def _probabilities(self, event, row):
        labels = event.outcomes or [False, True]
        if row.odds:
            shares = [1 / row.odds[label] for label in event.outcomes or ["no", "yes"]]
            shares = shin(shares) if self.plan.margin_removal == "shin" else shares
        elif row.bid is None:
            return super()._probabilities(event, row)
        elif event.outcomes:
            shares = [row.bid[label] + row.ask[label] for label in labels]
        else:
            shares = [2 - row.bid - row.ask, row.bid + row.ask]
        return {label: share / sum(shares) for label, share in zip(labels, shares, strict=True)}

    def _under(self, changes, work):
        plan, self.plan = self.plan, self.plan.model_copy(update=changes)
        found, self.plan = work(), plan
        return found

    def barred(self, event):
        """Why no rule can trade an event, were it closed."""
        if self._exclusion(event) not in (None, "known_early"):
            return "excluded"
        times = [(row.status, time) for row, _, time in self._resolutions(event)]
        firsts = times[:1] + [pair for pair in times if pair[0] == "resolved"][:1]
        return "already_resolved" if any(t < self.origin(event) for _, t in firsts) else None

    def release(self, event):
        for row, _, time in self._resolutions(event):
            if row.status != "disputed":
                due = [event.resolves_at] * (row.status == "resolved")
                return max(time, self.origin(event) + TICK, *due)
        return NEVER

    def ending(self, event):
        """The state of a trade in this event, and the outcome that it is paid by."""
        state = self._state(event) if self.release(event) <= self.at else "pending"
        if state == "resolved":
            return "settled", self.resolution(event).outcome
        return {"excluded": "known_early", "void": "void"}.get(state, "pending"), None

    def _orders(self, rule, event):
        if (barred := self.barred(event)) == "excluded":
            return barred
        if self.at <= event.closes_at or barred:
            return "open" if self.at <= event.closes_at else barred
        earlier = {"lead_times": [self.plan.lead_times[0] + rule.delay]}
        if not (stated := self._under(earlier, lambda: self.forecast(rule.model, event))):
            return "no_forecast"
        fresh = {"max_age": rule.max_quote_age or self.plan.max_age or self.plan.period}
        sent = self._under(fresh, lambda: self._sent(rule.market, event))
        if not sent or sent[1].bid is None:
            return "no_quote"
        orders = []
        for label in event.outcomes or [True]:
            bid, ask = by_contract(sent[1].bid)[label], by_contract(sent[1].ask)[label]
            for name, side, price, paid in (("buy", 1, ask, ask), ("sell", -1, bid, 1 - bid)):
                edge = round(side * (stated[label] - price) - rule.cost, 12)
                if edge > rule.margin and rule.sides in (name, "both"):
                    need = rule.stake * (paid + rule.cost)
                    orders.append(Trade(event, label, side, price, edge, need))
        return orders or "no_edge"

    def trade(self, rule):
        """The trades in order, what was done at each origin, and the peak of capital."""
        wanted = {event.id: self._orders(rule, event) for event in self.events}
        orders = [order for own in wanted.values() if isinstance(own, list) for order in own]
        trades, peak = [], 0
        for order in sorted(orders, key=lambda o: (self.origin(o.event), -o.edge, o.event.id)):
            held = sum(t.need for t in trades if self.release(t.event) > self.origin(order.event))
            if held + order.need <= (rule.capital or math.inf) + 1e-9:
                trades.append(order)
                peak = max(peak, held + order.need)
        done = {trade.event.id for trade in trades}
        actions = Counter(
            own if isinstance(own, str) else "traded" if id in done else "over_capital"
            for id, own in wanted.items()
        )
        return trades, actions, peak

    def periods(self, *signed):
        """For each period of a live study, the net and the range of each of its origins."""
        made = [(rule, sign, self.trade(rule)[0]) for rule, sign in signed]

        def net(event, happened):
            own = ((r, sign, t) for r, sign, trades in made for t in trades if t.event is event)
            return sum(sign * trade.net(rule, happened) for rule, sign, trade in own)

        def origin(event, window):
            (state, happened), standing = self.ending(event), self.standing(event)
            possible = [net(event, y) for y in [None, *(event.outcomes or [False, True])]]
            if standing == "sealed":
                widest = sum(rule.stake * (1 + rule.cost) for rule, _ in signed)
                possible = [sign * widest * len(event.outcomes or [True]) for sign in (-1, 1)]
            traded = any(t.event is event for _, _, trades in made for t in trades)
            if not traded and standing in ("overdue", "forfeited"):
                standing = "settled"
            taken = 0 if state == "pending" else net(event, happened)
            return Origin(taken, min(possible), max(possible), 1, standing, window)

        issued = [e for e in self.events if not self.barred(e) and self.origin(e) < self.at]
        return [[origin(*each) for each in own] for own in self.by_period(issued)]
