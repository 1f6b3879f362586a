"""`score` on tables of every shape."""

import subprocess
import sys

import pytest
from pytest import approx

from tests.support.coded_columns import every_column_coded
from tests.support.file_commands import fails, scores, succeeds, write

WIDE = "date,a,b,outcome\n2020-01-01,0.8,0.5,1\n2020-01-02,0.3,0.1,0\n"
BRIER = {"a": 0.065, "b": 0.13}
LONG = """event,date,model,p,outcome
x,2020-01-01,a,0.8,1
x,2020-01-01,b,0.5,
y,2020-01-01,a,0.3,0
y,2020-01-01,b,0.1,0
"""
BY_LABEL = """date,model,label,p,outcome
2020-01-01,a,dog,0.7,dog
2020-01-01,a,cat,0.2,dog
2020-01-01,a,big cat,0.1,dog
"""
LABELS = ("--labels", "dog,cat,big cat")


@pytest.fixture
def table(tmp_path):
    return lambda content: write(tmp_path, "table.csv", content)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (WIDE, []),
        (LONG, []),
        (WIDE, ["--id", "date", "--tags", "date", "--horizon", "P1D"]),
        (WIDE.replace("0.8", "80%"), []),
        ("Title\n\n" + WIDE.upper().replace(",", ";").replace(".", ","), ["--models", "a,b"]),
        ("a,b,y\n80,50,yes\n30,10,no\n", ["--outcome", "y", "--percent"]),
        (WIDE + "2020-01-03,0.9,0.9,NA\n", []),
        (WIDE + "2020-01-03,0.9,-0.01,1\n", ["--missing", "-0.01", "--min-coverage", "0.5"]),
        (WIDE + "2020-01-03,0.9,0.9,1\n", ["--where", "date!=2020-01-03"]),
        (WIDE.replace("01-02", "01-01"), []),
        (LONG + "y,2020-01-01,c,junk,0\n", ["--models", "a,b"]),
    ],
)
def test_every_layout_gives_the_same_scores(table, content, options):
    board = succeeds("score", table(content), *options)
    assert {model.lower(): score for model, score in scores(board).items()} == approx(BRIER)
    with every_column_coded():
        assert scores(succeeds("score", table(content), *options)) == scores(board)
    assert board["pre_registered"] is False


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("date,a_big cat,a_cat,a_dog,outcome\n2020-01-01,0.1,0.2,0.7,Dog\n", LABELS),
        ("date,cat:a,big cat:a,dog:a,outcome\n2020-01-01,0.2,0.1,0.7,dog\n", LABELS),
        ("date,model,dog,cat,big cat,outcome\n2020-01-01,a,0.7,0.2,0.1,dog\n", LABELS),
        (BY_LABEL, ["--label", "label"]),
        (BY_LABEL, ["--label", "label", "--labels", "big cat,cat,dog"]),
        (BY_LABEL.replace("7,dog", "7,1").replace(",dog\n", ",0\n"), ["--label", "label"]),
        (
            "date,l,a,outcome\n2020-01-01,2,0.1,0.0\n2020-01-01,0,0.7,0\n2020-01-01,1,0.2,0\n",
            ["--label", "l"],
        ),
    ],
)
def test_every_categorical_layout_scores_by_label(table, content, options):
    board = succeeds("score", table(content), *options)
    assert scores(board) == approx({"a": 0.14})
    assert scores(board, "log") == approx({"a": 0.356675}, abs=1e-6)


def test_it_says_what_it_took_and_left(table):
    content = (
        "date,a,pct,won,team,weight,outcome\n2020-01-01,0.8,70,1,x,0.5,1\n2020-01-02,,5,0,y,1,\n"
    )
    said = succeeds("score", table(content))["stderr"]
    for remark in (
        "Took 'outcome' as --outcome, 'date' as --time.",
        "Took 'a' as probabilities.",
        "'pct' (line 2 has 70)",
        "'won' (only 0 and 1)",
        "'team' (not numbers)",
        "'weight' (name it with --weight",
        "No forecast in 1 cell of 'a', the first on line 3.",
        "There is no outcome of 1 event.",
        "--horizon",
    ):
        assert remark in said


