"""From a forecast's odds or quote to the text that is stored, and back."""

from collections.abc import Sequence
from math import fsum

import orjson

from forecast_ledger.kinds.kind import Unfit, list_labels
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.sent.prices import BINARY_SIDES, PRICE_FIELDS, SMALLEST_BOOK

_Stated = float | dict[str, float]


def is_priced(forecasts: Columns, row: int) -> bool:
    return not (forecasts["odds"][row] is forecasts["bid"][row] is forecasts["ask"][row] is None)


def stored_text(forecasts: Columns, row: int, labels: Sequence[str]) -> str:
    """An object with an array for each field, in the order of the labels. Raises `Unfit`."""
    stated = _one_form(forecasts, row)
    prices = {field: _ordered(labels, field, stated[field]) for field in stated}
    if "bid" in prices:
        _check_quote(prices["bid"], prices["ask"])
    return orjson.dumps(prices).decode()


def sent_prices(text: str, labels: Sequence[str]) -> dict[str, _Stated]:
    """The fields that a stored text was made from. A binary event has no labels."""
    prices = orjson.loads(text)
    return {
        field: as_sent(field, prices[field], labels) for field in PRICE_FIELDS if field in prices
    }


def as_sent(field: str, prices: list[float], labels: Sequence[str]) -> _Stated:
    if labels or field == "odds":
        return dict(zip(labels or BINARY_SIDES, prices, strict=True))
    [price] = prices
    return price


def _one_form(forecasts: Columns, row: int) -> dict[str, _Stated]:
    odds, bid, ask = forecasts["odds"][row], forecasts["bid"][row], forecasts["ask"][row]
    plain = forecasts["probability"][row] is not None or forecasts["probabilities"][row] is not None
    if plain or (odds is not None and (bid, ask) != (None, None)):
        message = "Send one of three: the probability, `odds`, or `bid` with `ask`."
        raise Unfit("bid" if odds is None else "odds", Code.NOT_ALLOWED, message)
    if odds is not None:
        return {"odds": odds}
    if bid is None or ask is None:
        message = (
            "A quote has both sides. With no buyer send a bid of 0, with no seller an ask of 1."
        )
        raise Unfit("bid" if bid is None else "ask", Code.MISSING, message)
    return {"bid": bid, "ask": ask}


def _ordered(labels: Sequence[str], field: str, stated: _Stated) -> list[float]:
    binary = not labels
    if binary and field != "odds":
        if isinstance(stated, dict):
            raise Unfit(field, Code.WRONG_TYPE, "The study is binary. Send the price of yes alone.")
        return [stated]
    labels = labels or BINARY_SIDES
    if not isinstance(stated, dict):
        code, what = Code.WRONG_TYPE, "Send an object by label."
    elif unknown := stated.keys() - labels:
        code, what = Code.UNKNOWN_LABEL, f"The event has no outcome '{min(unknown)}'."
    elif len(stated) < len(labels):
        code, what = Code.MISSING_LABEL, f"'{min(set(labels) - stated.keys())}' needs a price too."
    else:
        return [stated[label] for label in labels]
    listed = "'yes' and 'no'" if binary else list_labels(labels)
    raise Unfit(field, code, f"{what} The labels are {listed}.")


def _check_quote(bids: list[float], asks: list[float]) -> None:
    if any(bid > ask for bid, ask in zip(bids, asks, strict=True)):
        message = "A bid is above its ask. The bid is the price to sell at, so it is the lower."
        raise Unfit("bid", Code.CROSSED_QUOTE, message)
    if len(asks) > 1 and fsum(asks) < SMALLEST_BOOK:
        message = f"These add up to {fsum(asks):.3g}, yet one of the outcomes pays 1. Check them."
        raise Unfit("ask", Code.BAD_SUM, message)
