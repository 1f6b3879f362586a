"""Reads a JSON file that another project defines, into a model of the parts that are needed."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.validation import refusal_of
from forecast_ledger.tables.formats.archives import read_bytes
from forecast_ledger.tables.formats.typed import parse_json
from forecast_ledger.tables.reader import decode, naming

Document = TypeVar("Document", bound=BaseModel)


def read_json(path: Path, reading: Reading) -> Any:
    data = read_bytes(path)
    with naming(path):
        return parse_json(decode(data, reading), "The file")


def as_document(path: Path, parsed: object, kind: type[Document]) -> Document:
    with naming(path):
        try:
            return kind.model_validate(parsed)
        except ValidationError as error:
            raise refusal_of(error.errors(include_url=False)) from None


def read_document(path: Path, kind: type[Document], reading: Reading) -> Document:
    return as_document(path, read_json(path, reading), kind)
