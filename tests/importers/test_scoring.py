"""`forecast_ledger.score`, on frames, on several files and on a second table of events."""

import gzip
import tarfile
import zipfile
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from pytest import approx

from forecast_ledger import Refusal, score
from forecast_ledger.cli.main import main
from forecast_ledger.client import replies
from forecast_ledger.importers.options import NAMES
from forecast_ledger.tables.formats import archives
from tests.support.file_commands import run, scores, substance, succeeds, write

WIDE = "date,a,b,outcome\n2020-01-01,0.8,0.5,1\n2020-01-02,0.3,0.1,0\n2020-01-03,0.5,0.5,\n"
BRIER = {"a": 0.065, "b": 0.13}
EVENTS = "id,date,outcome,humidity\n1,2020-01-01,1,0.4\n2,2020-01-02,0,0.6\n3,2020-01-03,1,0.5\n"
ANSWERS = "question_id,date,who,p\n1,2019-12-01,a,0.8\n2.0,2019-12-02,a,0.3\n9,2019-12-03,a,0.5\n"


def briers(board):
    return {row.model: row.scores["brier"] for row in board.models}


@pytest.fixture
def wide(tmp_path):
    return write(tmp_path, "wide.csv", WIDE)


@pytest.mark.parametrize(
    "read",
    [
        str,
        pd.read_csv,
        lambda path: pd.read_csv(path, index_col="date", parse_dates=True),
        lambda path: pd.read_csv(path, parse_dates=["date"]).convert_dtypes().iloc[::-1],
        lambda path: pl.read_csv(path, try_parse_dates=True),
        pl.scan_csv,
        lambda path: pl.read_csv(path).to_dicts(),
    ],
)
def test_a_frame_gives_the_board_that_the_command_does(wide, read):
    board = score(
        read(wide), horizon=timedelta(days=1), benchmark=0.4, models=["a", "b"], clip=None
    )
    assert isinstance(board, replies.Leaderboard)
    printed = succeeds("score", wide, "--horizon", "P1D", "--benchmark", "0.4")
    assert substance(board.model_dump(mode="json")) == substance(printed)
    assert "There is no outcome of 1 event." in str(board)


def test_the_keywords_are_the_commands_options(wide):
    flags = {word.strip(",/") for word in run("score", "-h").output.split() if word[:2] == "--"}
    keywords = {flag[2:].replace("-", "_").rstrip(".") for flag in flags}
    assert keywords - NAMES == {"at", "format", "help", "no_percent", "report"}
    assert keywords >= NAMES
    with pytest.raises(TypeError, match="no option 'outcomes'"):
        score(wide, outcomes="y")


def test_a_comparison_a_calibration_and_a_report_follow(wide):
    board = score(wide, horizon="P1D")
    assert board.compare("a", "b").mean_difference == approx(0.065 - 0.13)
    assert board.calibration("b", bins=2).model == "b"
    assert briers(board.report().leaderboard) == approx(BRIER)
    assert list(board.to_pandas()["model"][:2]) == ["a", "b"]
    with pytest.raises(Refusal, match="--horizon"):
        score(wide).compare("a", "b")
    assert "0.0650" in str(score(wide).report())


def test_standard_input():
    for data in (WIDE.encode(), gzip.compress(WIDE.encode())):
        assert "0.0650" in CliRunner().invoke(main, ["score", "-"], input=data).stdout


def test_files_of_one_layout_are_one_table(tmp_path):
    header, first, second, _ = WIDE.splitlines(keepends=True)
    paths = [write(tmp_path, f"{n}/day.csv", header + row) for n, row in enumerate([first, second])]
    assert briers(score(paths)) == briers(score(tmp_path)) == approx(BRIER)
    paths[1].write_text(header + second.replace("0.3", "x"))
    with pytest.raises(Refusal, match=r"Line 2 of 1/day\.csv has 'x'"):
        score(tmp_path)
    with pytest.raises(Refusal, match="one layout"):
        score([paths[0], write(tmp_path, "answers.csv", ANSWERS)])


def test_a_file_for_each_model_is_not_pooled(tmp_path):
    for model in "ab":
        rows = pd.read_csv(write(tmp_path, ".wide", WIDE))[["date", model, "outcome"]]
        rows.rename(columns={model: "p"}).to_csv(tmp_path / f"{model}.csv", index=False)
    with pytest.raises(Refusal, match="--model file"):
        score(tmp_path)
    assert briers(score(tmp_path, model="file")) == approx(BRIER)


