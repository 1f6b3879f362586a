"""What a user can say about where things are in their files."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import PydanticCustomError

from forecast_ledger.records.asked.file_options import OutputType, QuantityKindName
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Distinct, ModelId, Name
from forecast_ledger.records.times import Duration


def _split(value: object) -> object:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _by_model(value: object) -> object:
    if not isinstance(value, list | tuple):
        return value
    found = {model.strip(): names for model, _, names in (str(v).partition("=") for v in value)}
    if len(found) < len(value) or not all(found.values()):
        message = "Write MODEL=COLUMN,COLUMN, once for each model."
        raise PydanticCustomError(Code.INVALID_TEXT, message)
    return found


Names = Annotated[list[Name], BeforeValidator(_split), Distinct]


class Layout(BaseModel):
    """Each field is the option of the same name. Most name a column."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    outcome: str | None = None
    time: str | None = None
    resolves: str | None = None
    issued: str | None = None
    id: Names = []
    question: str | None = None
    weight: str | None = None
    tags: Names = []
    covariates: Names = []
    model: str | None = None
    probability: str | None = None
    label: str | None = None
    labels: Names = []
    ordinal: bool = False
    columns: Annotated[dict[ModelId, Names], BeforeValidator(_by_model)] = {}
    odds: bool = False
    void: list[str] = []
    events: Any = Field(None, description="A path or a data frame.")
    exact_names: bool = False
    kind: QuantityKindName | None = None
    value: str | None = None
    level: str | None = None
    sample: str | None = None

    models: Names = []
    where: list[str] = []
    horizon: Duration | None = None
    model_id: ModelId | None = None
    model_version: Name | None = None
    data_version: Name | None = None
    round: list[str] = []
    output_type: OutputType | None = None
    market: bool = False

    benchmark: str | None = Field(None, description="A model to read even if `models` lacks it.")
    needs_outcomes: bool = Field(False, description="The files are to be scored.")

    @property
    def named(self) -> list[str]:
        """The columns that were named, other than those of models."""
        single = (self.outcome, self.time, self.resolves, self.issued, self.question, self.weight)
        named = (
            *single,
            self.model,
            self.probability,
            self.label,
            self.value,
            self.level,
            self.sample,
        )
        return [*filter(None, named), *self.id, *self.tags, *self.covariates]

    @property
    def is_long(self) -> bool:
        """Whether an event may take several rows."""
        return bool(self.model or self.label or self.level or self.sample or self.issued)

    @property
    def wanted_models(self) -> list[str]:
        """Empty if all are."""
        extra = [self.benchmark] if self.models and self.benchmark else []
        return list(dict.fromkeys(self.models + extra))
