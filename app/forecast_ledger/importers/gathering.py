"""Steps that every layout needs: choosing rows and models, and gathering forecasts from cells."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from forecast_ledger.importers.history import PLACE, fault_at, place, refuse_rows
from forecast_ledger.records import limits
from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.sent.quantities import LEVEL_DECIMALS, level_name
from forecast_ledger.records.study_kinds import StudyKind
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.tables import expressions
from forecast_ledger.tables.cells import mapped, probabilities, required
from forecast_ledger.tables.table import FileTable, folded, listed, quoted

_SQL = re.compile(
    r"""['"<>()*+]|==|^[^=]*$|\s(and|or|not|in|is|like|between|[-/%])\s""", re.IGNORECASE
)


def meeting(table: FileTable, where: Sequence[str], notes: list[str]) -> pl.Series:
    """Which rows meet every condition: COLUMN=A,B, COLUMN!=A,B or an SQL expression."""
    wanted = pl.repeat(True, len(table), eager=True)
    for condition in where:
        try:
            wanted &= _among(table, condition)
        except Invalid:
            if not (_SQL.search(condition) or table.find(condition.partition("=")[2])):
                raise
            met, _ = expressions.evaluate(table, condition, "--where")
            if met.dtype != pl.Boolean:
                message = f"{quoted(condition)} is not true or false. Compare it with something."
                raise Invalid.about("--where", Code.WRONG_TYPE, message) from None
            wanted &= met.fill_null(False)
    if where and not wanted.any():
        message = f"No {table.unit} meets all the conditions."
        raise Invalid.about("--where", Code.EMPTY_FILE, message)
    if where:
        left = counted(len(table) - int(wanted.sum()), table.unit)
        notes.append(f"Left out {left} by --where {' and '.join(where)}.")
    return wanted


def events_meeting(tags: pl.DataFrame, where: Sequence[str], notes: list[str]) -> pl.Series:
    numbers = pl.int_range(1, len(tags) + 1, eager=True)
    return meeting(FileTable(tags, numbers, Reading(), unit="event"), where, notes)


def _among(table: FileTable, condition: str) -> pl.Series:
    name, equals, values = condition.partition("=")
    if not equals:
        raise Invalid.about("--where", Code.INVALID_TEXT, "Write COLUMN=VALUE,VALUE.")
    [column] = choose([name.removesuffix("!")], table.columns, "--where", "column")
    cells, accepted = (
        comparable(table[column].fill_null("")),
        comparable(pl.Series(values.split(","))),
    )
    if len(absent := accepted.filter(~accepted.is_in(cells.unique().implode()))):
        seen = listed(table[column].fill_null("").unique(maintain_order=True))
        message = f"No {table.unit} has {quoted(absent[0])} as its {column}. There are {seen}."
        raise Invalid.about("--where", Code.UNKNOWN_CHOICE, message)
    return cells.is_in(accepted.implode()) != name.endswith("!")


def comparable(texts: pl.Series) -> pl.Series:
    return whole(texts.str.strip_chars().str.to_lowercase())


def whole(texts: pl.Series) -> pl.Series:
    """2.0 as 2, which is how a column of whole numbers with gaps comes out of pandas."""
    return texts.str.replace(r"^(-?\d+)\.0+$", "$1")


def choose(names: Iterable[str], among: Iterable[str], option: str, noun: str) -> list[str]:
    """Each name as the file spells it."""
    spellings: dict[str, list[str]] = {}
    for candidate in (among := list(among)):
        spellings.setdefault(folded(candidate), []).append(candidate)
    chosen = []
    for name in names:
        found = spellings.get(folded(name), [])
        if name not in found and len(found) != 1:
            message = f"There is no {noun} {quoted(name)}. There are {listed(among) or 'none'}."
            raise Invalid.about(option, Code.UNKNOWN_CHOICE, message)
        chosen.append(name if name in found else found[0])
    return list(dict.fromkeys(chosen))


