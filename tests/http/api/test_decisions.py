"""Decision rules, through the HTTP interface."""

from itertools import accumulate

import pytest
from pytest import approx

from tests.support.simulated.markets import counted, first_rule, odds, quote, rule, traded
from tests.support.studies import (
    DAY,
    HOUR,
    PAST,
    PLAN,
    Study,
    correction,
    dispute,
    event,
    forecast,
    iso,
    ok,
    outcome,
    refused,
    void,
)

Y = [1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 1]
A = [0.6, 0.4, 0.4, 0.7, 0.55, 0.2, 0.65, 0.7, 0.35, 0.9, 0.3, 0.45]


def made(study, **query):
    return [(row["event"], row["side"]) for row in study.items("trades", **query)]


def test_the_worked_example(server):
    study = traded(server, Y, A)
    positions = [1, -1, -1, 1, 0, -1, 1, 1, -1, 1, -1, 0]
    profits = [0.48, 0.48, -0.52, 0.48, 0.48, 0.48, -0.52, -0.52, 0.48, 0.48]
    assert made(study) == [(f"e{i}", [0, "buy", "sell"][p]) for i, p in enumerate(positions) if p]
    assert [row["net"] for row in study.items("trades", limit=3)] == approx(profits)
    found = first_rule(study)
    totals = {
        "gross": 2,
        "costs": 0.2,
        "net": 1.8,
        "net_at_double_costs": 1.6,
        "mean_net": 0.15,
        "max_drawdown": 1.04,
        "break_even_cost": 0.2,
        "hit_rate": 0.7,
        "turnover": 5,
        "contracts": 10,
        "peak_capital": 0.52,
        "capital_in_use": 0,
    }
    assert {name: found[name] for name in totals} == approx(totals)
    assert counted(found["origins"]) == {"no_edge": 2, "traded": 10}
    assert [point["net"] for point in found["curve"]] == approx(list(accumulate(profits)))
    assert found["curve"][0]["at"] == iso(PAST + DAY)
    assert found["test"]["interval"][0] < 0 < found["net"] < found["test"]["interval"][1]
    [row] = study.csv("decisions")
    assert (row["rule"], float(row["net"])) == ("value", approx(1.8))


def test_an_edge_equal_to_the_margin_is_no_trade_however_floats_round(server):
    assert 0.55 - 0.5 - 0.02 > 0.03
    study = traded(server, [1, 1, 1], [0.55, 0.45, 0.550001], rule(margin=0.03))
    assert made(study) == [("e2", "buy")]


def test_with_no_trades_net_is_zero_and_the_rest_is_null_with_a_reason(server):
    found = first_rule(traded(server, [1, 0], [0.5, None]))
    assert (found["net"], found["break_even_cost"], found["curve"]) == (0, None, [])
    assert found["reasons"] == {"hit_rate": "no_trades", "break_even_cost": "no_trades"}
    assert found["test"]["reason"] == "no_trades"
    assert counted(found["origins"]) == {"no_forecast": 1, "no_edge": 1}


def test_a_study_with_no_rules_or_no_events_has_an_empty_answer(server):
    bare = Study(server)
    assert (ok(bare.get("decisions"))["rules"], bare.items("trades")) == ([], [])
    assert bare.csv("decisions") == bare.csv("trades") == []
    assert first_rule(Study(server, {"decision_rules": [rule(capital=1)]}))["net"] == 0


def test_a_void_returns_the_stake_and_keeps_its_cost_and_a_correction_restates(server):
    study = traded(server, [1, 1, 1, 1, None], [0.9] * 5, rule(stake=100))
    changes = [void("e1"), outcome("e2", False), dispute("e3")]
    study.send("resolutions", *map(correction, changes))
    assert [row["net"] for row in study.items("trades")] == [48, -2, -52, None, None]
    found = first_rule(study)
    assert counted(found["trades"]) == {"settled": 2, "void": 1, "pending": 2}
    assert (found["gross"], found["costs"], found["capital_in_use"]) == (0, 6, 104)
    assert made(study, state="void") == made(study, event="e1") == [("e1", "buy")]


def test_capital_is_tied_up_until_the_outcome_is_due(server):
    study = traded(server, [1] * 6, [0.9] * 6, rule(stake=100, capital=104), horizon=3 * DAY)
    assert [id for id, _ in made(study)] == ["e0", "e1", "e3", "e4"]
    found = first_rule(study)
    assert (found["peak_capital"], found["refused_trades"]) == (104, 2)
    assert counted(found["origins"]) == {"traded": 4, "over_capital": 2}


def test_only_a_fresh_quote_from_before_the_origin_is_traded(server):
    rules = [rule(max_quote_age="PT3H"), rule("slow", delay="PT1H"), rule("short", sides="sell")]
    study = Study(server, {"decision_rules": rules, "lead_times": ["PT1H"]}, mode="retrospective")
    ids = ["fresh", "late", "odds", "stale"]
    study.send("events", *map(event, ids))

    def before(hours):
        return {"issued_at": iso(PAST - hours * HOUR)}

    study.send(
        "forecasts",
        *(forecast(id, "a", 0.9, **before(1)) for id in ids),
        forecast("fresh", "a", 0.1, **before(2)),
        quote("fresh", 0.4, 0.6, **before(1)),
        quote("fresh", 0.01, **before(0.5)),
        quote("late", 0.5),
        quote("odds", 0.5, **before(2)),
        odds("odds", "market", yes=2, no=2) | before(1),
        quote("stale", 0.5, **before(5)),
    )
    trades = [(row["rule"], row["event"], row["price"]) for row in study.items("trades")]
    assert trades == [("value", "fresh", 0.6), ("slow", "fresh", 0.4)]
    assert counted(first_rule(study)["origins"]) == {"traded": 1, "no_quote": 3}


