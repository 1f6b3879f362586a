"""The intervals for net cover what a rule is expected to earn, and find a real edge."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from forecast_ledger.analysis.trading.decisions import decisions
from tests.support.simulated.array_studies import ArrayStudy, instant
from tests.support.simulated.markets import rule

EXACT = {"anytime": "range_adaptive"}


class ArrayMarket(ArrayStudy):
    def __init__(self, days, stated, prices, plan=None, **options):
        # In a live study every quote dates from day -1.
        trading = rule(margin=0, cost=0, stake=10, max_quote_age="P3000D")
        plan = {"decision_rules": [trading], **(plan or {})}
        super().__init__(days, {"a": stated}, plan, **options)
        quotes = {
            "event": np.arange(len(days)),
            "version": np.ones(len(days)),
            "issued_at": instant(days),
            "probability": [None] * len(days),
            "probabilities": [f'{{"bid":[{price}],"ask":[{price}]}}' for price in prices],
        }
        market = dict.fromkeys(["model", "model_version", "data_version"], ("market",))
        self._enter(-1, versions=market, forecasts=quotes)

    def found(self, day=None):
        return decisions(self.scope(day)).rules[0].test


def world(seed, days, *, edge, per_day=3):
    """A day's outcomes share their luck. The model always sees 0.1, of which `edge` is real."""
    random = np.random.default_rng(seed)
    prices, sides = random.uniform(0.2, 0.8, days * per_day), random.choice([-1, 1], days)
    sides, luck = sides.repeat(per_day), random.random(days).repeat(per_day)
    happened = (luck < prices + edge * sides).astype(int)
    return np.arange(days).repeat(per_day), prices + 0.1 * sides, prices, happened


@pytest.mark.parametrize("method", ["range_adaptive", "asymptotic"])
def test_reading_a_fair_market_again_and_again_rarely_finds_a_profit(method):
    alarms = 0
    for seed in range(40):
        days, stated, prices, happened = world(seed, 200, edge=0)
        study = ArrayMarket(days, stated, prices, {"anytime": method})
        for first in range(0, 600, 60):
            study.resolve(happened[first : first + 60], events=range(first, first + 60))
            if study.found().finding:
                alarms += 1
                break
    assert alarms <= 3


@pytest.mark.parametrize(
    ("mode", "method"),
    [("live", "range_adaptive"), ("live", "asymptotic"), ("retrospective", "asymptotic")],
)
def test_a_real_edge_is_found_and_covered(mode, method):
    days, stated, prices, happened = world(1, 1000, edge=0.1)
    test = (
        ArrayMarket(days, stated, prices, {"anytime": method}, mode=mode).resolve(happened).found()
    )
    assert (test.finding, test.periods, test.origins) == ("gain", 1000, 3000)
    assert 0 < test.interval[0] < 0.1 * 10 * 3000 < test.interval[1]


def test_the_fixed_sample_interval_is_the_cosine_one():
    days, stated, prices, happened = world(2, 125, edge=0.05)
    test = ArrayMarket(days, stated, prices, mode="retrospective").resolve(happened).found()
    nets = (10 * np.sign(stated - prices) * (happened - prices)).reshape(125, 3).sum(axis=1)
    waves = np.cos(np.pi * np.outer(np.arange(1, 11), np.arange(125) + 0.5) / 125)
    error = np.sqrt(125 * np.mean(2 / 125 * (waves @ nets) ** 2))
    assert test.interval == approx(stats.t.interval(0.95, 10, nets.sum(), error))
    assert test.p_value == approx(2 * stats.t.sf(abs(nets.sum()) / error, 10))


@pytest.mark.parametrize("mode", ["live", "retrospective"])
def test_voiding_a_rules_losses_buys_no_finding(mode):
    days, stated, prices, happened = world(3, 400, edge=0)
    lost = (stated > prices) != happened
    sent = np.where(lost & (np.arange(1200) % 2 == 0), None, happened)
    test, trusting = (
        ArrayMarket(days, stated, prices, plan, mode=mode).resolve(sent).found()
        for plan in ({}, {"unsettled": "ignored"})
    )
    assert (test.finding, trusting.finding) == (None, "gain")
    assert (test.withheld.code, test.withheld.count) == (
        "unsettled_origins",
        list(sent).count(None),
    )


def test_a_test_that_cannot_be_made_says_why():
    days, sure, even = np.arange(80), np.full(80, 0.9), np.full(80, 0.5)
    for plan, options, reason in [
        ({}, {"mode": "retrospective"}, "zero_variance"),
        ({"anytime": "asymptotic"}, {"horizon": 5}, "insufficient_data"),
        ({"max_overlap": 2, **EXACT}, {"horizon": 3}, "overlap_exceeded"),
    ]:
        study = ArrayMarket(days, sure, even, plan, **options)
        assert study.found(0.5).reason == "no_data"
        test = study.resolve([1] * 80).found()
        assert (test.reason, test.interval, test.estimate) == (reason, None, 400)
