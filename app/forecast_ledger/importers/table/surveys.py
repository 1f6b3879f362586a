"""What a column seems to hold, by a sample of its cells and the words of its heading."""

import re
from typing import Literal, NamedTuple

import numpy as np

from forecast_ledger.tables import cells
from forecast_ledger.tables.table import FileTable, folded, quoted

Holding = Literal["probabilities", "percentages", "odds", "numbers", "flags", "weights", "other"]
NUMERIC = ("probabilities", "percentages", "odds", "numbers", "flags")

FORECAST_WORDS = {
    "p",
    "pop",
    "prob",
    "probability",
    "chance",
    "forecast",
    "prediction",
    "confidence",
}

_SAMPLED = 10_000


class Survey(NamedTuple):
    holds: Holding
    reason: str = ""
    """Why it is not taken for probabilities."""
    has_strays: bool = False


def words(heading: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", heading)}


def survey(table: FileTable, column: str) -> Survey:
    """A column that mostly holds probabilities counts, so that its stray cells are refused."""
    if folded(column) in ("weight", "weights"):
        return Survey("weights", "name it with --weight to weigh by it")
    written = table.cells[column].is_not_null().arg_true()
    sample = table.at(written.gather_every(len(written) // _SAMPLED + 1), column)
    values, unreadable = cells.loose_numbers(sample, column, percent=bool(table.reading.percent))
    numbers = values.drop_nulls().to_numpy()
    distinct = np.unique(numbers)
    inside = np.count_nonzero((distinct > 0) & (distinct < 1))
    strays = np.count_nonzero((distinct < 0) | (distinct > 1))
    strays += sample[column].filter(unreadable).n_unique()
    if inside and inside >= strays:
        return Survey("probabilities", has_strays=bool(strays))
    is_odds = cells.like_odds(numbers) or ("odds" in words(column) and np.all(numbers > 1))
    if 2 * unreadable.sum() < len(numbers) and is_odds:
        return Survey("odds", "over 1, as decimal odds are")
    if inside and unreadable.any():
        row = unreadable.arg_true()[0]
        return Survey("numbers", f"{sample.place(row)} has {quoted(sample[column][row])}")
    if unreadable.any():
        return Survey("other", "not numbers")
    if not len(numbers):
        return Survey("other", "empty")
    if not strays:
        return Survey("flags", "only 0 and 1")
    if not table.reading.percent and distinct[0] >= 0 and distinct[-1] <= 100:
        row = (values > 1).arg_true()[0]
        return Survey("percentages", f"{sample.place(row)} has {sample[column][row]}")
    return Survey("numbers", "not from 0 to 1")
