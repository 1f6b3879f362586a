"""Until an event closes, its probabilities reach only the key that sent them."""

import pytest

from tests.support.studies import DAY, HOUR, Study, event, forecast, outcome, void

SECRET = 0.73519
POOL = {"id": "pool", "kind": "linear", "members": ["m"]}
PATHS = ["", "events", "forecasts", "resolutions", "plans", "leaderboard", "losses", "origins"]


def sealed_study(server, stated, **fields):
    """Its forecasts are past their origin and resolved, and only their closing is still to come."""
    plan = {
        "lead_times": ["P1D"],
        "combinations": [POOL],
        "benchmark": {"kind": "model", "model": "m"},
    }
    study = Study(server, plan, visibility="public", **fields)
    sender = study.acting_as("model", models=["m"])
    study.send("events", *(event(id, study.start + DAY + HOUR, horizon=0 * DAY) for id in "ev"))
    sender.send("forecasts", forecast("e", "m", stated), forecast("v", "m", stated))
    study.travel_to(study.start + 2 * HOUR)
    study.send("resolutions", outcome("e", "x" if fields else True), void("v"))
    return study, sender


@pytest.mark.parametrize(
    ("stated", "fields"),
    [
        (SECRET, {}),
        ({"x": SECRET, "y": 1 - SECRET}, {"kind": "categorical", "outcomes": ["x", "y"]}),
    ],
)
def test_no_other_reader_sees_a_sealed_value(server, stated, fields):
    study, sender = sealed_study(server, stated, **fields)
    field = "probabilities" if fields else "probability"
    readers = [
        study,
        study.using(key=None),
        study.acting_as("model", models=["m"]),
        *(study.acting_as(role) for role in ("organiser", "resolver", "analyst")),
    ]
    for reader in readers:
        for path in PATHS:
            for query in ({}, {"format": "csv"}, {"lead_time": "PT23H"}):
                assert str(SECRET) not in reader.get(path, **query).text
        assert [(row["sealed"], field in row) for row in reader.items("forecasts")] == [
            (True, False)
        ] * 2
    assert [(row["sealed"], row[field]) for row in sender.items("forecasts")] == [
        (False, stated)
    ] * 2

    study.travel_to(study.start + DAY + HOUR)
    assert study.items("forecasts")[0]["sealed"]
    study.travel_to(study.start + 2 * DAY)
    assert study.using(key=None).items("forecasts")[0][field] == stated


def test_no_aggregate_depends_on_a_sealed_value(server):
    def results(stated):
        study, _ = sealed_study(server, stated)
        board = study.board()
        varying = ("study", "plan", "as_of")
        for row in board["models"] + board["unranked"]:
            del row["entered_at"]
        return {name: board[name] for name in board if name not in varying}, study.items("losses")

    assert results(0.01) == results(0.99)


def test_asking_for_the_future_unseals_nothing(server):
    study, _ = sealed_study(server, SECRET)
    assert study.get("forecasts", at="2999-01-01T00:00:00Z").status_code == 422


def test_another_key_cannot_replay_a_receipt(server):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    request = {"body": forecast("e", "m", SECRET), "headers": {"Idempotency-Key": "1"}}
    first = study.acting_as("model", models=["m"]).post("forecasts", **request).json()
    guess = study.post("forecasts", **request).json()
    assert guess["position"] == first["position"] + 1
    assert guess["seed"] != first["seed"]
