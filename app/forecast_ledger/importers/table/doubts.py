"""Refuses to guess which columns are models when a wrong guess would give a misleading board."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import polars as pl

from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table.advice import Options, Unsettled
from forecast_ledger.importers.table.surveys import FORECAST_WORDS, Survey, survey, words
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.tables import cells
from forecast_ledger.tables.table import FileTable, listed

_MEASURED = {
    *("humidity", "rh", "cloud", "clouds", "moisture", "temperature", "temp", "wind"),
    *("share", "spread", "margin", "volume", "age", "brier", "error", "loss", "bid", "ask"),
    *("lo", "hi", "lower", "upper", "se", "sd", "std", "stderr", "ci"),
}
"""Words in the heading of something that may lie from 0 to 1, or to 100, and is no forecast."""
_OBSERVED = {"outcome", "obs", "observed", "actual", "truth"}
_PICKED = {"pred", "prediction", "predicted", "pick"}
_COUNTING = {"id", "index", "year", "season", "month", "week", "day", "round"}
"""Words in the heading of a number that is no measurement."""
_ROWS = 300
_PAIRED = 200
"""Among more columns than this, only neighbours are tried as the sides of one forecast."""
_CROWD = 10
"""Among more columns than this, some may well forecast worse than chance."""

Doubt = tuple[list[str], str]
"""Some columns, and why they may be no forecasts of the outcome, with braces for their names."""

_OTHER_OUTCOME = "{} may be the chances of another outcome"


def refuse_unless_plain(
    table: FileTable, layout: Layout, columns: list[str], priced: list[str], left: dict[str, Survey]
) -> None:
    """`columns` hold numbers from 0 to 1, `priced` are models with prices, and `left` the rest."""
    everyone = columns + priced
    doubts = [
        *_by_headings(table, columns, layout.outcome or ""),
        *_by_values(table, columns, layout.outcome),
        ([m for m in priced if m.lower() == "no" and len(everyone) > 1], _OTHER_OUTCOME),
    ]
    reasons = [why.format(listed(names, 5)) for names, why in doubts if names]
    doubted = {name for names, _ in doubts for name in names}
    likely = [name for name in everyone if name not in doubted]
    # A column with values over 1 may well be a quantity, such as rainfall.
    likely = [m for m in likely if m in priced or not survey(table, m).has_strays] or likely
    named = [m for m in likely if m in priced or words(m) & FORECAST_WORDS]

    numbers = [n for n, found in left.items() if found.holds in ("percentages", "odds", "numbers")]
    measurements = [name for name in numbers if not words(name) & _COUNTING]
    percentages = [
        n for n in measurements if left[n].holds == "percentages" and words(n) & FORECAST_WORDS
    ]
    if measurements and (len(everyone) > 1 or (percentages and not named)):
        reasons.append(f"it also holds measurements such as {listed(measurements, 3)}")
        likely = named or likely  # Better too few models than one that forecasts something else.
    if not reasons:
        return

    options: Options = {}
    if percentages and not named and len(likely) < 2:
        options, likely = {"percent": True}, percentages
    option = "probability" if layout.model else "models"
    options |= {option: likely[0] if layout.model else likely} if likely else {}
    message = (
        f"The table has numbers from 0 to 1 in {listed(everyone)}, but {reasons[0]}. "
        f"Name just those that forecast the outcome with --{option}."
    )
    raise Unsettled.with_options(Code.AMBIGUOUS_COLUMN, message, options)


def _by_headings(table: FileTable, columns: list[str], outcome: str) -> Iterator[Doubt]:
    headings = {name: words(name) for name in columns}
    measured = [name for name, of in headings.items() if of & _MEASURED]
    if len(columns) == 1:
        measured = [name for name in measured if not headings[name] & FORECAST_WORDS]
    yield measured, "it holds measurements such as {}"
    yield [name for name, of in headings.items() if of & _OBSERVED], "{} may be what happened"
    # Each of `final` and `title` has an outcome of its own beside `final_obs` and `title_obs`.
    others = (words(name) for name in table.columns if name != outcome)
    subjects = {frozenset(of - _OBSERVED) for of in others if of & _OBSERVED} - {frozenset()}
    subjects.discard(frozenset(words(outcome) - _OBSERVED))
    yield [name for name, of in headings.items() if frozenset(of) in subjects], _OTHER_OUTCOME
    if any(words(name) & _PICKED for name in table.columns if name not in headings):
        sure = [name for name, of in headings.items() if "confidence" in of]
        yield sure, "{} may be the chance that a prediction is right"


def _by_values(table: FileTable, columns: list[str], outcome: str | None) -> Iterator[Doubt]:
    if not columns:
        return
    filled = pl.sum_horizontal(pl.col(columns).is_not_null()) >= min(len(columns), 2)
    rows = table.cells.select(filled).to_series().arg_true()
    sample = table.take(rows.gather_every(len(rows) // _ROWS + 1))
    percent = bool(table.reading.percent)
    values = np.array(
        [cells.loose_numbers(sample, c, percent=percent)[0].to_numpy() for c in columns]
    )
    happened = np.full(len(sample), np.nan)
    if outcome:
        happened = cells.loose_truths(sample, outcome)[0].cast(pl.Float64).to_numpy()
    subject = words(outcome) if outcome and "outcome" in words(outcome) else set()

    def distance(side: int) -> tuple[bool, float]:
        return not words(columns[side]) <= subject, float(np.nansum((values[side] - happened) ** 2))

    others = {side for group in _sides(values) for side in sorted(group, key=distance)[1:]}
    yield [columns[side] for side in sorted(others)], _OTHER_OUTCOME
    if len(columns) <= _CROWD:
        pairs = {name: _known(row, happened) for name, row in zip(columns, values, strict=True)}
        yield [name for name, pair in pairs.items() if _runs_against(*pair)], _OTHER_OUTCOME
        amounts = [name for name, pair in pairs.items() if _is_amount(*pair)]
        yield amounts, "{} is 0 just when the outcome is no, as an amount that was measured is"


def _known(values: Floats, happened: Floats) -> tuple[Floats, Floats]:
    """The values on the rows where the outcome is no, and on those where it is yes."""
    stated = ~np.isnan(values)
    return values[stated & (happened == 0)], values[stated & (happened == 1)]


def _runs_against(no: Floats, yes: Floats) -> bool:
    """Whether the values are lower before a yes by over four standard errors."""
    if min(len(no), len(yes)) < 10:
        return False
    error = np.concatenate([no, yes]).std() * np.sqrt(1 / len(no) + 1 / len(yes))
    return bool(no.mean() - yes.mean() > 4 * error + 1e-9)


def _is_amount(no: Floats, yes: Floats) -> bool:
    return min(len(no), len(yes)) >= 10 and not no.any() and bool(yes.all())


def _sides(values: Floats) -> list[tuple[int, ...]]:
    """Each two or three columns that add up to 1."""
    count = len(values)
    reach = count if count <= _PAIRED else 2
    pairs = [(a, b) for a in range(count) for b in range(a + 1, min(a + reach, count))]
    triples = [(a, a + 1, a + 2) for a in range(count - 2)]
    return [group for groups in (pairs, triples) for group in _adding_up(values, groups)]


def _adding_up(values: Floats, groups: Sequence[tuple[int, ...]]) -> list[tuple[int, ...]]:
    if not groups:
        return []
    errors = abs(values[np.array(groups)].sum(axis=1) - 1)
    near, known = (errors <= 0.0201).sum(axis=1), (~np.isnan(errors)).sum(axis=1)
    # Two people in a crowd may well add up to 1 on the one question that both answered.
    enough = known >= max(min(values.shape[1], 5), 1)
    return list(compress(groups, enough & (near >= 0.9 * known)))
