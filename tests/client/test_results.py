"""Results as people read them, and as tables."""

import csv
import io
import json
import random

import pytest

from tests.support.studies import Study, event, forecast, history, ok, outcome


@pytest.fixture(scope="module")
def study(server):
    draw = random.Random(1)
    chances = [draw.betavariate(0.2, 0.2) for _ in range(80)]
    models = {
        "sharp": chances,
        "contrary": [1 - chance for chance in chances],
        "dropout": chances[:8],
    }
    return history(server, [draw.random() < chance for chance in chances], models)


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_the_board_says_who_is_best_and_what_that_rests_on(run, client, study):
    text = run(f"leaderboard {study.id}").stdout
    sharp, contrary = (line.split() for line in text.splitlines()[8:10])
    brier = study.board()["models"][0]["scores"]["brier"]
    assert sharp[:5] == ["1", "1", "sharp", "(best)", f"{brier:.4f}"]
    assert (sharp[-2], contrary[:2], contrary[-2]) == ("better", ["2", "2"], "worse")
    for said in (
        "NOT PRE-REGISTERED",
        "sharp is the best ranked model.",
        "Claims about rank hold at 95%.",
        "Shown to beat the benchmark: sharp.",
        "rest on 80 periods and hold for one look. They are not confirmatory.",
        "dropout  It forecast too few origins     10.0%",
    ):
        assert said in text
    assert text.splitlines()[:-1] == repr(client.leaderboard(study.id)).splitlines()[:-1]


def test_a_lead_that_may_be_luck_is_not_called(client, server):
    draw = random.Random(2)
    models = {name: [draw.uniform(0.45, 0.55) for _ in range(40)] for name in "ab"}
    text = str(client.leaderboard(history(server, [True, False] * 20, models).id))
    assert "leads; the data cannot tell it from" in text
    assert "No model is shown to beat the benchmark." in text
    assert "the best" not in text


def test_a_verdict_that_is_missing_has_its_reason(client, server):
    study = history(server, [True], {"a": [0.0], "b": [0.5]}, {"primary_score": "log"})
    text = str(client.leaderboard(study.id))
    assert "Infinity" in text
    assert "No verdict for a: a loss is infinite." in text
    assert "the best" not in text


def test_results_with_nothing_scored_print_in_every_format(run, server):
    study = history(server, [None], {"a": [0.5], "b": [0.5]})
    for command in ("leaderboard {}", "compare {}", "compare {} a b", "calibration {} a"):
        assert "As of entry" in run(command.format(study.id)).stdout
        assert json.loads(run(f"{command.format(study.id)} --format json").stdout)["as_of"]
        assert "pre_registered" in run(f"{command.format(study.id)} --format csv").stdout


def test_compare_takes_two_models_one_or_none(run, study):
    pair = json.loads(run(f"compare {study.id} sharp contrary --variance hln --format json").stdout)
    query = {"a": "sharp", "b": "contrary", "variance": "hln", **pair["as_of"]}
    assert pair == ok(study.get("comparison", **query))
    assert "sharp is better" in run(f"compare {study.id} sharp contrary").stdout
    [row] = rows_of(run(f"compare {study.id} contrary --format csv"))
    assert (row["b"], row["diebold_mariano_better"]) == ("'@benchmark", "'@benchmark")
    assert 0 < float(row["diebold_mariano_interval_lower"]) < float(row["mean_difference"])
    [row] = rows_of(run(f"compare {study.id} --format csv"))
    assert (row["a"], row["b"], row["better"]) == ("sharp", "contrary", "sharp")
    assert "for one pair" in run(f"compare {study.id} --score log", status=2).stderr


def test_calibration_shows_the_parts_of_the_score_and_the_bins(run, study):
    corp = ok(study.get("calibration", model="sharp"))["corp"]
    assert f"miscalibration  {corp['mcb']:.4f}" in run(f"calibration {study.id} sharp").stdout
    bins = rows_of(run(f"calibration {study.id} sharp --bins 4 --format csv"))
    assert [row["upper"] for row in bins] == ["0.25", "0.5", "0.75", "1.0"]
    assert sum(int(row["count"]) for row in bins) == 80


def test_calibration_has_a_table_for_each_label(client, server):
    study = Study(server, mode="retrospective", kind="categorical", outcomes=["wet", "dry"])
    study.send("events", event("e"))
    study.send("forecasts", forecast("e", "m", {"wet": 0.75, "dry": 0.25}))
    study.send("resolutions", outcome("e", "wet"))
    found = client.calibration(study.id, "m", bins=2)
    assert "Outcome wet:" in str(found)
    table = found.to_polars().filter(count=1)
    assert table.select("outcome", "frequency").rows() == [("wet", 1.0), ("dry", 0.0)]
