"""The prices that a forecast may be sent as: a bookmaker's odds, or a market's bid and ask."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, TypeAdapter
from pydantic_core import PydanticCustomError

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Name

BINARY_SIDES = ("yes", "no")
"""The labels of odds in a binary study."""
PRICE_FIELDS = ("odds", "bid", "ask")
LONGEST_ODDS = 1e9
SMALLEST_BOOK = 0.8
"""What buying every outcome must cost at least. Less than this is a mistake, not an arbitrage."""


def _decimal(odds: float) -> float:
    if not 1 < odds <= LONGEST_ODDS:
        message = "Send decimal odds, above 1 and up to 1e9. For 3/2, or +150, send 2.5."
        raise PydanticCustomError(Code.INVALID_ODDS, message)
    return odds


def _by_label(sent: object) -> object:
    if not isinstance(sent, dict):
        message = 'Send the odds of every outcome, by label. If binary: {"yes": 1.8, "no": 2.1}.'
        raise PydanticCustomError(Code.WRONG_TYPE, message)
    return sent


def _whole_book(odds: dict[str, float]) -> dict[str, float]:
    # Sorted, so that the order of the labels cannot tip a sum that lies on the bound.
    if (book := sum(sorted(1 / price for price in odds.values()))) < SMALLEST_BOOK:
        raise PydanticCustomError(
            Code.BAD_SUM,
            "The inverses of these add up to {book}, and a bookmaker's add up to about 1 or more. "
            "Send decimal odds for every outcome.",
            {"book": f"{book:.3g}"},
        )
    return odds


def _price(price: float) -> float:
    if not 0 <= price <= 1:
        message = "Send the price of a contract that pays 1, from 0 to 1. For 55 cents, send 0.55."
        raise PydanticCustomError(Code.INVALID_PRICE, message)
    return price + 0.0  # The log does not tell -0.0 from 0.


Odds = Annotated[
    dict[Name, Annotated[float, AfterValidator(_decimal)]],
    Field(min_length=2, max_length=limits.OUTCOMES),
    BeforeValidator(_by_label),
    AfterValidator(_whole_book),
]
_Price = Annotated[float, Field(strict=True, allow_inf_nan=False), AfterValidator(_price)]
_ByLabel = Annotated[dict[Name, _Price], Field(max_length=limits.OUTCOMES)]
_one_price = TypeAdapter(_Price).validator.validate_python
_prices = TypeAdapter(_ByLabel).validator.validate_python


def _quoted(sent: object) -> object:
    # A union would report a fault for each of its members, with their types in the paths.
    return _prices(sent) if isinstance(sent, dict) else _one_price(sent)


Quoted = Annotated[
    float | dict[str, float], PlainValidator(_quoted, json_schema_input_type=_Price | _ByLabel)
]
"""One side of a quote: the price of yes, or a price for each label."""
