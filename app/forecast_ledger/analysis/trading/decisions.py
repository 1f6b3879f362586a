"""What each of a plan's decision rules would have earned."""

import numpy as np

from forecast_ledger.analysis.inference.design import registered_method
from forecast_ledger.analysis.sample.periods import thinned
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.analysis.trading.profit_tests import profit_tests
from forecast_ledger.analysis.trading.settlement import Settlement
from forecast_ledger.analysis.trading.trades import RuleTrades
from forecast_ledger.records.results.decisions import Decisions, NetPoint, ProfitTest, RuleResult
from forecast_ledger.records.times import from_micros
from forecast_ledger.scoring import trading

_CURVE_POINTS = 200


def decisions(scope: Scope) -> Decisions:
    plan, settlement = scope.plan, Settlement(scope)
    books = {rule.id: RuleTrades(settlement, rule) for rule in plan.decision_rules}
    # Other plans and lead times count too, or a rule could be tried at many and reported at one.
    family = sum(
        len(locked.lead_times) * (2 if rule.comparator else 1)
        for locked in scope.snapshot.plans
        for rule in locked.decision_rules
    )

    contests: list[tuple[RuleTrades, RuleTrades | None]] = [(book, None) for book in books.values()]
    contests += [
        (book, books[book.rule.comparator]) for book in books.values() if book.rule.comparator
    ]
    tests = {
        (book.rule.id, other is None): test
        for (book, other), test in zip(contests, profit_tests(contests, scope, family), strict=True)
    }
    return Decisions(
        **scope.header(),
        kind="fixed_sample" if scope.fixed else "anytime",
        method=registered_method(scope),
        approximate=registered_method(scope) != "range_adaptive",
        confirmatory=scope.registered,
        family=family,
        overlap=settlement.periods.overlap,
        rules=[
            _result(book, tests[id, True], tests.get((id, False))) for id, book in books.items()
        ],
    )


def _result(book: RuleTrades, test: ProfitTest, comparison: ProfitTest | None) -> RuleResult:
    rule, trades, settlement = book.rule, book.trades, book.settlement
    ended, settled = ~book.states["pending"], book.states["settled"]
    count = int(ended.sum())
    origins = int((settlement.tradable & ~settlement.states["pending"]).sum())
    opens, releases = settlement.scope.origins[trades.events], settlement.releases[trades.events]
    times, (counts, grosses, nets) = trading.running_totals(
        releases[ended], np.ones(count), book.gross[ended], book.net[ended]
    )
    gross, net = (float(grosses[-1]), float(nets[-1])) if count else (0.0, 0.0)
    costs, falls = count * book.costs, trading.drawdowns(nets)
    ratios = {
        "mean_net": (net, origins, "no_data"),
        "hit_rate": (int((book.net[settled] > 0).sum()), int(settled.sum()), "no_trades"),
        "break_even_cost": (gross, count * rule.stake, "no_trades"),
    }
    return RuleResult.model_validate(
        {
            "rule": rule,
            "origins": {"total": len(settlement.tradable)}
            | {action: int(mask.sum()) for action, mask in book.actions().items()},
            "trades": {"total": len(trades)}
            | {state: int(mask.sum()) for state, mask in book.states.items()},
            "refused_trades": book.refused,
            "contracts": count * rule.stake,
            "turnover": rule.stake * float(trades.paid[ended].sum()),
            "gross": gross,
            "costs": costs,
            "net": net,
            "net_at_double_costs": net - costs,
            **{name: part / whole if whole else None for name, (part, whole, _) in ratios.items()},
            "max_drawdown": float(falls.max(initial=0)),
            "peak_capital": trading.peak_capital(book.capital, opens, releases),
            "capital_in_use": float(book.capital[~ended].sum()),
            "test": test,
            "comparison": comparison,
            "curve": [
                NetPoint(
                    at=from_micros(int(times[place])),
                    trades=int(counts[place]),
                    gross=grosses[place],
                    net=nets[place],
                    drawdown=falls[place],
                )
                for place in thinned(len(times), _CURVE_POINTS)
            ],
            "reasons": {name: why for name, (_, whole, why) in ratios.items() if not whole},
        }
    )
