"""Reads a server's replies, passing over whatever a newer server has added to them."""

from functools import reduce
from operator import getitem
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from forecast_ledger.client.errors import UnexpectedReply

Parsed = TypeVar("Parsed", bound=BaseModel)

_NOT_UNDERSTOOD = "This client does not understand the reply"
_ADVICE = "Check the URL, and upgrade forecast-ledger if the server is newer."


def parse(kind: type[Parsed], body: bytes) -> Parsed:
    return build(kind, decode(body))


def decode(body: bytes) -> Any:
    try:
        return from_json(body)
    except ValueError:
        raise UnexpectedReply(f"{_NOT_UNDERSTOOD}, which is not JSON. {_ADVICE}") from None


def build(kind: type[Parsed], value: Any) -> Parsed:
    try:
        return kind.model_validate(value, strict=False, extra="ignore")
    except ValidationError as error:
        causes = error.errors()
    # To a reader of JSON, a new key among counts or scores is a new field like any other.
    for cause in causes:
        if cause["type"] != "literal_error" or cause["loc"][-1] != "[key]":
            field = ".".join(map(str, cause["loc"])) or "its top level"
            raise UnexpectedReply(f"{_NOT_UNDERSTOOD}, at {field}. {_ADVICE}")
        *path, key, _ = cause["loc"]
        del reduce(getitem, path, value)[key]
    return build(kind, value)
