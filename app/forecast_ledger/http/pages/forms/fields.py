"""A form: fields made from a record's schema, what was typed in them, and what is wrong with it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel

from forecast_ledger.http.pages.forms import readers
from forecast_ledger.present.words import spaced
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Faults, Invalid, Refusal

Typed = dict[str, list[str]]
"""The texts of a form, by the names of its fields."""


@dataclass(frozen=True)
class Field:
    name: str
    """The record's field. `probabilities.home` is the key `home` of `probabilities`."""
    label: str
    hint: str = ""
    control: Literal["line", "text", "checkbox", "radios", "select", "hidden"] = "line"
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value with its label. A line only suggests them."""
    read: Callable[[str], object] = str
    required: bool = False
    repeats: bool = False
    """Whether the record takes a list, with a line for each item."""


def schema_of(record: type[BaseModel], name: str) -> dict[str, Any]:
    """The JSON schema of a field when it is not null."""
    whole = _schema(record)["properties"][name]
    return {**whole.get("anyOf", [{}])[0], **whole}


def field_of(record: type[BaseModel], name: str, **changes: Any) -> Field:
    """The field as its record defines it, but for any `changes`."""
    schema = schema_of(record, name)
    hint, kind = schema.get("description", "").replace("`", ""), schema.get("type")
    required = record.model_fields[name].is_required()
    made = Field(name, spaced(name).capitalize(), hint, required=required)
    if "enum" in schema:
        choices = {value: spaced(value).capitalize() for value in schema["enum"]}
        made = replace(made, control="select", choices=choices)
    elif schema.get("format") == "date-time":
        hint = f"{hint} In UTC, such as 2027-07-01 06:00."
        made = replace(made, hint=hint, read=readers.instant)
    elif schema.get("maxLength") == limits.TEXT_LENGTH:
        made = replace(made, control="text")
    elif kind == "boolean":
        made = replace(made, control="checkbox", read=bool)
    elif kind == "number":
        made = replace(made, read=readers.number)
    return replace(made, **changes)


@dataclass
class Form:
    fields: Sequence[Field]
    typed: Typed
    faults: dict[str | None, str] = field(default_factory=dict)
    """Error messages by field. The key None has the one about the whole form."""

    def texts(self, of: Field) -> list[str]:
        """What a person typed is trimmed, but not what they chose. Browsers end lines in CR LF."""
        texts = self.typed.get(of.name, [])
        if of.control in ("line", "text"):
            texts = [text.replace("\r\n", "\n").strip() for text in texts]
        return list(filter(None, texts))

    def record(self) -> dict[str, Any]:
        """What was typed, as the API takes it. Blanks are left out. Raises `Invalid`."""
        record: dict[str, Any] = {}
        faults = Faults(Invalid)
        for each in self.fields:
            try:
                values = list(map(each.read, self.texts(each)))
            except readers.Unreadable as advice:
                faults.add(None, each.name, Code.WRONG_TYPE, str(advice))
                continue
            name, _, key = each.name.partition(".")
            if values and key:
                record.setdefault(name, {})[key] = values[0]
            elif values:
                record[name] = values if each.repeats else values[0]
            elif each.required:
                faults.add(None, each.name, Code.MISSING, "Fill this in.")
        faults.refuse_if_any()
        return record

    def refused(self, refusal: Refusal) -> None:
        """Puts each fault beside its field, or else beside the first part of it."""
        names = [each.name for each in self.fields if each.control != "hidden"]
        places = {name.partition(".")[0]: name for name in reversed(names)}
        for fault in refusal.faults:
            name = fault.field or ""
            place = name if name in names else places.get(name.partition(".")[0])
            self.faults.setdefault(place, fault.message.replace("`", ""))
        if not refusal.faults:
            self.faults[None] = refusal.detail


@cache
def _schema(record: type[BaseModel]) -> dict[str, Any]:
    return record.model_json_schema()
