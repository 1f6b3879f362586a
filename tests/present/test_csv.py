"""What is written as CSV reads back the same with the standard library."""

import csv
import io
import json

from hypothesis import given
from hypothesis import strategies as st

from forecast_ledger.present.csv import csv_chunks

TEXTS = st.text(st.sampled_from(',"\r\n\t =+-@a\u00a0é') | st.characters(codec="utf-8"), max_size=5)
NUMBERS = st.floats(allow_nan=False) | st.integers(-(2**63), 2**63) | st.booleans()
NESTED = st.lists(TEXTS, max_size=2) | st.dictionaries(TEXTS, st.floats(0, 1), max_size=2)


def columns_of(values):
    return st.lists(st.none() | values, min_size=4, max_size=4)


def written(value):
    if not isinstance(value, str):
        return value
    is_formula = value.startswith(("\t", "\r")) or value.lstrip().startswith(tuple("=+-@"))
    return f"'{value}" if is_formula else value


@given(columns_of(TEXTS), columns_of(NUMBERS), columns_of(NESTED), columns_of(TEXTS | NUMBERS))
def test_every_value_reads_back_and_no_text_is_a_formula(texts, numbers, nested, mixed):
    columns = {"text": texts, 'a, "b"': numbers, "nested": nested, "mixed": mixed}
    parts = (slice(0), slice(3), slice(3, 3), slice(3, 4))
    chunks = [{name: column[part] for name, column in columns.items()} for part in parts]
    header, *rows = csv.reader(io.StringIO(b"".join(csv_chunks(chunks)).decode(), newline=""))
    assert header == list(columns)
    for cells, column in zip(zip(*rows, strict=True), columns.values(), strict=True):
        for cell, value in zip(cells, column, strict=True):
            read = cell if isinstance(value, str) else json.loads(cell or "null")
            assert (read, type(read)) == (written(value), type(value))
