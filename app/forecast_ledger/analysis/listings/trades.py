"""Lists the trades behind the decision rules' totals: rule by rule, in the order they were made."""

from typing import Any

import numpy as np

from forecast_ledger.analysis.listings import cells
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.analysis.trading.settlement import Settlement
from forecast_ledger.analysis.trading.trades import RuleTrades
from forecast_ledger.records.asked.selection import Selection
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.decisions import TradeRow, TradesQuery
from forecast_ledger.scoring.arrays import Ints, Mask


def trades(scope: Scope, query: TradesQuery) -> Selection:
    rules = [rule for rule in scope.plan.decision_rules if query.rule in (None, rule.id)]
    if query.rule is not None and not rules:
        message = f"Plan {scope.plan.number} has no rule '{query.rule}'. Name one that it has."
        raise Invalid.about("rule", Code.UNKNOWN_RULE, message)
    settlement = Settlement(scope)
    wanted = cells.only_event(scope.snapshot, query.event)
    if query.state is not None:
        wanted &= settlement.states[query.state]

    def of(book: RuleTrades) -> Selection:
        places = np.flatnonzero(wanted[book.trades.events])
        return Selection(len(places), lambda part: _columns(book, places[part]))

    nothing = Selection(0, lambda _: {name: [] for name in TradeRow.model_fields})
    return Selection.joined([nothing, *(of(RuleTrades(settlement, rule)) for rule in rules)])


def _columns(book: RuleTrades, places: Ints) -> Columns:
    settlement, own, count = book.settlement, book.trades.take(places), len(places)
    snapshot, events = settlement.scope.snapshot, own.events
    ended, settled = ~book.states["pending"][places], book.states["settled"][places]
    states = np.argmax([mask[places] for mask in book.states.values()], axis=0)
    binary = snapshot.study.binary
    return {
        "rule": [book.rule.id] * count,
        "event": cells.lookup(snapshot.ledger.events.ids, events),
        "origin": cells.instants(settlement.scope.origins[events]),
        "label": [None] * count if binary else cells.outcomes(snapshot, events, own.pays_on),
        "side": np.where(own.sides > 0, "buy", "sell").tolist(),
        "contracts": [book.rule.stake] * count,
        "price": own.prices.tolist(),
        "probability": own.forecasts.tolist(),
        "edge": own.edges.tolist(),
        "capital": book.capital[places].tolist(),
        "quote_position": snapshot.ledger.forecasts.position.values[own.quotes].tolist(),
        "state": cells.lookup(list(book.states), states),
        "outcome": _only(settled, cells.outcomes(snapshot, events, settlement.outcomes[events])),
        "settled_at": _only(ended, cells.instants(settlement.releases[events] * ended)),
        "gross": _only(ended, book.gross[places].tolist()),
        "costs": [book.costs] * count,
        "net": _only(ended, book.net[places].tolist()),
    }


def _only(shown: Mask, values: list[Any]) -> list[Any]:
    return [value if one else None for one, value in zip(shown.tolist(), values, strict=True)]
