"""The values that a forecast of a quantity holds."""

from contextlib import suppress
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Distinct

QUANTITY_FIELDS = ("quantiles", "samples", "value")
LEVEL_DECIMALS = 12
"""Levels are rounded to so many, so that a program's 0.15000000000000002 is 0.15."""

_LEVEL_LENGTH = 40


def _level(stated: float | str) -> float:
    with suppress(ValueError):
        if 0 < (level := round(float(stated), LEVEL_DECIMALS)) < 1:
            return level
    message = "'{level}' is no level. Send a number above 0 and below 1: for 90%, send 0.9."
    raise PydanticCustomError(Code.UNKNOWN_LEVEL, message, {"level": str(stated)})


def level_name(level: float | str) -> str:
    """The one spelling that a level has in listings and in the log."""
    return repr(_level(level))


@lru_cache(256)
def _names(levels: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(map(level_name, levels))
    if len(set(names)) < len(names):
        message = "The level {level} is given more than once. Give it once."
        raise PydanticCustomError(
            Code.REPEATED_ITEM, message, {"level": max(names, key=names.count)}
        )
    return names


def _respelled(quantiles: dict[str, float]) -> dict[str, float]:
    names = _names(stated := tuple(quantiles))
    return quantiles if names == stated else dict(zip(names, quantiles.values(), strict=True))


Quantity = Annotated[float, Field(ge=-limits.QUANTITY, le=limits.QUANTITY)]
Levels = Annotated[
    list[Annotated[float, AfterValidator(_level)]],
    Field(min_length=1, max_length=limits.LEVELS),
    Distinct,
    AfterValidator(lambda levels: sorted(levels)),
]
Quantiles = Annotated[
    dict[Annotated[str, Field(max_length=_LEVEL_LENGTH)], Quantity],
    Field(min_length=1, max_length=limits.LEVELS),
    AfterValidator(_respelled),
]
Samples = Annotated[list[Quantity], Field(min_length=2, max_length=limits.SAMPLES)]
