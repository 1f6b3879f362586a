"""What a user can say about a file to settle what is ambiguous in it."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

from forecast_ledger.records import limits
from forecast_ledger.records.asked.queries import Query
from forecast_ledger.records.fault_codes import Code

DateOrder = Literal["dmy", "mdy", "ymd"]
QuantityKindName = Literal["quantile", "sample", "point"]
OutputType = Literal["pmf", "quantile", "cdf", "mean", "median", "sample"]
"""What a row of a hubverse hub holds."""


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo("UTC" if name.upper() in ("UTC", "Z") else name).key
    except (KeyError, ValueError, OSError):
        message = "Name a time zone, such as UTC or Europe/Paris."
        raise PydanticCustomError(Code.UNKNOWN_CHOICE, message) from None


Zone = Annotated[str, Field(max_length=100), AfterValidator(_known_zone)]


class CellOptions(Query):
    """How to read the cells of a table."""

    timezone: Zone | None = Field(None, description="The zone of times that have no offset.")
    date_order: DateOrder | None = Field(None, description="How to read 03/04/2027.")
    epoch: Literal["s", "ms", "excel"] | None = Field(
        None, description="Times are Unix seconds, Unix milliseconds or spreadsheet day numbers."
    )
    percent: bool | None = Field(None, description="Probabilities run from 0 to 100.")
    decimal: Literal["point", "comma"] | None = Field(None, description="How to read 1,234.")
    missing: list[Annotated[str, Field(max_length=limits.NAME_LENGTH)]] = Field(
        [], max_length=100, description="Further spellings of a missing value, such as -1."
    )


class Reading(CellOptions):
    """How to read a file."""

    encoding: str = "utf-8"
    sheet: str | None = None
    request: bool = Field(
        False, description="It is a request's body: CSV, and held to a request's limits."
    )

    def option(self, name: str, value: str | None = None) -> str:
        """An option as this user would write it."""
        if self.request:
            return f"?{name}={value or 'true'}"
        flag = name.replace("_", "-")
        return {None: f"--{flag}", "false": f"--no-{flag}"}.get(value, f"--{flag} {value}")
