"""Forecasts sent as odds or as quotes."""

import json

import pytest
from pytest import approx

from tests.support.simulated.markets import odds, priced, quote
from tests.support.studies import (
    DAY,
    PLAN,
    Study,
    by_model,
    event,
    forecast,
    ok,
    outcome,
    refused,
)

LABELS = ["home", "draw", "away"]
BOOK = {"home": 2.6, "draw": 2.4, "away": 4.3}
VALUES = ("probability", "probabilities", "odds", "bid", "ask")


def match(server, plan=None):
    study = Study(server, plan, mode="retrospective", kind="categorical", outcomes=LABELS)
    study.send("events", event("e"), event("cup", outcomes=["us", "them"]))
    return study


def coin(server, plan=None):
    study = Study(server, plan, mode="retrospective")
    study.send("events", event("e"))
    return study


def values(rows):
    return [{name: row[name] for name in VALUES if name in row} for row in rows]


def test_each_plan_removes_the_margin_by_its_own_method(server):
    study = match(server)
    ok(study.post("plans", PLAN | {"margin_removal": "shin"}))
    study.send("forecasts", odds("e", away=4.3, home=2.6, draw=2.4))
    study.send("resolutions", outcome("e", "draw"))
    for plan, wanted in [(1, (0.372026, 0.403028, 0.224946)), (2, (0.372994, 0.404779, 0.222227))]:
        [loss] = study.items("losses", plan=plan)
        assert [loss["probabilities"][label] for label in LABELS] == approx(wanted, abs=5e-7)
        assert loss["position"] == 3
    assert values(study.items("forecasts")) == [{"odds": BOOK}]


@pytest.mark.parametrize(("method", "implied"), [("proportional", 0.72), ("shin", 0.75 - 1 / 48)])
def test_a_bookmaker_is_a_benchmark_and_a_member_of_a_pool(server, method, implied):
    pool = {"id": "pool", "kind": "linear", "members": ["book", "market"]}
    plan = {"benchmark": {"kind": "model", "model": "book"}, "combinations": [pool]}
    study = coin(server, plan | {"margin_removal": method})
    study.send("forecasts", odds("e", yes=4 / 3, no=24 / 7), quote("e", 0.5, 0.6))
    study.send("resolutions", outcome("e", False))
    board = study.board()
    assert board["benchmark"]["scores"]["brier"] == approx(implied**2)
    assert by_model(board)["market"]["scores"]["brier"] == approx(0.55**2)
    assert by_model(board)["pool"]["scores"]["brier"] == approx(((implied + 0.55) / 2) ** 2)


def test_every_form_is_listed_as_sent_by_a_process_that_loads_it(server, other_server):
    binary, labelled = coin(server), match(server)
    sent = {
        binary: [
            forecast("e", "a", 0.3),
            odds("e", no=2, yes=1.85),
            quote("e", 0, 1e-7),
            forecast("e", "b", 1),
        ],
        labelled: [
            odds("cup", them=1.5, us=2.5),
            forecast("e", "a", {"home": 0.5, "draw": 0.25, "away": 0.25}),
            quote("e", dict.fromkeys(LABELS, 0.3), dict.fromkeys(LABELS, 0.4)),
            odds("e", **BOOK),
            forecast("cup", "a", {"us": 0.9, "them": 0.1}),
        ],
    }
    for study, rows in sent.items():
        study.send("forecasts", *rows)
        study.send("resolutions", outcome("e", True if study is binary else "home"))
        other = study.using(server=other_server)
        assert values(study.items("forecasts")) == values(other.items("forecasts")) == values(rows)
        assert study.items("losses") == other.items("losses")
    table = binary.csv("forecasts")
    assert [row["probability"] for row in table] == ["0.3", "", "", "1.0"]
    assert json.loads(table[1]["odds"]) == {"yes": 1.85, "no": 2}


def test_prices_and_even_their_form_are_sealed_until_the_event_closes(server):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    sender = study.acting_as("model", models=["book", "market"])
    rows = [odds("e", yes=1.2345, no=4.321), quote("e", 0.6789, 0.7891)]
    sender.send("forecasts", *rows)
    assert values(sender.items("forecasts")) == values(rows)
    assert values(study.items("forecasts")) == [{}, {}]
    for path, query in [("forecasts", {"format": "csv"}), ("export", {})]:
        text = study.get(path, **query).content.decode(errors="replace")
        assert not any(secret in text for secret in ("1.2345", "0.6789", '"odds"', ",bid"))
    study.travel_to(study.start + 2 * DAY)
    assert values(study.items("forecasts")) == values(rows)


def test_bad_prices_are_refused_with_their_cause(server):
    even, thirds = {"yes": 2, "no": 2}, dict.fromkeys(LABELS, 0.3)
    cases = {
        coin(server): [
            ({"odds": {"yes": 150, "no": -200}}, "odds.no", "invalid_odds"),
            ({"odds": {"yes": 1, "no": 9}}, "odds.yes", "invalid_odds"),
            ({"odds": {"yes": 110, "no": 120}}, "odds", "bad_sum"),
            ({"odds": {"Yes": 2, "no": 2}}, "odds", "unknown_label"),
            ({"odds": 1.9}, "odds", "wrong_type"),
            ({"odds": even, "probability": 0.5}, "odds", "not_allowed"),
            ({"odds": even, "bid": 0}, "odds", "not_allowed"),
            ({"bid": 0.4, "ask": 0.5, "probability": 0}, "bid", "not_allowed"),
            ({"bid": 0}, "ask", "missing"),
            ({"bid": 0.6, "ask": 0.5}, "bid", "crossed_quote"),
            ({"bid": 0.5, "ask": 55}, "ask", "invalid_price"),
            ({"bid": "0.5", "ask": 0.6}, "bid", "invalid_number"),
            ({"bid": {"yes": 0.5}, "ask": 0.6}, "bid", "wrong_type"),
        ],
        match(server): [
            ({"odds": {"home": 2, "away": 2}}, "odds", "missing_label"),
            ({"bid": 0.3, "ask": 0.4}, "bid", "wrong_type"),
            ({"bid": thirds, "ask": thirds | {"draw": 0.29}}, "bid", "crossed_quote"),
            ({"bid": thirds, "ask": thirds | {"draw": 2}}, "ask.draw", "invalid_price"),
            (dict.fromkeys(["bid", "ask"], dict.fromkeys(LABELS, 0)), "ask", "bad_sum"),
        ],
    }
    for study, faults in cases.items():
        for fields, field, code in faults:
            response = study.post("forecasts", [priced("e", "m", **fields)])
            assert refused(response, 422) == [(0, field, code)]
        assert study.counts()["forecasts"] == 0
