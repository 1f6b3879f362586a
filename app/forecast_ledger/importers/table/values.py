"""Reads the cells of the models' columns, and gives a row for each forecast."""

from collections.abc import Sequence
from itertools import compress, islice

import numpy as np
import polars as pl

from forecast_ledger.importers.gathering import as_quantiles
from forecast_ledger.importers.table.models import ModelColumns, Part
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.sent.quantities import QUANTITY_FIELDS
from forecast_ledger.scoring.arrays import Floats, Mask
from forecast_ledger.tables import cells
from forecast_ledger.tables.table import FileTable, listed, quoted

_READERS = {"odds": cells.odds, **dict.fromkeys(QUANTITY_FIELDS, cells.numbers)}


def stated(table: FileTable, rows: pl.DataFrame, models: ModelColumns) -> pl.DataFrame:
    """Each forecast with its row of `rows`. If those have a `label`, each is a part of one."""
    alike: dict[tuple[Part, ...], ModelColumns] = {}
    for model, columns in models.items():
        alike.setdefault(tuple(columns), {})[model] = columns
    if len(alike) > 1 and next(iter(alike))[0][0] == "quantiles":
        one, other = (next(iter(group)) for group in islice(alike.values(), 2))
        message = f"has other levels for {quoted(one)} than for {quoted(other)}. Give all the same."
        table.refuse_whole(Code.MISSING_LEVEL, f"{message} Or choose with --models.")
    names = pl.Enum(list(models))
    frames = [_of_form(table, rows, form, group, names) for form, group in alike.items()]
    forecasts = pl.concat(frames, how="diagonal")
    if table.reading.percent:
        _refuse_mixed_scales(table, models, forecasts)
    return forecasts


def _of_form(
    table: FileTable, rows: pl.DataFrame, form: Sequence[Part], models: ModelColumns, names: pl.Enum
) -> pl.DataFrame:
    """The forecasts of models that all have a column for each part of this form."""
    values = np.empty((len(models) * len(table), len(form)))
    for block, columns in zip(np.split(values, len(models)), models.values(), strict=True):
        for place, part in enumerate(form):
            block[:, place] = _READERS.get(part[0], cells.probabilities)(table, columns[part])
    blanks = np.isnan(values)
    absent: Mask = np.asarray(blanks.all(axis=1))
    may_be_fewer = form[0][0] == "samples"
    for partial in () if may_be_fewer else np.flatnonzero(blanks.any(axis=1) & ~absent)[:1]:
        model, row = divmod(int(partial), len(table))
        column = list(models.values())[model][form[blanks[partial].argmax()]]
        advice = ", but the model's other columns are filled. Fill in all of them, or none."
        table.refuse(
            pl.int_range(len(table), eager=True) == row, column, Code.MISSING_LABEL, advice
        )
    _note_gaps(table, list(models), absent.reshape(len(models), len(table)))

    rows = pl.concat([rows] * len(models), rechunk=False)
    if "model" not in rows.columns:
        of_row = (pl.repeat(model, len(table), dtype=names, eager=True) for model in models)
        rows = rows.with_columns(model=pl.concat(of_row))
    if absent.any():
        rows, values = rows.filter(pl.Series(~absent)), values[~absent]
    return _with_values(rows, form, values)


def _with_values(rows: pl.DataFrame, form: Sequence[Part], values: Floats) -> pl.DataFrame:
    labels = list(dict.fromkeys(label for _, label in form if label is not None))
    fields = list(dict.fromkeys(field for field, _ in form))
    if fields == ["quantiles"]:
        return rows.with_columns(as_quantiles(values, labels))
    if fields == ["samples"]:
        draws = pl.Series(values.ravel(), nan_to_null=True).reshape(values.shape)
        return rows.with_columns(samples=draws.arr.to_list().list.drop_nulls())
    for field, block in zip(fields, np.split(values, len(fields), axis=1), strict=True):
        if labels or (field in PRICE_FIELDS and "label" not in rows.columns):
            name = "probabilities" if field == "probability" else field
            rows = rows.with_columns(pl.Series(name, np.ascontiguousarray(block)).arr.to_list())
        else:
            rows = rows.with_columns(pl.Series(field, block[:, 0]))
    return rows.with_columns(labels=pl.lit(labels)) if labels else rows


def _note_gaps(table: FileTable, names: Sequence[str], blank: Mask) -> None:
    if blank.any():
        count = counted(int(np.count_nonzero(blank)), "cell")
        with_gaps = listed(compress(names, np.asarray(blank.any(1))), 10)
        first = table.place(int(blank.any(0).argmax()))
        table.notes.append(f"No forecast in {count} of {with_gaps}, the first on {first}.")


def _refuse_mixed_scales(table: FileTable, models: ModelColumns, forecasts: pl.DataFrame) -> None:
    """A model that stays under 1%, among others that pass 10%, most likely wrote 0.7 for 70."""
    if "probabilities" in forecasts.columns:
        forecasts = forecasts.select("model", probability="probabilities").explode("probability")
    if "probability" not in forecasts.columns:
        return
    value = pl.col("probability")
    highest = forecasts.group_by("model", maintain_order=True).agg(
        most=value.max(), fractions=value.is_between(0, 0.01, closed="none").any()
    )
    low = highest.filter("fractions", pl.col("most") <= 0.01)["model"]
    signed = any(
        cells.have_percent_signs(table, c).any() for of in models.values() for c in of.values()
    )
    if len(low) and not signed and (highest["most"] > 0.1).any():
        message = (
            f"has nothing over 1 for {listed(low)}, which --percent would read as under 1%, but "
            "other models pass 10%. Put all on one scale, or write % after each percentage."
        )
        table.refuse_whole(Code.AMBIGUOUS_NUMBER, message)