def test_a_table_of_events_is_joined_and_blamed_for_its_own_cells(tmp_path):
    answers, events = write(tmp_path, "answers.csv", ANSWERS), write(tmp_path, "events.csv", EVENTS)
    options = {"id": "question_id=id", "model": "who", "issued": "forecasts.date"}
    for given in (events, pd.read_csv(events)):
        board = score(answers, events=given, **options)
        assert briers(board) == approx({"a": 0.065})
        assert "Left out 1 event that no one forecast." in board.notes
        assert any(note.endswith("lacks: '9'.") for note in board.notes)
    for content, said in (
        (EVENTS.replace("\n2,2020-01-02,0", "\n\n2,2020-01-02,?"), "Line 4 of events.csv has '?'"),
        (EVENTS.replace("3,", "2,"), "Give each event one row"),
        (EVENTS.replace("\n", "\nq").rstrip("q"), "none of the forecasts' ids"),
    ):
        with pytest.raises(Refusal) as refused:
            score(answers, events=write(tmp_path, "events.csv", content), **options)
        assert said in refused.value.detail


def test_odds_stand_beside_probabilities_and_meet_the_ledgers_rules():
    frame = {"y": [1.5, 4.0], "n": [3.0, 4 / 3], "elo": [0.8, 0.3], "outcome": [1, 0]}
    options = {"odds": True, "columns": {"book": ["y", "n"], "elo": ["elo"]}}
    assert briers(score(frame, **options)) == approx({"elo": 0.065, "book": (1 / 9 + 1 / 16) / 2})
    for odds, said in ((9.0, "Row 2: .*inverses"), (None, "Row 2 is blank")):
        with pytest.raises(Refusal, match=said):
            score(frame | {"n": [3.0, odds]}, **options)


def test_a_sparse_crowd_gets_one_line_of_advice_that_works():
    draw = np.random.default_rng(1)
    asked = np.concatenate([draw.choice(50, 3, replace=False) for _ in range(200)])
    crowd = {
        "model": np.arange(600) // 3,
        "event": asked,
        "p": draw.random(600),
        "outcome": asked % 2,
    }
    with pytest.raises(Refusal, match=r"^The 200 .* --matching pairwise --min-coverage 0\.057$"):
        score(crowd)
    assert len(score(crowd, matching="pairwise", min_coverage=0.057).models) == 200
    assert len(score(crowd, matching="benchmark_fill", min_coverage=0).models) == 200


def test_an_archive_may_expand_only_so_far(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "FILE_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("wide.csv", WIDE * 100)
    packed = write(tmp_path, "big.gz", gzip.compress(WIDE.encode() * 100))
    for path in (tmp_path / "big.zip", packed):
        with pytest.raises(Refusal, match="expands to"):
            score(path)
    with pytest.raises(Refusal, match="Cannot read"):
        score(write(tmp_path, "cut.gz", gzip.compress(WIDE.encode())[:-9]))


def test_a_crowd_that_is_not_ranked_is_not_listed_in_full(tmp_path):
    rows = [f"{n % 50},{model},0.5,{n % 2}\n" for n in range(200) for model in (f"m{n}", "all")]
    path = write(tmp_path, "crowd.csv", "event,model,p,outcome\n" + "".join(rows))
    printed = run("score", path).stdout
    assert "20 of 200 models" in printed
    assert len(printed.splitlines()) < 60
    assert len(succeeds("score", path)["unranked"]) == 200


def test_a_notebook_shows_the_board_and_its_notes_with_names_as_text():
    html = score({"<i>": [0.8, 0.3], "outcome": [1, 0]})._repr_html_()
    assert "<table" in html
    assert "0.0650" in html
    assert "Took &#39;&lt;i&gt;&#39; as probabilities." in html
    assert "<i>" not in html


def test_advice_leaves_out_what_is_likely_no_forecast():
    frame = {"pop": [0.7, 0.4, 0.2], "raw": [0.3, 0.1, 4], "hpa": [999] * 3, "outcome": [1, 0, 0]}
    with pytest.raises(Refusal, match=r"--models pop$"):
        score(frame | {"tail": [0.1, 0.2, 0.1]})
    frame["emos"] = frame.pop("pop")
    with pytest.raises(Refusal, match=r"--models emos$"):
        score(frame)


def test_a_sheet_may_have_nothing_but_its_questions_in_another_case():
    events = {"q": ["q1", "q2"], "outcome": [1, 0]}
    assert briers(score({"Q1": [0.8], "Q2": [0.3]}, events=events)) == approx({"forecast": 0.065})


def test_an_archive_is_unpacked_only_into_a_folder_of_its_own(tmp_path, wide):
    outside = tmp_path / "outside.csv"
    with tarfile.open(tmp_path / "wide.tar", "w") as archive:
        archive.add(wide, f"{'../' * 9}{outside}")
    assert briers(score(tmp_path / "wide.tar")) == approx(BRIER)
    assert not outside.exists()


def test_forecasts_that_are_indexed_a_few_at_a_time_score_the_same(monkeypatch):
    rows = {
        "event": list("xyxzyzx"),
        "model": list("baaabbc"),
        "p": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7],
        "outcome": [1, 0, 1, 1, 0, 1, 1],
    }
    monkeypatch.setattr("forecast_ledger.ledger.entries.forecast_table._INDEXED_AT_ONCE", 3)
    board = score(rows)
    assert scores(board.model_dump()) == approx({"a": 0.89 / 3, "b": 1.22 / 3})