def test_a_model_may_be_called_model(table):
    assert scores(succeeds("score", table(WIDE.replace(",a,", ",model,")))) == approx(
        {"model": 0.065, "b": 0.13}
    )


def test_the_plan_follows_its_options(table):
    path = table(
        WIDE.replace("outcome", "outcome,w").replace(",1\n", ",1,3\n").replace(",0\n", ",0,1\n")
    )
    board = succeeds(
        "score",
        path,
        "--weight",
        "w",
        "--models",
        "a",
        "--benchmark",
        "B",
        "--clip",
        "0.01",
        "--brier-scale",
        "sum",
    )
    assert scores(board)["a"] == approx(2 * (3 * 0.04 + 0.09) / 4)
    assert board["benchmark"]["scores"]["brier"] == approx(2 * (3 * 0.25 + 0.01) / 4)
    assert board["plan"]["clip"] == 0.01
    for horizon, second in (("PT1H", 2 / 3), ("P2D", 1 / 2)):
        board = succeeds("score", table(WIDE), "--benchmark", "base-rate", "--horizon", horizon)
        assert board["benchmark"]["scores"]["brier"] == approx((0.25 + second**2) / 2)


def test_an_outcome_counts_once_it_is_due(table):
    path = table(WIDE.replace("2020-01-02", "2099-01-02"))
    board = succeeds("score", path, "--horizon", "P1D")
    assert board["origins"]["scored"] == 1
    assert "1 outcome not yet due" in board["stderr"]
    assert scores(
        succeeds("score", path, "--horizon", "P1D", "--at", "2100-01-01T00:00:00Z")
    ) == approx(BRIER)
    assert scores(succeeds("score", path)) == approx(BRIER)


