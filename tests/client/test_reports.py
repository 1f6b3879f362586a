"""What-ifs, conditional skill, sensitivity and the report, from Python and the command line."""

import pytest
from pytest import approx

from tests.http.api.test_conditional import regimes, study_of


@pytest.fixture(scope="module")
def study(server):
    y, models, x = regimes(300)
    return study_of(server, y, models, {"x": x})


def test_the_client(client, study):
    board = client.leaderboard(study.id, primary_score="log", clip=0.2, benchmark=0.4)
    assert (board.exploratory, board.plan.clip, board.what_if["clip"].locked) == (True, 0.2, None)
    test = client.conditional(study.id, "a", "b", covariate="x")
    assert test.to_columns()["covariate"] == [None, "x"]
    assert test.to_columns()["break_even"][1] == approx(5, abs=1)
    assert client.sensitivity(study.id).to_columns()["kind"][:2] == ["score", "matching"]
    report = client.report(study.id, benchmark="b")
    served = study.get("report", format="markdown", benchmark="b", at=report.as_of.at.isoformat())
    assert str(report) == served.text
    assert "## When each model wins" in served.text


def test_the_commands(run, study):
    board = run(f"leaderboard {study.id} --benchmark base-rate --clip 0.2").stdout
    assert "EXPLORATORY" in board
    assert "against the base rate, with log loss clipped at 0.2" in board
    assert "The fit favours 'a' when 'x' is below" in run(f"conditional {study.id} a b").stdout
    assert "With benchmark fill matching" in run(f"sensitivity {study.id}").stdout
    assert run(f"report {study.id}").stdout.startswith("# A test\n\n> Not pre-registered.")
    assert '"models_tried": 2' in run(f"report {study.id} --format json").stdout
