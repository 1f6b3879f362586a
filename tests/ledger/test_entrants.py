"""Who stands behind a model, and its retirement."""

import random

import pytest

from tests.support.studies import DAY, Study, by_model, event, forecast, ok, outcome, refused


@pytest.fixture
def study(server):
    study = Study(server, {"combinations": [{"id": "pool", "kind": "linear", "members": ["m"]}]})
    study.send("events", event("a", study.start + DAY), event("b", study.start + 9 * DAY))
    study.entered = study.send("forecasts", forecast("a", "m", 0.8))
    return study


def test_a_later_row_replaces_only_what_it_gives(study):
    own = study.acting_as("model", models=["m"])
    own.send("models", {"owner": "Lab", "description": "A forest", "url": "https://example.org"})
    first = study.send("models", {"model": "idle", "owner": "Lab"})
    assert [own.send("models", {"description": "A net"})["count"] for _ in range(2)] == [1, 0]
    idle, listed = study.items("models")
    assert (idle["forecasts"], idle["entered_at"]) == (0, None)
    assert listed == {
        "model": "m",
        "owner": "Lab",
        "description": "A net",
        "url": "https://example.org",
        "forecasts": 1,
        "entered_at": study.entered["recorded_at"],
        "retired": False,
        "retired_at": None,
    }
    [then] = study.items("models", model="m", position=first["position"])
    assert then["description"] == "A forest"


def test_what_cannot_be_said_of_a_model(study):
    study.send("models", {"model": "m", "owner": "Lab"})
    for row, status, fault in [
        ({"model": "m"}, 422, ("owner", "missing")),
        ({"model": "m", "url": "javascript:alert(1)"}, 422, ("url", "invalid_text")),
        ({"model": "m", "owner": "Another"}, 409, ("owner", "already_defined")),
        ({"model": "pool", "owner": "Lab"}, 409, ("model", "id_taken")),
    ]:
        assert refused(study.post("models", row), status) == [(0, *fault)]
    rival = study.acting_as("model", models=["rival"])
    retiring = rival.post("models", {"model": "m", "retired": True})
    assert refused(retiring, 403) == [(0, "model", "wrong_model")]


def test_a_retired_model_owes_and_sends_nothing_and_keeps_its_record(study):
    receipt = study.send("models", {"model": "m", "retired": True})
    study.send("models", {"model": "m", "retired": False, "description": "Back?"})
    assert study.items("models")[0]["retired_at"] == receipt["recorded_at"]
    assert study.items("events", state="owed", model="m") == []
    sent = study.post("forecasts", forecast("b", "m", 0.5), params={"late": "skip"})
    assert refused(sent, 409) == [(0, "model", "model_retired")]
    study.travel_to(study.start + 3 * DAY)
    study.send("resolutions", outcome("a", True))
    assert by_model(study.board())["m"]["scores"]["brier"] == pytest.approx(0.04)


def test_the_board_says_who_entered_when_and_how_many_each_owner_tried(study):
    study.send("forecasts", forecast("a", "second", 0.6))
    study.send("models", *({"model": id, "owner": "Lab"} for id in ("m", "second", "idle")))
    retired = study.send("models", {"model": "second", "retired": True})
    study.travel_to(study.start + 3 * DAY)
    study.send("resolutions", outcome("a", True))
    board = study.board()
    rows = by_model(board)
    assert (rows["m"]["owner"], rows["m"]["entered_at"]) == ("Lab", study.entered["recorded_at"])
    assert (rows["m"]["retired_at"], rows["second"]["retired_at"]) == (None, retired["recorded_at"])
    assert board["models_tried"] == {"Lab": 2}
    page = study.server.get(f"/studies/{study.id}").text
    assert ("several models: Lab (2)." in page, "Retired: second." in page) == (True, True)


@pytest.mark.parametrize(
    ("retires", "last_forecast", "better"), [(False, 99, None), (True, 99, "a"), (True, 299, None)]
)
def test_retiring_ends_the_gaps_that_count_as_skips(server, retires, last_forecast, better):
    """`a` beats `b` for 100 days. Had it then taken the benchmark's forecast, it would trail."""
    seeded, study = random.Random(1), Study(server, {"min_coverage": 0})
    happened = {f"e{day}": seeded.random() < 0.5 for day in range(300)}
    study.send("events", *(event(id, study.start + (n + 1) * DAY) for n, id in enumerate(happened)))

    def sure(model, confidence, ids):
        stated = {id: confidence + seeded.uniform(-0.04, 0.04) for id in ids}
        return [forecast(id, model, p if happened[id] else 1 - p) for id, p in stated.items()]

    own = dict.fromkeys([*list(happened)[:100], f"e{last_forecast}"])
    study.send("forecasts", *sure("a", 0.95, own), *sure("b", 0.65, happened))
    study.travel_to(study.start + 100 * DAY + DAY / 2)
    if retires:
        study.send("models", {"model": "a", "retired": True})
    study.travel_to(study.start + 400 * DAY)
    study.send("resolutions", *(outcome(*item) for item in happened.items()))
    compared = ok(study.get("comparison", a="a", b="b"))
    assert compared["better"] == better
    assert better or compared["withheld"]["code"] == "skipped_origins"
