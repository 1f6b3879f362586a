"""However wide its rows are, a listing comes whole, in chunks and pages of bounded size."""

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from forecast_ledger.records import limits
from forecast_ledger.records.asked.selection import Selection

WIDEST = 400_000
runs = st.lists(st.tuples(st.integers(0, 150), st.sampled_from([0, 1000, WIDEST])), max_size=3)


@settings(max_examples=25)
@given(runs)
def test_pages_hold_every_row_once_and_are_bounded_in_bytes(runs):
    labels = [cell for count, width in runs for cell in [["x" * width]] * count]
    numbers = list(range(len(labels)))
    selection = Selection(len(labels), lambda part: {"n": numbers[part], "labels": labels[part]})
    seen, start = [], 0
    while start < selection.count:
        chunks, start = selection.page(start, selection.count)
        assert sum(len(orjson.dumps(chunk)) for chunk in chunks) <= limits.PAGE_BYTES
        seen += [number for chunk in chunks for number in chunk["n"]]
    assert seen == numbers


def test_an_empty_listing_still_names_its_columns():
    assert Selection(0, lambda part: {"n": []}).page(0, 0) == ([{"n": []}], 0)
