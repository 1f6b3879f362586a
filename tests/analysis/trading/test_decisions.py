"""What holds of odds, quotes and trades in random studies."""

from collections import Counter
from functools import partial
from itertools import accumulate
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.forecasts.forecasters import Forecasters
from forecast_ledger.analysis.listings.trades import trades
from forecast_ledger.analysis.sample.eligibility import countable
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.analysis.trading.decisions import decisions
from forecast_ledger.present.columns import json_rows
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.results.decisions import TradesQuery
from forecast_ledger.records.times import format_instant, to_micros
from tests.analysis.inference.sequence_reference import (
    bounds,
    period_counts,
    range_adaptive_bound,
    show_every_interval,
)
from tests.analysis.trading.reference import TradingReference
from tests.support.simulated.markets import counted
from tests.support.simulated.random_markets import RandomMarket
from tests.support.simulated.random_studies import HOURS, hour
from tests.support.studies import HOUR

seeds = st.integers(0, 10**9)
a_third = settings(max_examples=settings().max_examples // 3)
DECIDED = ("rule", "event", "label", "side", "price", "probability", "capital", "quote_position")


def scope_at(study, hours, **view):
    return Scope.of(study.snapshot(hour(hours)), View(**view))


def listed(scope, page=1000, **query):
    selection = trades(scope, TradesQuery(**query))
    parts = (slice(start, start + page) for start in range(0, selection.count, page))
    return [row for part in parts for row in json_rows(selection.columns(part))]


def decided_by(study, instant):
    """The benchmark, the pool and the trades at the origins up to an instant, seen at the end."""
    scope = scope_at(study, HOURS + 9, exploratory=True)
    found, early = {}, scope.origins <= to_micros(instant)
    counts = early & countable(scope.snapshot, scope.plan, scope.lead_time)
    for name in ["@benchmark", *study.plan.pool_ids]:
        track = Forecasters(scope).track(name).where(counts)
        for place, event in enumerate(track.events):
            one = track.take(slice(place, place + 1))
            found[name, study.ledger.events.ids[event]] = one.whole().tolist()
    ids = {id for id, is_early in zip(study.ledger.events.ids, early, strict=True) if is_early}
    made = [[row[name] for name in DECIDED] for row in listed(scope) if row["event"] in ids]
    return found, made


@settings(max_examples=settings().max_examples // 2)
@given(seeds, st.integers(6, HOURS - 2))
def test_nothing_recorded_after_an_origin_changes_its_benchmark_pool_or_trades(seed, fork):
    one, other = (RandomMarket(Random(seed), fork=fork, future=future) for future in (1, 2))
    instant = one.parted_at or hour(HOURS)
    assert decided_by(one, instant) == decided_by(other, instant)


@a_third
@given(seeds)
def test_a_board_with_odds_and_quotes_is_the_reference_board(seed):
    study = RandomMarket(Random(seed))
    for at in (HOURS + 9, seed % HOURS + 0.5):
        board, wanted = leaderboard(scope_at(study, at)), TradingReference(study, hour(at)).board()
        assert board.benchmark.scores == approx(wanted["benchmark"])
        assert {row.model: approx(row.scores, abs=1e-9) for row in board.models} == {
            model: row["scores"] for model, row in wanted["models"].items()
        }


@a_third
@given(seeds, st.integers(2, 9))
def test_trades_and_totals_are_those_of_plain_loops(seed, page):
    study = RandomMarket(Random(seed))
    for at in (HOURS + 9, seed % HOURS + 1, HOURS - 4.5):
        scope, reference = scope_at(study, at), TradingReference(study, hour(at))
        rows, found = listed(scope, page), decisions(scope)
        assert "NaN" not in found.model_dump_json()
        for rule, result in zip(study.plan.decision_rules, found.rules, strict=True):
            own = [row for row in rows if row["rule"] == rule.id]
            check_rule(reference, rule, result, own)


def check_rule(reference, rule, result, rows):
    made, actions, peak = reference.trade(rule)
    assert counted(result.origins) == actions
    by_time = Counter()
    for trade, row in zip(made, rows, strict=True):
        state, happened = reference.ending(trade.event)
        assert (row["event"], row["label"] or True) == (trade.event.id, trade.label)
        assert (row["side"] == "buy", row["price"]) == (trade.side > 0, trade.price)
        assert (row["state"], row["outcome"]) == (state, happened)
        if state != "pending":
            assert row["net"] == approx(trade.net(rule, happened))
            assert row["settled_at"] == format_instant(reference.release(trade.event))
            by_time[reference.release(trade.event)] += trade.net(rule, happened)
    totals = list(accumulate((by_time[time] for time in sorted(by_time)), initial=0))
    falls = [high - total for high, total in zip(accumulate(totals, max), totals, strict=True)]
    assert [point.net for point in result.curve] == approx(totals[1:])
    assert (result.net, result.gross - result.costs) == approx((totals[-1], totals[-1]))
    assert (result.max_drawdown, result.peak_capital) == approx((max(falls), peak))
    for test in filter(None, [result.test, result.comparison]):
        assert (test.interval is None) == (test.p_value is None) == (test.reason is not None)


class EarlyMarket(RandomMarket):
    """Its origins pass long before its events close, so some periods are sealed."""

    def _plan(self):
        return super()._plan() | {
            "lead_times": [self.random.choice([1, 2]) * HOUR],
            "ends_at": None,
            "anytime": "range_adaptive",
        }


def test_the_live_interval_ends_where_the_evidence_of_plain_loops_reaches_its_threshold(
    monkeypatch,
):
    show_every_interval(monkeypatch)
    checked = Counter()
    for seed in range(40):
        study, at = EarlyMarket(Random(seed)), HOURS - seed % 7 - 0.5
        found = decisions(scope_at(study, at))
        if found.kind != "anytime":
            continue
        (one, two), reference = study.plan.decision_rules, TradingReference(study, hour(at))
        for test, signed in [
            (found.rules[0].test, [(one, 1)]),
            (found.rules[1].comparison, [(two, 1), (one, -1)]),
        ]:
            periods = reference.periods(*signed)
            assert (test.periods, test.pending_periods) == period_counts(periods)
            assert test.estimate == approx(sum(o.d for own in periods for o in own if o.counted))
            if test.interval:
                unit = max(rule.stake for rule, _ in signed) * len(periods[0])
                options = {"unit": unit, "overlap": found.overlap, "alpha": 0.05 / found.family}
                assert test.interval == approx(
                    bounds(partial(range_adaptive_bound, **options), periods)
                )
                checked.update(
                    all=1, sealed=any(o.standing == "sealed" for own in periods for o in own)
                )
    assert checked["all"] > 10
    assert checked["sealed"] > 1


def test_the_random_markets_reach_every_action_and_state():
    seen = Counter()
    for seed in range(30):
        for result in decisions(scope_at(RandomMarket(Random(seed)), HOURS - 2)).rules:
            seen += Counter(result.origins) + Counter(result.trades)
    assert set(seen) == {*result.origins, *result.trades}
    assert min(seen["settled"], seen["over_capital"]) > 30
