"""No hidden clipping, imputation or dropped row. An undefined number is null with a reason."""

from pytest import approx

from tests.support.studies import Study, forecast, history, refused


def test_no_clip_means_none(server):
    [row] = history(server, [True], {"m": [1e-300]}).board()["models"]
    assert (row["scores"]["log"], row["clipped"]) == (approx(690.7755279), 0)


def test_values_are_stored_as_sent_and_divided_by_their_sum_when_scored(server):
    stated = {"x": 0.502, "y": 0.502}
    study = history(server, ["x"], {"m": [stated]}, kind="categorical", outcomes=["x", "y"])
    assert study.items("forecasts")[0]["probabilities"] == stated
    assert study.board()["models"][0]["scores"]["brier"] == 0.5


def test_a_missing_label_is_refused_and_not_taken_for_zero(server):
    study = history(server, [None], {}, kind="categorical", outcomes=["x", "y", "z"])
    response = study.post("forecasts", forecast("e0", "m", {"x": 0.5, "y": 0.5}))
    assert refused(response, 422) == [(0, "probabilities", "missing_label")]


def test_with_nothing_scored_every_null_has_a_reason(server):
    assert Study(server).board()["models"] == []
    for study in (
        history(server, [None], {"m": [0.8]}),
        history(server, [True], {"m": [0]}, weights=[0]),
    ):
        board = study.board()
        [row] = board["models"]
        assert (row["rank"], row["scores"], row["skill"]) == (
            None,
            *[{"brier": None, "log": None}] * 2,
        )
        assert row["reasons"]["scores.log"] == row["reasons"]["skill.brier"] == "no_data"
        assert board["benchmark"]["reasons"]["scores.brier"] == "no_data"


def test_skill_against_an_infinite_loss_is_null_with_a_reason(server):
    plan = {"benchmark": {"kind": "constant", "probability": 0}}
    board = history(server, [True], {"m": [0.8]}, plan).board()
    assert board["benchmark"]["scores"]["log"] == "Infinity"
    assert board["models"][0]["reasons"]["skill.log"] == "infinite_loss"


def test_csv_is_whole_unless_a_limit_is_asked_for(server):
    study = history(server, [True] * 1005, {model: [0.8] * 1005 for model in "abcdefghij"})
    counts = {
        "events": 1005,
        "resolutions": 1005,
        "origins": 1005,
        "forecasts": 10_050,
        "losses": 10_050,
    }
    for path, count in counts.items():
        rows = study.csv(path)
        assert (len(rows), rows[-1]["pre_registered"]) == (count, "false")
    first = study.get("losses", format="csv", limit=10_000)
    rest = server.get(first.links["next"]["url"])
    assert (len(rest.text.splitlines()), rest.links) == (51, {})
