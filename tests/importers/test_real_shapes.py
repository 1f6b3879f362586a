"""Invented files in the shapes that people really keep, each with its right Brier scores."""

import gzip
import shlex
import shutil
import uuid
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx

from tests.support.file_commands import fails, importing, run, scores, substance, succeeds, write
from tests.support.servers import on_sqlite_only
from tests.support.studies import Study, event, ok, refused

EVENTS = "--events two-tables-events.csv"
SCORED = {
    "both-sides.csv --outcome prob1_outcome --models prob1": {"prob1": 0.0967},
    "station.csv --outcome rained --models emos": {"emos": 0.108},
    "quotes.csv": {"market": 0.12665},
    "odds-by-model.csv --outcome FTR --labels H,D,A": {"BK": 0.5141},
    "odds-by-model.csv --outcome FTR": {"BK": 0.5141},
    "season.csv --outcome FTR --labels H,D,A --odds --columns BK=BKH,BKD,BKA": {"BK": 0.5141},
    "season.csv --outcome FTR --labels H,D,A --odds": {"BK": 0.5141},
    "season.csv --outcome ftr --labels h,d,a --odds": {"BK": 0.5141},
    "three-flags.csv --labels 1,tie,2 --columns m=prob1,probtie,prob2 "
    "--outcome prob1_outcome,probtie_outcome,prob2_outcome": {"m": 0.58},
    "points.csv --outcome 'score1 > score2'": {"elo_prob1": 0.125},
    "millimetres.csv --outcome 'mm > 0.2'": {"pop": 0.125},
    "spam.csv --outcome \"outcome = 'spam'\"": {"clf": 0.075},
    "ties.csv --void 0.5": {"market": 0.0345, "bot": 0.0536},
    "window.csv --where \"date >= '2024-04-01'\"": {"p": 0.125},
    f"two-tables-forecasts.csv {EVENTS} --id q --model who": {"ann": 0.065, "bo": 0.085},
    f"contest.csv {EVENTS} --model name --percent": {"ann": 0.065, "bo": 0.085},
    f"contest.csv {EVENTS} --id q --model name --percent": {"ann": 0.065, "bo": 0.085},
    "late-prices.csv --id market --time known --issued at": {"mkt": 0.125},
    "repeated-row.csv --issued at": {"ann": 0.065},
    "look-alikes.csv --exact-names": {
        "Robin": 0.04,
        "robin": 0.16,
        "Sky Lark": 0.09,
        "sky_lark": 0.01,
    },
    "short-rows.csv": {"p": 0.125},
    "comment.csv": {"p": 0.125},
    "spaces.txt": {"pop": 0.125},
    "thirds.csv --labels a,b,c": {"m": 0.5233},
    "partitioned-hub": {"team-a": 0.08},
}


@pytest.fixture(autouse=True)
def among_the_cases(monkeypatch):
    monkeypatch.chdir(Path(__file__).with_name("cases"))


@pytest.mark.parametrize("command", SCORED)
def test_each_gives_its_scores_as_it_is_and_packed(command, tmp_path):
    name, *options = shlex.split(command)
    paths = [name, shutil.make_archive(f"{tmp_path}/saved", "zip", base_dir=name)]
    if Path(name).is_dir():
        paths.append(shutil.make_archive(f"{tmp_path}/saved", "gztar", base_dir=name))
    else:
        paths.append(write(tmp_path, f"{name}.gz", gzip.compress(Path(name).read_bytes())))
    for path in paths:
        assert scores(succeeds("score", path, *options)) == approx(SCORED[command], abs=5e-5)


@pytest.mark.parametrize("command", SCORED)
@on_sqlite_only
def test_import_takes_the_same_options_and_can_be_run_again(server, command):
    arguments, study = [*shlex.split(command), "--horizon", "P1D"], uuid.uuid4().hex
    first = succeeds(*importing(server, study, *arguments, "--create"))
    again = succeeds(*importing(server, study, *arguments))
    for kind in ("events", "forecasts", "resolutions"):
        assert again[kind] == {"new": 0, "already_there": first[kind]["new"]}
    served = ok(server.get(f"/v1/studies/{study}/leaderboard"))
    assert substance(served) == substance(succeeds("score", *arguments))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("both-sides.csv --outcome prob1_outcome", {"prob1": 0.0967}),
        ("both-sides.csv --outcome prob2_outcome", {"prob2": 0.0967}),
        ("both-sides.csv", {"prob1": 0.0967}),
        ("three-flags.csv --outcome probtie_outcome", {"probtie": 0.29}),
        ("station.csv --outcome rained", {"emos": 0.108}),
        ("station.csv --outcome raind", {"emos": 0.108}),
        ("ties.csv", {"market": 0.0345, "bot": 0.0536}),
        ("season.csv", {"BK": 0.5141}),
        ("thirds.csv", {"m": 0.5233}),
    ],
)
def test_a_refusal_ends_with_a_command_that_gives_the_right_board(command, expected):
    said = fails("score", *shlex.split(command))
    assert "columns are 'date'" in said.lower()
    program, *arguments = shlex.split(said.splitlines()[-1])
    assert program == "forecast-ledger"
    assert scores(succeeds(*arguments)) == approx(expected, abs=5e-5)


def test_advice_finds_labels_and_odds(tmp_path):
    rows = Path("season.csv").read_text() + "18/08/2024,Yew,Ash,A,4,4,2\n"
    said = fails("score", write(tmp_path, "season.csv", rows))
    assert said.endswith("--outcome FTR --labels A,D,H --odds\n")


@on_sqlite_only
def test_advice_does_not_repeat_a_key(server):
    said = fails(*importing(server, "s", "ties.csv", "--create", key="hunter2"))
    assert "hunter2" not in said


