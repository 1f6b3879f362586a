"""API keys and their roles."""

from typing import Literal, Self

from pydantic import Field, model_validator

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Name, Record, Reply, Roster, Slug, fault
from forecast_ledger.records.times import ReplyInstant

Role = Literal["admin", "organiser", "model", "resolver", "analyst"]


class KeyCreate(Record):
    """What a new key may do."""

    role: Role
    study: Slug | None = Field(
        None, description="An organiser with no study may register studies of its own."
    )
    models: Roster | None = Field(None, description="The models that a model key speaks for.")
    label: Name | None = Field(None, description="A note of who holds the key.")

    @model_validator(mode="after")
    def _fits_its_role(self) -> Self:
        if self.role == "admin" and self.study is not None:
            message = "An admin key is for every study. Leave this out, or make an organiser key."
            raise fault("study", Code.NOT_ALLOWED, message)
        if self.role not in ("admin", "organiser") and self.study is None:
            raise fault("study", Code.MISSING, f"Name the study that this {self.role} key is for.")
        if self.role == "model" and self.models is None:
            raise fault("models", Code.MISSING, "List the models that this key speaks for.")
        if self.role != "model" and self.models is not None:
            raise fault("models", Code.NOT_ALLOWED, "Only a model key has models. Leave this out.")
        return self


class Key(Reply):
    """A key, without its secret."""

    id: str
    role: Role
    study: str | None
    models: list[str] | None
    label: str | None
    created_at: ReplyInstant
    revoked_at: ReplyInstant | None = None


class KeyIssued(Key):
    """A new key. The secret is shown this once."""

    key: str