def test_each_label_is_a_contract_and_the_largest_edge_gets_the_capital(server):
    plan = {"decision_rules": [rule(cost=0), rule("poor", cost=0, capital=0.5)]}
    study = Study(server, plan, mode="retrospective", kind="categorical", outcomes=list("xyz"))
    study.send("events", event("e"))
    bid, ask = {"x": 0.3, "y": 0.6, "z": 0.05}, {"x": 0.35, "y": 0.65, "z": 0.1}
    study.send(
        "forecasts", forecast("e", "a", {"z": 0.1, "y": 0.3, "x": 0.6}), quote("e", bid, ask)
    )
    study.send("resolutions", outcome("e", "x"))
    assert [(t["rule"], t["label"], t["side"], t["net"]) for t in study.items("trades")] == [
        ("value", "y", "sell", approx(0.6)),
        ("value", "x", "buy", approx(0.65)),
        ("poor", "y", "sell", approx(0.6)),
    ]


def test_a_live_trade_is_sealed_and_then_survives_an_outcome_known_early(server):
    study = Study(server, {"decision_rules": [rule()], "lead_times": ["PT2H"]})
    closes, ids = study.start + DAY, ["decided", "leaked"]
    study.send("events", *(event(id, closes) for id in ids))
    study.send("forecasts", *(r for id in ids for r in (forecast(id, "a", 0.9), quote(id, 0.5))))
    study.send("resolutions", outcome("decided", True))
    study.travel_to(closes - HOUR)
    assert (made(study), counted(first_rule(study)["origins"])) == ([], {"open": 2})
    study.travel_to(closes + 2 * DAY)
    study.send("resolutions", outcome("leaked", True, known_at=iso(closes - 3 * HOUR)))
    found = first_rule(study)
    assert counted(found["origins"]) == {"already_resolved": 1, "traded": 1}
    assert (counted(found["trades"]), found["net"]) == ({"known_early": 1}, -0.02)


def test_findings_are_corrected_for_the_rules_of_every_plan(server):
    outcomes = [int(i * 7 % 10 < 7 and i % 13 > 0) for i in range(300)]
    rules = [rule(), rule("wrong", model="@benchmark", comparator="value")]
    benchmark = {"benchmark": {"kind": "constant", "probability": 0.1}}
    study = traded(server, outcomes, [0.7] * 300, *rules, plan=benchmark)
    good, bad = ok(study.get("decisions"))["rules"]
    assert (good["test"]["finding"], bad["test"]["finding"]) == ("gain", "loss")
    assert good["test"]["interval"][0] < good["net"] < good["test"]["interval"][1]
    assert bad["comparison"]["estimate"] == approx(bad["net"] - good["net"])
    tests = [good["test"], bad["test"], bad["comparison"]]
    ratios = [test["adjusted_p_value"] / test["p_value"] for test in tests]
    assert (max(ratios), min(ratios) < 3) == (approx(3), True), "Holm's method"
    assert (len(good["curve"]), good["curve"][-1]["net"]) == (200, good["net"])
    ok(study.post("plans", PLAN | {"decision_rules": [rule("one"), rule("two")]}))
    later = ok(study.get("decisions"))
    assert later["family"] == 5
    assert later["rules"][0]["test"]["adjusted_p_value"] > good["test"]["adjusted_p_value"]


def test_each_lead_time_of_a_rule_is_one_more_test(server):
    outcomes = [int(i * 7 % 10 < 7 and i % 13 > 0) for i in range(300)]
    study = traded(server, outcomes, [0.7] * 300, plan={"lead_times": ["PT0S", "PT1H", "PT2H"]})
    found = ok(study.get("decisions"))
    test = found["rules"][0]["test"]
    assert (found["family"], test["adjusted_p_value"]) == (3, approx(3 * test["p_value"]))


@pytest.mark.parametrize(
    ("rules", "field", "code"),
    [
        ([rule(), rule()], "1.id", "id_taken"),
        ([rule(comparator="value")], "0.comparator", "unknown_rule"),
        ([rule(market="pool")], "0.market", "not_allowed"),
        ([rule(model="@best")], "0.model", "invalid_text"),
        ([rule(cost=2)], "0.cost", "out_of_range"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(server, rules, field, code):
    pool = {"id": "pool", "kind": "linear", "members": ["a", "b"]}
    response = Study(server).post("plans", PLAN | {"combinations": [pool], "decision_rules": rules})
    assert refused(response, 422) == [(None, f"decision_rules.{field}", code)]


def test_the_trades_of_an_unknown_rule_are_refused(server):
    assert refused(Study(server).get("trades", rule="x"), 422) == [(None, "rule", "unknown_rule")]


def test_by_default_a_quote_from_over_a_period_ago_is_not_traded(server):
    study = Study(server, {"decision_rules": [rule()]}, mode="retrospective")
    ages = {"recent": 23 * HOUR, "old": 25 * HOUR}
    study.send("events", *map(event, ages))
    quotes = (quote(id, 0.5, issued_at=iso(PAST - age)) for id, age in ages.items())
    study.send("forecasts", *quotes, *(forecast(id, "a", 0.9) for id in ages))
    assert [row["event"] for row in study.items("trades")] == ["recent"]
