"""Turns parsed input into records, with faults that say what to send instead."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, SchemaValidator, core_schema

from forecast_ledger.records import fields, limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Fault, Faults, Invalid
from forecast_ledger.records.sent.quantities import QUANTITY_FIELDS

Parsed = TypeVar("Parsed", bound=BaseModel)

_FEW_ROWS = 4

_NUMBER = (Code.INVALID_NUMBER, "Send a finite number, without quotes.")
_OBJECT = (Code.WRONG_TYPE, "Send an object, in braces.")
_REWORDED = {
    "missing": (Code.MISSING, "This field is required. Add it."),
    "extra_forbidden": (Code.UNKNOWN_FIELD, "There is no such field. Remove it or check its name."),
    "float_type": _NUMBER,
    "finite_number": _NUMBER,
    "model_type": _OBJECT,
    "model_attributes_type": _OBJECT,
    "dict_type": _OBJECT,
    "string_type": (Code.WRONG_TYPE, "Send text, in quotes."),
    "bool_type": (Code.WRONG_TYPE, "Send true or false."),
    "list_type": (Code.WRONG_TYPE, "Send an array, in square brackets."),
    "int_type": (Code.WRONG_TYPE, "Send a whole number, without quotes."),
    "union_tag_not_found": (Code.MISSING, "Say which `kind` this is."),
    "string_unicode": (Code.INVALID_TEXT, "Send valid Unicode text."),
}
_CODES = {
    **{code.value: code for code in Code},
    "greater_than": Code.OUT_OF_RANGE,
    "greater_than_equal": Code.OUT_OF_RANGE,
    "less_than": Code.OUT_OF_RANGE,
    "less_than_equal": Code.OUT_OF_RANGE,
    "string_too_long": Code.TOO_LONG,
    "literal_error": Code.UNKNOWN_CHOICE,
    "union_tag_invalid": Code.UNKNOWN_CHOICE,
    "int_parsing": Code.INVALID_NUMBER,
    "int_parsing_size": Code.INVALID_NUMBER,
    "float_parsing": Code.INVALID_NUMBER,
    "bool_parsing": Code.WRONG_TYPE,
}
_PRINTABLE = "Send printable text on one line, not blank"
_PATTERNS = {
    fields.NAME_PATTERN: f"{_PRINTABLE}.",
    fields.MODEL_PATTERN: f"{_PRINTABLE} and not starting with @, which is reserved.",
    fields.TAG_PATTERN: f"{_PRINTABLE} and without a colon.",
    fields.TEXT_PATTERN: "Send text that is not blank and holds no NUL character.",
    fields.TAG_FILTER_PATTERN: "Send a tag's name and a value, such as site:airport.",
    fields.URL_PATTERN: "Send an address that starts with https:// or http:// and has no spaces.",
    fields.SLUG_PATTERN: "Send up to 64 lower-case letters, digits, hyphens and underscores, "
    "starting with a letter or a digit.",
}


def validate(kind: type[Parsed], value: object) -> Parsed:
    """One record that is not a row of a batch."""
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        raise refusal_of(error.errors(include_url=False)) from None


def validate_rows(kind: type[BaseModel], rows: Iterable[object], *, first: int = 0) -> Columns:
    """Every row of a batch, or a refusal that names the rows at fault, counting from `first`.

    A list is tried by column first, which is thrice as fast and can only accept. Other iterables
    are taken a row at a time, and no row at fault is held.
    """
    if isinstance(rows, list) and len(rows) > _FEW_ROWS and (columns := _by_column(kind, rows)):
        return columns
    parse = kind.__pydantic_validator__.validate_python
    faults = Faults(Invalid)
    records = []
    for number, row in enumerate(rows, first):
        try:
            records.append(vars(parse(row)))
        except ValidationError as error:
            for described in _describe(error.errors(include_url=False)):
                faults.add(number, *described)
    faults.refuse_if_any()
    if len(records) == 1:
        return {name: [value] for name, value in records[0].items()}
    return {name: [record[name] for record in records] for name in kind.__pydantic_fields__}


def _by_column(kind: type[BaseModel], rows: list[Any]) -> Columns | None:
    if _column_validator(kind) is None or set(map(type, rows)) != {dict}:
        return None
    if not (sent := set().union(*rows)) <= kind.__pydantic_fields__.keys():
        return None
    return accepted_columns(kind, {name: [row.get(name) for row in rows] for name in sent})


def accepted_columns(kind: type[BaseModel], columns: Columns) -> Columns | None:
    """Some of a record's fields, checked, and None for the others. None if any is at fault."""
    if not columns or (validator := _column_validator(kind)) is None:
        return None
    # Most batches have one model and one version. To check those once, and share one text among
    # the rows, saves 7% of `verify`.
    count = len(next(iter(columns.values())))
    alike = {name: values[:1] for name, values in columns.items() if _is_one_text(values)}
    try:
        valid: Columns = validator.validate_python(columns | alike)
    except ValidationError:
        return None
    valid |= {name: valid[name] * count for name in alike}
    return dict.fromkeys(kind.__pydantic_fields__, [None] * count) | valid


