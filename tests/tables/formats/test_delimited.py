"""Text that is plainly one row a line is read by a shorter way, which must make no difference."""

import polars as pl
from hypothesis import example, given, settings
from hypothesis import strategies as st

from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables.reader import read_table
from tests.support.coded_columns import every_column_coded

CELLS = st.sampled_from(
    ["", "1", "x", "x^", " y", "\t", "é\u00a0", '"a,b"', '""', '"\n"', "#", "\r"]
)
ROWS = st.lists(CELLS, min_size=3, max_size=3) | st.lists(CELLS, max_size=4)
TOPS = ["", "\ufeff", "\n\n", "\ufeff\n", "Title\n\n", "x^2\n", 'A 5" title\n']


def result(text):
    try:
        table = read_table(text.encode(), Reading(), ["a", "b", "c"])
    except Invalid as refusal:
        return refusal.detail
    return table.cells.to_dicts(), table.lines.to_list(), table.notes


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(TOPS),
    st.lists(ROWS, max_size=3),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
@example("", [["1", "1"], ["1", "1", "1", ""]], "\n", True)
@example("\n\n", [["", "", ""], ["1", "", ""]], "\r\n", False)
def test_a_blank_line_at_the_end_changes_nothing(top, rows, end, is_ended):
    text = top + end.join(map(",".join, [["a", "b", "c"], *rows]))
    assert result(text + end * is_ended) == result(text + end * 2)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(CELLS | st.just('"5"" x"'), min_size=3, max_size=3), max_size=4),
    st.sampled_from(["\n", "\r\n"]),
)
@example([["1", " y", '""'], ["x", "y", ""]], "\r\n")
def test_columns_that_are_held_as_codes_have_the_same_cells(rows, end):
    text = end.join(map(",".join, [["a", "b", "c"], *rows]))
    as_text = result(text)
    with every_column_coded():
        assert result(text) == as_text


def test_a_large_text_holds_just_its_repeating_columns_as_codes():
    rows = (f"event {n:030},model {n % 7}\n" for n in range(200_000))
    table = read_table("".join(["id,model\n", *rows]).encode(), Reading())
    assert table.cells.dtypes == [pl.String, pl.Categorical]
    assert table["model"].tail(2).to_list() == ["model 1", "model 2"]
