"""The ways that people write a number."""

from functools import cache

import polars as pl

_EXPONENT = r"([eE][-+]?[0-9]+)?%?$"
_WITH_POINT = r"^[-+]?([1-9][0-9]{0,2}([, '][0-9]{3})+|[0-9]*)(\.[0-9]*)?" + _EXPONENT
_WITH_COMMA = r"^[-+]?([1-9][0-9]{0,2}([. '][0-9]{3})+|[0-9]*)(,[0-9]*)?" + _EXPONENT
EITHER = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}%?$"
_LONGEST = 100


def narrowed(cells: pl.Series) -> pl.Series:
    """Wide digits and odd spaces as plain ones. Null if too long, as that can swell a text."""
    return cells.to_frame().select(_narrow(pl.first())).to_series()


def _narrow(cell: pl.Expr) -> pl.Expr:
    return pl.when(cell.str.len_bytes() <= _LONGEST).then(cell).str.normalize("NFKC")


def parse(cells: pl.Series, *, percent: bool = False, grouping: str | None = None) -> pl.Series:
    """Null where a cell is not a number. In 1,234 and 1.234 only `grouping` marks thousands."""
    frame = cells.to_frame("cell")
    for step in _steps(percent, grouping):
        frame = frame.with_columns(step)
    return frame["value"]


@cache  # Building them takes longer than reading a short column does.
def _steps(percent: bool, grouping: str | None) -> list[pl.Expr]:
    cell = pl.col("cell")
    tidied = _narrow(cell).str.replace("\u2212", "-").str.replace(r"\s+%$", "%")
    by_comma = cell.str.contains(_WITH_COMMA)
    by_point = cell.str.contains(_WITH_POINT)
    if grouping != ",":
        either = cell.str.contains(EITHER)
        by_point &= ~(either if grouping else either & cell.str.contains(",", literal=True))
    plain = (
        pl.when(by_point)
        .then(cell.str.replace_all("[, '%]", ""))
        .when(by_comma)
        .then(cell.str.replace_all("[. '%]", "").str.replace(",", ".", literal=True))
    )
    number = pl.col("plain").cast(pl.Float64, strict=False)
    # Moving the exponent gives 0.07 for 7%, where dividing would be out in the last place.
    hundredth = (pl.col("plain") + "e-2").cast(pl.Float64, strict=False).fill_null(number / 100)
    value = pl.when(cell.str.ends_with("%") | percent).then(hundredth).otherwise(number)
    return [tidied, plain.alias("plain"), value.alias("value")]


def decimal_marks(cells: pl.DataFrame) -> set[str]:
    """Which of `point` and `comma` some cell can only be read with."""
    if cells.is_empty():
        return set()
    by_point, by_comma = pl.all().str.contains(_WITH_POINT), pl.all().str.contains(_WITH_COMMA)
    only = {"point": by_point & ~by_comma, "comma": by_comma & ~by_point}
    return {mark for mark, sure in only.items() if any(cells.select(sure.any()).row(0))}
