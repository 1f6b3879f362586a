"""A notice: the organiser publishes, retitles or abandons a study."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Name, Record, Text, fault
from forecast_ledger.records.receipts import Recorded


class Notice(Record):
    """Publishes, retitles or abandons a study."""

    kind: Literal["publish", "retitle", "abandon"]
    reason: Text
    title: Name | None = Field(None, description="With `retitle`: the new title.")
    description: Text | None = Field(None, description="With `retitle`: the new description.")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "retitle" and not (self.title or self.description):
            raise fault("title", Code.MISSING, "Send the new `title`, `description` or both.")
        if self.kind != "retitle" and (self.title or self.description):
            field = "title" if self.title else "description"
            raise fault(field, Code.NOT_ALLOWED, "Only `retitle` takes this. Leave it out.")
        return self


class NoticeRead(Recorded, Notice):
    """A recorded notice."""

    model_config = ConfigDict(strict=False, extra="ignore")