def without_repeats(
    frame: pl.DataFrame, key: Sequence[str], advice: str, notes: list[str], noun: str = "forecast"
) -> pl.DataFrame:
    """Leaves out exact repeats, and refuses other rows that share a `key`."""
    # Equal rows have equal hashes, so the slower search runs only when there may be something.
    hashes = np.sort(frame.select(key).hash_rows())
    if (hashes[1:] != hashes[:-1]).all():
        return frame
    count = len(frame)
    frame = frame.unique(
        [c for c in frame.columns if c not in PLACE], keep="first", maintain_order=True
    )
    if len(frame) < count:
        notes.append(f"Left out {counted(count - len(frame), f'repeated {noun}')}.")
    firsts = frame.with_row_index("row").with_columns(first=pl.col("row").min().over(key))
    repeats = firsts.filter(pl.col("row") != pl.col("first")).head(limits.FAULTS_SHOWN)
    faults = [
        fault_at(
            frame,
            row["row"],
            Code.DUPLICATE_ROW,
            f"{quoted(row['model'])} already has a forecast for the event {quoted(row['event'])}, "
            f"on {place(frame, row['first'])}. {advice}",
        )
        for row in repeats.iter_rows(named=True)
    ]
    if faults:
        raise Invalid.of(faults)
    return frame


def distributions(cells: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """One forecast from the rows of its labels, which it lists in the order of its event's."""
    order = (
        events.select(event=pl.col("id").cast(cells.schema["event"]), label="outcomes")
        .explode("label")
        .with_columns(rank=pl.int_range(pl.len()))
    )
    ranked = cells.join(order, on=["event", "label"], how="left", maintain_order="left")
    forecasts = _by_forecast(ranked.sort("rank", nulls_last=True, maintain_order=True))
    forecasts = forecasts.rename({"probability": "probabilities"}, strict=False)
    lone = forecasts.filter(pl.col("labels").list.len() == 1)
    message = "{model} gives only {label} a probability for the event {event}. Give each label one."
    refuse_rows(lone.with_columns(label=pl.col("labels").list.first()), Code.MISSING_LABEL, message)
    return forecasts


def quantities(cells: pl.DataFrame, kind: StudyKind) -> pl.DataFrame:
    """One forecast from the rows of its levels or draws, each of which is a `label`."""
    forecasts = _by_forecast(cells)
    if kind == "sample":
        return forecasts.drop("labels").rename({"value": "samples"})
    names = sorted(cells["label"].unique(), key=float)
    if len(names) > limits.LEVELS:
        message = f"There are {len(names):,} levels. Keep at most {limits.LEVELS}, with --where."
        raise Invalid.about(None, Code.UNKNOWN_LEVEL, message)
    if not names:
        return forecasts.drop("labels", "value")
    labels, block = forecasts["labels"], np.full((len(forecasts), len(names)), np.nan)
    rows = np.repeat(np.arange(len(forecasts)), labels.list.len())
    levels = labels.explode().cast(pl.String).cast(pl.Enum(names)).to_physical()
    block[rows, levels] = forecasts["value"].explode()
    return forecasts.drop("labels", "value").with_columns(as_quantiles(block, names))


def as_quantiles(block: Floats, levels: Sequence[str]) -> pl.Series:
    """A column for each level, with NaN for a blank, as the `quantiles` of a history."""
    columns = (pl.Series(n, q, nan_to_null=True) for n, q in zip(levels, block.T, strict=True))
    return pl.DataFrame(columns).to_struct("quantiles")


def levels_of(table: FileTable, column: str) -> pl.Series:
    """Each row's level, in the one spelling that a study has for it."""
    levels = required(table, column, probabilities(table, column), "a level")
    advice = ", but a level lies between 0 and 1. Leave such rows out with --where."
    ends = levels.round(LEVEL_DECIMALS).is_in([0.0, 1.0])
    table.refuse(ends, column, Code.UNKNOWN_LEVEL, advice)
    distinct = levels.unique()
    return mapped(levels, distinct, pl.Series(list(map(level_name, distinct)), dtype=pl.String))


def _by_forecast(cells: pl.DataFrame) -> pl.DataFrame:
    key = [name for name in ("event", "model", "issued_at") if name in cells]
    rest = [name for name in (*PLACE, "model_version", "data_version") if name in cells]
    values = [name for name in ("probability", "value", *PRICE_FIELDS) if name in cells]
    return cells.group_by(key, maintain_order=True).agg(
        pl.col(rest).first(), *values, labels="label"
    )
