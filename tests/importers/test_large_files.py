"""A large file's probabilities are parsed as numbers at once, which changes no result."""

import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from forecast_ledger import Refusal, score
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.sources import read_history
from forecast_ledger.records.asked.file_options import Reading
from tests.support.coded_columns import numbers_by_first_rows

START = "key,a,b,outcome\n0.1,0.8,0.5,1\n0.2,0.3,0.1,0\n"
ODD = ["", "NA", "nan", "inf", "45%", " 0.4", "0.4 ", '"0.4"', '""', '"0,4"', "0.4x", "1.234", "-1"]
ODD += ["-nan", "45.0", "1e999"]
cells = st.sampled_from(["0.10", "0.1", ".5", "+0.5", "1", "0", "-0.0", "1e-5", "0.999", *ODD])
rows = st.lists(st.tuples(cells, cells, cells, st.sampled_from(["0", "1", ""])), max_size=3)
OPTIONS = [
    {"models": "a,b"},
    {"id": "key"},
    {"tags": "key"},
    {"model": "key", "probability": "a", "id": "b"},
    {"models": "a,b", "where": "key!=0.10"},
    {"models": "a,b", "outcome": "\"key\" = '0.10'"},
    {"models": "a,b", "weight": "key"},
    {"models": "a,b", "missing": "0.999"},
    {"models": "a,b", "percent": True},
    {},
]


def result(path, options):
    """A refusal quotes a number as it was parsed, so the quotations are left out."""
    try:
        board = score(path, min_coverage=0, **options)
    except Refusal as refusal:
        return re.sub(r"'[^']*'|--missing \S+", "", str(refusal))
    ids = board.scope.snapshot.ledger.events.ids
    return [(row.model, row.scores) for row in board.models], board.origins, board.notes, ids


@settings(max_examples=60)
@given(rows, st.sampled_from(OPTIONS))
@example([("0.10", "0.5", "0.5", "1")], {"id": "key"})
@example([("0.3", "-nan", "0.5", "1")], {"models": "a,b"})
@example([("0.3", "1e999", "0.5", "1")], {"models": "a,b"})
@example([("0.10", "0.5", "0.5", "1")], {"models": "a,b", "where": "key!=0.10"})
def test_the_same_board_or_the_same_refusal(tmp_path_factory, rows, options):
    path = tmp_path_factory.getbasetemp() / "large.csv"
    path.write_text(START + "".join(",".join(row) + "\n" for row in rows))
    as_text = result(path, options)
    with numbers_by_first_rows(2):
        assert result(path, options) == as_text


def test_ids_in_a_column_with_no_heading_keep_their_spelling(tmp_path):
    path = tmp_path / "large.csv"
    path.write_text(",a,outcome\n0.1,0.8,1\n0.2,0.3,0\n0.10,0.4,0\n")
    with numbers_by_first_rows(2):
        assert result(path, {"id": "(column 1)"})[-1] == ["0.1", "0.2", "0.10"]


def test_a_hubverse_file_names_the_same_events(tmp_path):
    path = tmp_path / "2024-01-06-team-model.csv"
    path.write_text("share,output_type,output_type_id,value\n0.10,mean,,0.3\n0.25,mean,,0.4\n")
    as_text = read_history([path], Layout(), Reading()).events.rows()
    with numbers_by_first_rows(2):
        assert read_history([path], Layout(), Reading()).events.rows() == as_text
