"""The forms that hubs' and ForecastBench's files take."""

import json

import polars as pl
import pytest
from pytest import approx

from forecast_ledger import Refusal, score
from forecast_ledger.importers.options import read_history
from tests.support.file_commands import write
from tests.support.simulated.benchmark_files import forecastbench, hub, model_output, oracle


def briers(board):
    return {row.model: row.scores["brier"] for row in board.models}


def respell(folder, *pairs):
    for path in (path for path in folder.rglob("*") if path.is_file()):
        for old, new in pairs:
            path.write_text(path.read_text().replace(old, new))


def test_no_model_vanishes_for_the_format_of_its_file(tmp_path):
    hub(tmp_path, 2020), model_output(tmp_path, 2020), oracle(tmp_path, 2020, "up")
    path = model_output(tmp_path, 2020, "arrow-m")
    pl.read_csv(path, infer_schema=False).write_ipc(path.with_suffix(".arrow"))
    path.unlink()
    write(path.parent, "README.md", "About")
    assert briers(score(tmp_path)) == approx({"team-m": 0.14, "arrow-m": 0.14})
    write(path.parent, "2020-01-17-arrow-m.rds", b"\0\0")
    with pytest.raises(Refusal, match=r"arrow-m\.rds"):
        score(tmp_path)


def test_a_time_series_stands_in_for_an_oracle(tmp_path):
    hub(tmp_path, 2020), model_output(tmp_path, 2020)
    series = "date,location,observation\n2020-01-10,01,down\n2020-01-17,01,up\n"
    write(tmp_path, "target-data/time-series.csv", series)
    assert briers(score(tmp_path)) == approx({"team-m": 0.14})
    respell(tmp_path, ("01,down", "01,3"), ("01,up", "01,10"))
    bins = {"down": "[0,5)", "flat": "[5,10)", "up": "[10,Inf)"}
    respell(tmp_path / "hub-config", *bins.items())
    respell(tmp_path / "model-output", *((old, f'"{new}"') for old, new in bins.items()))
    assert briers(score(tmp_path)) == approx({"team-m": 0.14})


def test_a_monthly_target_is_due_at_the_end_of_its_month(tmp_path):
    config = hub(tmp_path, 2020) / "hub-config/tasks.json"
    tasks = json.loads(config.read_text().replace("week", "month"))
    del tasks["rounds"][0]["model_tasks"][0]["task_ids"]["target_end_date"]
    write(tmp_path, config, tasks), model_output(tmp_path, 2020)
    series = "date,location,observation\n2020-01-10,01,down\n2020-02-10,01,up\n"
    write(tmp_path, "target-data/time-series.csv", series)
    assert briers(score(tmp_path, at="2020-03-01T05:00:00Z")) == approx({"team-m": 0.14})
    assert score(tmp_path, at="2020-03-01T04:00:00Z").origins["scored"] == 0


@pytest.mark.parametrize("year", [2020, 2099])
def test_forecastbench_is_scored_as_of_its_last_outcome_on_any_day(tmp_path, year):
    forecastbench(tmp_path, year)
    board = score(tmp_path)
    assert board.as_of.at.isoformat() == f"{year}-08-20T23:59:59+00:00"
    assert briers(board) == approx({"Lab/big": 0.01})  # The market resolved before it was due.
    assert briers(score(tmp_path, at="2100-01-01T00:00:00Z")) == approx({"Lab/big": 0.025})


def test_a_question_keeps_its_background(tmp_path):
    questions, *_ = forecastbench(tmp_path, 2020)
    respell(tmp_path, ('"As published"', '"As published", "background": "It fell in May."'))
    history, _ = read_history([questions], {})
    criteria = history.events["resolution_rule.criteria"]
    assert set(criteria) == {"As published\n\nBackground: It fell in May."}