@pytest.mark.parametrize(
    ("command", "said", "unsaid"),
    [
        ("one-sided-odds.csv", "odds", "--percent"),
        ("one-sided-odds.csv --models book", "odds", "--percent"),
        ("one-sided-odds.csv --odds", "a column for each", "--percent"),
        ("ties.csv", "--void 0.5", "--missing"),
        ("ties.csv --missing 0.5", "use --void 0.5", "Leaderboard"),
        ("far-date.csv", "year is out of range", "not a date"),
        ("look-alikes.csv", "'robin' (line 3); 'Sky Lark' (line 4) and 'sky_lark'", "--models"),
        ("look-alikes.csv", "--exact-names", "--models"),
    ],
)
def test_a_refusal_names_the_cause_and_gives_no_advice_that_misleads(command, said, unsaid):
    message = fails("score", *shlex.split(command))
    assert said in message
    assert unsaid not in message


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("late-prices.csv --id market --time known --issued at", "Left out 1 late forecast"),
        ("repeated-row.csv --issued at", "Left out 1 repeated forecast"),
        ("updates.csv --timing time_averaged", "when outcomes became known"),
        ("short-rows.csv", "the last column, 'density'"),
        ("comment.csv", "Left out 1 comment line"),
    ],
)
def test_what_is_left_out_is_counted(command, said):
    assert said in succeeds("score", *shlex.split(command))["stderr"]


def test_updates_are_averaged_over_time():
    board = succeeds("score", "updates.csv", "--timing", "time_averaged")
    scored = {row["model"]: row["scores"]["brier"] for row in board["models"]}
    assert scored == pytest.approx({"steady": 0.04, "late": 0.72901})


def test_a_tie_is_void():
    assert succeeds("score", "ties.csv", "--void", ".50")["origins"]["void"] == 1


@pytest.mark.parametrize(
    ("count", "allowed", "too_far"), [(2, 0.99, 0.989), (3, 0.985, 0.984), (20, 1.05, 1.051)]
)
@on_sqlite_only
def test_the_slack_in_a_sum_grows_with_the_labels(server, count, allowed, too_far):
    labels = [f"c{number}" for number in range(count)]
    study = Study(server, mode="retrospective", kind="categorical", outcomes=labels)
    study.send("events", event("e"))

    def sent(total):
        about = {"event": "e", "model": "m", "model_version": "1", "data_version": "1"}
        return study.post(
            "forecasts", [about | {"probabilities": dict.fromkeys(labels, total / count)}]
        )

    assert refused(sent(too_far), 422) == [(0, "probabilities", "bad_sum")]
    ok(sent(allowed), 201)


def test_an_archive_of_several_tables_is_one_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("all/1.csv", "date,p,outcome\n2024-01-01,0.7,1\n")
        archive.writestr("all/2.csv", "Outcome;P;Date\n0;0,4;02.01.2024\n")
        archive.writestr("all/README.txt", "Rain")
        archive.writestr("__MACOSX/all/._1.csv", "\0")
    assert "0.1250" in run("score", tmp_path / "all.zip").stdout


def columns_of_a_season():
    """Chances, whether each came true, and others that have nothing to do with those."""
    random = np.random.default_rng(0)
    p, other = random.uniform(0.05, 0.95, (2, 200)).round(2)
    return p, (random.random(200) < p).astype(int), other, (random.random(200) < other).astype(int)


P, Y, OTHER, OTHER_Y = columns_of_a_season()
TIED = np.where(np.arange(200) % 50, Y, 0.5)
LOOKALIKES = {
    "the other side's outcome": (
        {"prob1": P, "prob1_outcome": TIED, "prob2": 1 - P, "prob2_outcome": 1 - TIED},
        [],
    ),
    "a forecast of something else": (
        {"final": P, "final_outcome": Y, "title": OTHER, "title_outcome": OTHER_Y},
        [],
    ),
    "the chance of no": (
        {"mm": Y * 3, "cat0": 1 - P, "cat1": P},
        ["--outcome", "mm > 0.2"],
    ),
    "a humidity beside percentages": ({"outcome": Y, "humidity": OTHER, "pop": P * 100}, []),
    "the amount that fell": ({"outcome": Y, "inches": OTHER * Y, "emos": P}, []),
    "an interval": ({"outcome": Y, "p": P, "p_lo": P * 0.8, "p_hi": P * 0.8 + 0.2}, []),
}


@pytest.mark.parametrize("case", LOOKALIKES)
def test_advice_ranks_only_the_forecast_of_the_outcome(case, tmp_path):
    columns, options = LOOKALIKES[case]
    pl.DataFrame(columns).write_csv(path := tmp_path / "table.csv")
    _, *arguments = shlex.split(fails("score", path, *options).splitlines()[-1])
    scored = TIED != 0.5 if "prob1" in columns else slice(None)
    assert list(scores(succeeds(*arguments)).values()) == approx([np.mean((P - Y)[scored] ** 2)])


@pytest.mark.parametrize(
    "columns",
    [
        {"outcome": Y, "p_no": 1 - P},
        {"outcome": Y, "model": "a", "event": range(200), "p_no": 1 - P},
        {"outcome": Y, "predicted": P > 0.5, "confidence": np.maximum(P, 1 - P)},
        {"outcome": Y, "forecast_odds": (1 / P).round() + 1},
    ],
)
def test_a_lone_column_that_is_no_such_forecast_gets_no_board_and_no_command(columns, tmp_path):
    pl.DataFrame(columns).write_csv(path := tmp_path / "table.csv")
    said = fails("score", path)
    assert list(columns)[-1] in said
    assert "forecast-ledger score" not in said
    assert "--percent" not in said
