"""The base of all records, and the kinds of value that their fields hold."""

from collections import Counter
from collections.abc import Hashable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema
from pydantic_core import PydanticCustomError

from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code

BENCHMARK = "@benchmark"
SLACK_PER_LABEL, MOST_SLACK = 0.005, 0.05

# Control characters, line separators, and the marks that reorder the text around them.
_UNPRINTABLE = r"\u0000-\u001f\u007f-\u009f\u2028-\u202e\u2066-\u2069"
NAME_PATTERN = rf"^[^{_UNPRINTABLE}]*[^{_UNPRINTABLE} ][^{_UNPRINTABLE}]*$"
MODEL_PATTERN = rf"^(?:[^{_UNPRINTABLE}@ ]| +[^{_UNPRINTABLE} ])[^{_UNPRINTABLE}]*$"
TEXT_PATTERN = r"^[^\u0000]*[^\u0000\t\n\r ][^\u0000]*$"
TAG_FILTER_PATTERN = r"^[^:]+:.+$"
URL_PATTERN = rf"^https?://[^{_UNPRINTABLE} ]+$"
SLUG_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,63}$"
TAG_PATTERN = rf"^[^{_UNPRINTABLE}: ][^{_UNPRINTABLE}:]*$"


class Record(BaseModel):
    """Something that a user sends. Unknown fields and loosely typed values are refused."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class Reply(BaseModel):
    """Something that the ledger answers."""

    model_config = ConfigDict(ser_json_inf_nan="strings")


def fault(field: str, code: Code, message: str) -> PydanticCustomError:
    """An error for a validator that looks at a whole record but blames one field."""
    return PydanticCustomError(code, "{message}", {"field": field, "message": message})


def is_distribution(total: Any, count: Any) -> Any:
    """Whether so many probabilities may have this sum. It takes arrays too."""
    # The extra slack admits a sum that lies on the bound, whichever way its terms were rounded.
    error = abs(total - 1) - 1e-12
    return (error <= count * SLACK_PER_LABEL) & (error <= MOST_SLACK)


def _sums_to_one(probabilities: dict[str, float]) -> dict[str, float]:
    if not is_distribution(total := sum(probabilities.values()), len(probabilities)):
        slack = min(len(probabilities) * SLACK_PER_LABEL, MOST_SLACK)
        raise PydanticCustomError(
            Code.BAD_SUM,
            "These add up to {total}. Send probabilities whose sum is within {slack} of 1.",
            {"total": f"{total:.6g}", "slack": f"{slack:.3g}"},
        )
    return probabilities


Item = TypeVar("Item", bound=Hashable)


def _distinct(items: list[Item]) -> list[Item]:
    if len(set(items)) < len(items):
        [(repeated, _)] = Counter(items).most_common(1)
        message = "'{item}' is listed more than once. List it once."
        raise PydanticCustomError(Code.REPEATED_ITEM, message, {"item": str(repeated)})
    return items


Distinct = AfterValidator(_distinct)

Slug = Annotated[str, Field(pattern=SLUG_PATTERN)]
Name = Annotated[str, Field(max_length=limits.NAME_LENGTH, pattern=NAME_PATTERN)]
ModelId = Annotated[str, Field(max_length=limits.NAME_LENGTH, pattern=MODEL_PATTERN)]
TagName = Annotated[str, Field(max_length=limits.NAME_LENGTH, pattern=TAG_PATTERN)]
Text = Annotated[str, Field(max_length=limits.TEXT_LENGTH, pattern=TEXT_PATTERN)]
Probability = Annotated[float, Field(ge=0, le=1)]
Probabilities = Annotated[
    dict[Name, Probability],
    Field(min_length=2, max_length=limits.OUTCOMES),
    AfterValidator(_sums_to_one),
]
Outcomes = Annotated[list[Name], Field(min_length=2, max_length=limits.OUTCOMES), Distinct]
Roster = Annotated[list[ModelId], Field(min_length=1, max_length=limits.ROSTER), Distinct]
Weight = Annotated[float, Field(ge=0, le=limits.MAGNITUDE)]

Number = Annotated[
    float,
    WithJsonSchema({"anyOf": [{"type": "number"}, {"enum": ["Infinity", "-Infinity"]}]}),
]
"""A computed value. JSON has no infinity, so that is written as a string."""


Columns = dict[str, list[Any]]
"""Rows as one list for each field. Two fields may share one list."""