def test_the_zone_decides_which_forecasts_were_in_time(table):
    path = table("date,issued_at,a,outcome\n2020-01-01T12:00:00Z,2020-01-01 12:30,0.8,1\n")
    assert "Left out 1 late forecast" in fails("score", path)
    assert scores(succeeds("score", path, "--timezone", "Europe/Paris")) == approx({"a": 0.04})


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        (WIDE.replace("0.3", "-0.01"), [], "Line 3 has '-0.01'"),
        (WIDE.replace("0.3", "tbc"), [], "Line 3 has 'tbc'"),
        (
            "a,outcome\n70,1\n20,0\n",
            [],
            "(line 2 has 70). If they run from 0 to 100, use --percent",
        ),
        ("a,b,outcome\n70,0.7,1\n20,0.2,0\n", ["--percent"], "Put all on one scale"),
        ("a (%),outcome\n0.7,1\n", [], "--no-percent"),
        (WIDE.replace("2020-01-0", "03/04/202"), [], "--date-order"),
        (WIDE.replace("2020-01-02", ""), [], "Line 3 is blank"),
        (WIDE + "Total,1.1,0.6,1\n", [], "Line 4 has 'Total'"),
        (WIDE.replace(",0\n", ",2\n"), [], "--labels"),
        (WIDE, ["--outcome", "obs"], "no column 'obs'. Its columns are 'date'"),
        (WIDE, ["--models", "a,c"], "no model or free column 'c'"),
        (WIDE, ["--benchmark", "c"], "--benchmark: There is no model 'c'"),
        (WIDE, ["--benchmark", "base-rate"], "--horizon"),
        (WIDE, ["--horizon", "P1M"], "--horizon: Send an ISO 8601 duration"),
        (WIDE, ["--clip", "2"], "--clip: "),
        (WIDE, ["--score", "rps"], "with --labels and --ordinal"),
        (WIDE, ["--where", "date=1999"], "No line has '1999'"),
        (WIDE, ["--market"], "does not apply to a table"),
        (WIDE.replace("outcome", "y"), [], "--outcome"),
        (WIDE[:17], [], "no rows"),
        (WIDE.replace(",a,", ",^a$,"), [], "reads as a pattern"),
        (WIDE, ["--timezone", "Factory"], "time zone"),
        ("a,outcome\n80%,1\n30%,0\n1,0\n", [], "Line 4 has '1' with no sign"),
        ("date,l,a,outcome\n2020-01-01,0,0.7,1\n2020-01-01,1,0.3,\n", ["--label", "l"], "a mark"),
        ('{"a": 1e999, "outcome": 1, "b": [99999999999999999999999]}', ["--models", "a"], "'inf'"),
        (
            LONG.replace("y,", "x,").replace(",0\n", ",1\n"),
            [],
            "Line 4: 'a' already has a forecast for the event 'x', on line 2",
        ),
        (LONG.replace("0.5,", "0.5,0"), [], "Line 3 has '0', at odds with line 2"),
        (LONG.replace("01,b,0.1", "02,b,0.1"), [], "--issued"),
        (LONG.replace("b,0.1", "B,0.1"), [], "'b' (line 3) and 'B' (line 5)"),
        (BY_LABEL.replace("0.7", "0.9"), ["--label", "label"], "add up to 1.2"),
        (BY_LABEL, ["--label", "label", "--labels", "dog,cat,big cat,ant"], "'ant' needs one too"),
        (BY_LABEL.replace(",dog\n", ",ant\n"), ["--label", "label"], "none of the 3 labels"),
        (BY_LABEL.replace(",dog\n", ",0\n"), ["--label", "label"], "Line 2 has '0'"),
        (
            BY_LABEL.replace("0.1,dog", "0.1,0").replace(",dog\n", ",1\n"),
            ["--label", "label"],
            "at odds",
        ),
        (BY_LABEL, ["--label", "label", "--ordinal"], "Give their order"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_fault_is_named(table, content, options, said):
    assert said in fails("score", table(content), *options)


@pytest.mark.parametrize(
    ("cell", "value", "said"),
    [
        (0, "bell\a", "printable"),
        (0, "x" * 501, "at most 500"),
        (1, "2020-01-03", "cannot be due before"),
        (4, "@m", "reserved"),
        (5, "-1", "greater than or equal to 0"),
        (5, "1e13", "less than or equal"),
        (6, "v\t1", "printable"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_one_bad_row_among_many_meets_the_servers_rules(table, cell, value, said):
    rows = [[f"e{n}", "2020-01-01", "2020-01-02", "2019-12-31", "m", "1", "v1"] for n in range(300)]
    rows[170][cell] = value
    header = "event,date,resolves_at,issued_at,model,w,data_version,p,outcome\n"
    path = table(header + "".join(f"{','.join(row)},0.5,1\n" for row in rows))
    refusal = fails("score", path, "--weight", "w")
    assert "Line 172" in refusal
    assert said in refusal


def test_a_benchmark_may_be_a_percentage(table):
    board = succeeds("score", table(WIDE), "--benchmark", "7%")
    assert board["plan"]["benchmark"]["probability"] == 0.07


def test_scoring_imports_nothing_that_talks_to_a_server(table):
    program = (
        "import sys; from forecast_ledger.cli.main import main;"
        "main(sys.argv[1:], standalone_mode=False);"
        "print({'httpx', 'rich', 'sqlalchemy', 'fastapi'} & sys.modules.keys())"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, "score", table(WIDE)])
    assert printed.splitlines()[-1] == b"set()"


def test_the_clip_may_be_none(table):
    assert succeeds("score", table(WIDE), "--clip", "none")["plan"]["clip"] is None
    assert "or none" in fails("score", table(WIDE), "--clip", "tiny")
