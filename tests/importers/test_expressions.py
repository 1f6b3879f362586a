"""`--outcome`, `--where` and `--weight` as SQL, which sees the table's columns and nothing else."""

import pytest
from pytest import approx

from forecast_ledger import Refusal, score
from tests.support.file_commands import write

GAMES = """Date;Home goals;away;site;p;final
13/03/2024;10;9;01;0,7;yes
02/04/2024;0;1;NA;0,4;no
03/04/2024;NA;NA;US;0,9;no
"""
WON = '"home goals" > AWAY'


@pytest.fixture
def games(tmp_path):
    return write(tmp_path, "games.csv", GAMES)


@pytest.mark.parametrize(
    ("options", "brier", "count"),
    [
        ({}, 0.125, 2),
        ({"where": "date >= '2024-04-01'"}, 0.16, 1),
        ({"where": "EXTRACT(month FROM date) = 3"}, 0.09, 1),
        ({"where": "date BETWEEN DATE '2024-04-02' AND '2024-04-30'"}, 0.16, 1),
        ({"where": "site = '01'"}, 0.09, 1),
        ({"where": "site IN ('NA', 'select')"}, 0.16, 1),
        ({"where": "site=01,US"}, 0.09, 1),
        ({"where": "final"}, 0.09, 1),
        ({"where": ["p < 0.8", "away=1"]}, 0.16, 1),
        ({"weight": "CASE WHEN final THEN 1.234 ELSE 1.234 * 3 END"}, (0.09 + 3 * 0.16) / 4, 2),
        ({"outcome": "true"}, (0.09 + 0.36 + 0.01) / 3, 3),
        ({"outcome": "CASE WHEN away = 9 THEN 1 WHEN away = 1 THEN 0.5 END", "void": 0.5}, 0.09, 1),
    ],
)
def test_columns_have_the_types_that_their_cells_show(games, options, brier, count):
    board = score(games, **{"outcome": WON, **options})
    assert {row.model: row.scores["brier"] for row in board.models} == approx({"p": brier})
    assert board.origins["scored"] == count


def test_a_stray_cell_does_not_make_numbers_compare_as_text(tmp_path):
    with pytest.raises(Refusal, match="Line 4 has 'ppd', which is not a number"):
        score(write(tmp_path, "games.csv", GAMES.replace("NA;NA", "ppd;ppd")), outcome=WON)


def test_a_column_that_gives_the_outcome_is_no_model():
    board = score({"pop": [0.7, 0.4], "mm": [0.9, 0.1]}, outcome="mm > 0.2")
    assert [row.model for row in board.models] == ["pop"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("away IN (SELECT x FROM read_csv('{}'))", "no query"),
        ("away IN (FROM read_csv('{}'))", "no query"),
        ("away IN (sel/**/ect 1)", "SQL expression"),
        ("away > 1) AS value FROM self, (1", "parentheses"),
        ("away > 1; DROP TABLE self", "stray ;"),
        ("away > 1 -- and\n 2", "SQL expression"),
        ("site = 'a\\' OR 1", "stray"),
        ("away > 1 nonsense", "SQL expression"),
        ("nothing > 1", "The columns are 'Date'"),
        ('site = "US"', "no column 'US'"),
        ("away + 1", "not true or false"),
        ("date > '1/4/2024'", "cannot compare"),
        ("away > " + "1" * 2000, "over 2,000 characters"),
    ],
    ids=lambda value: value[:25],
)
def test_anything_else_is_refused(games, tmp_path, text, said):
    other = write(tmp_path, "other.csv", "x\n9\n")
    with pytest.raises(Refusal) as refused:
        score(games, outcome=WON, where=text.format(other))
    assert said in refused.value.detail


@pytest.mark.parametrize(
    ("days", "epoch"), [([20240101, 20240601], None), ([45292, 45444], "excel")]
)
def test_numbers_that_are_compared_with_a_date_are_dates(days, epoch):
    frame = {"date": days, "p": [0.1, 0.7], "outcome": [1, 1]}
    board = score(frame, where="date >= '2024-04-01'", epoch=epoch)
    assert board.models[0].scores["brier"] == approx(0.09)