def _is_one_text(values: list[Any]) -> bool:
    first = values[0] if values else None
    return type(first) is str and first == values[-1] and values.count(first) == len(values)


@cache
def _column_validator(kind: type[BaseModel]) -> SchemaValidator | None:
    """Made of the record's own schema, unless a rule or a default needs the record to be whole."""
    model: Any = kind.__pydantic_core_schema__
    if model["type"] != "model" or model["schema"]["type"] != "model-fields":
        return None
    columns = {}
    for name, field in kind.__pydantic_fields__.items():
        if not field.is_required() and field.default is not None:
            return None
        values = core_schema.list_schema(model["schema"]["fields"][name]["schema"], fail_fast=True)
        columns[name] = core_schema.typed_dict_field(values, required=field.is_required())
    return SchemaValidator(core_schema.typed_dict_schema(columns, config=model["config"]))


def refusal_of(errors: Iterable[ErrorDetails]) -> Invalid:
    faults = [
        Fault(row=None, field=field, code=code, message=message)
        for field, code, message in _describe(errors)
    ]
    return Invalid.of(faults)


def _describe(errors: Iterable[ErrorDetails]) -> Iterator[tuple[str | None, Code, str]]:
    for error in errors:
        context: dict[str, Any] = error.get("ctx", {})
        path = [str(step)[: limits.NAME_LENGTH] for step in error["loc"] if step != "[key]"]
        if "benchmark" in path[:2]:
            # pydantic names the benchmark's kind as if it were a field.
            kind = path.index("benchmark") + 1
            del path[kind : kind + 1]
        path += [context["field"]] if "field" in context else []
        code = _CODES.get(error["type"], Code.WRONG_TYPE)
        message = error["msg"][: 2 * limits.NAME_LENGTH].removesuffix(".") + "."
        if error["type"] in _REWORDED and "field" not in context:
            code, message = _REWORDED[error["type"]]
        elif error["type"] == "string_pattern_mismatch":
            code, message = Code.INVALID_TEXT, _PATTERNS.get(context["pattern"], message)
        elif code == Code.OUT_OF_RANGE and {"probability", "probabilities"} & set(path):
            message = "Send a probability from 0 to 1. For 70%, send 0.7."
        elif code == Code.OUT_OF_RANGE and {*QUANTITY_FIELDS, "range"} & set(path):
            message = f"Send a number between {-limits.QUANTITY} and {limits.QUANTITY}."
        elif code == Code.OUT_OF_RANGE and path[-1:] == ["clip"]:
            message = "Send a number above 0 and below 0.5, such as 1e-6. For no clip, send null."
        yield ".".join(path) or None, code, message
