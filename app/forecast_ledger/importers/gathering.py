"""Steps that every layout needs: choosing rows and models, and gathering forecasts from cells."""

from collections.abc import Iterable, Sequence

import polars as pl

from forecast_ledger.importers.history import PLACE, fault_at, place, refuse_rows
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables.table import folded, listed, quoted


def meeting(frame: pl.DataFrame, where: Sequence[str], noun: str, notes: list[str]) -> pl.Series:
    """Which rows meet every condition: COLUMN=A,B or COLUMN!=A,B."""
    wanted = pl.repeat(True, len(frame), eager=True)
    for condition in where:
        name, equals, values = condition.partition("=")
        if not equals:
            message = f"Write {quoted(condition)} as COLUMN=VALUE,VALUE or COLUMN!=VALUE,VALUE."
            raise Invalid.about("--where", Code.INVALID_TEXT, message)
        [column] = choose([name.removesuffix("!")], frame.columns, "--where", "column")
        cells = _comparable(frame[column].fill_null(""))
        accepted = _comparable(pl.Series(values.split(",")))
        if len(absent := accepted.filter(~accepted.is_in(cells.unique().implode()))):
            seen = listed(frame[column].fill_null("").unique(maintain_order=True))
            message = f"No {noun} has {quoted(absent[0])} as its {column}. There are {seen}."
            raise Invalid.about("--where", Code.UNKNOWN_CHOICE, message)
        wanted &= cells.is_in(accepted.implode()) != name.endswith("!")
    if where and not wanted.any():
        raise Invalid.about("--where", Code.EMPTY_FILE, f"No {noun} meets all the conditions.")
    if where:
        left = counted(len(frame) - int(wanted.sum()), noun)
        notes.append(f"Left out {left} by --where {' and '.join(where)}.")
    return wanted


def _comparable(texts: pl.Series) -> pl.Series:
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


def refuse_repeats(frame: pl.DataFrame, key: Sequence[str], advice: str) -> None:
    """Refuses two forecasts that differ in nothing of `key`, which starts with event and model."""
    # Equal rows have equal hashes, so the slower search runs only when there may be something.
    if frame.select(key).hash_rows().n_unique() == len(frame):
        return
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


def distributions(cells: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """One forecast from the rows of its labels, which it lists in the order of its event's."""
    order = (
        events.select(event="id", label="outcomes")
        .explode("label")
        .with_columns(rank=pl.int_range(pl.len()))
    )
    key = [name for name in ("event", "model", "issued_at") if name in cells.columns]
    rest = [name for name in (*PLACE, "model_version", "data_version") if name in cells.columns]
    forecasts = (
        cells.join(order, on=["event", "label"], how="left", maintain_order="left")
        .sort("rank", nulls_last=True, maintain_order=True)
        .group_by(key, maintain_order=True)
        .agg(pl.col(rest).first(), labels="label", probabilities="probability")
    )
    lone = forecasts.filter(pl.col("labels").list.len() == 1)
    message = "{model} gives only {label} a probability for the event {event}. Give each label one."
    refuse_rows(lone.with_columns(label=pl.col("labels").list.first()), Code.MISSING_LABEL, message)
    return forecasts
