"""What a plan measures skill against."""

from typing import Annotated, Literal

from pydantic import Field

from forecast_ledger.records.fields import ModelId, Probabilities, Probability, Record, TagName
from forecast_ledger.records.sent.quantities import Quantiles, Quantity, Samples


class UniformBenchmark(Record):
    """Every outcome is equally likely."""

    kind: Literal["uniform"]


class ConstantBenchmark(Record):
    """The same forecast for every event."""

    kind: Literal["constant"]
    probability: Probability | None = None
    probabilities: Probabilities | None = None
    quantiles: Quantiles | None = None
    samples: Samples | None = None
    value: Quantity | None = None


class BaseRateBenchmark(Record):
    """Made from the outcomes recorded and due by the origin.

    A probability is (k + classes * prior) / (n + classes). Of a quantity it gives those outcomes'
    quantiles, the outcomes as samples, or their mean or median.
    """

    kind: Literal["base_rate"]
    window: int | None = Field(None, ge=1, le=10**9, description="Use only the latest outcomes.")
    by: TagName | None = Field(None, description="Keep one rate for each value of this tag.")
    prior: Probability | Probabilities | None = Field(
        None, description="Its forecast before any outcome, by label if there are labels."
    )


class PersistenceBenchmark(Record):
    """A quantity's latest outcome, spread by earlier changes over the same span, made symmetric."""

    kind: Literal["persistence"]
    by: TagName | None = Field(None, description="Follow one series for each value of this tag.")


class NoBenchmark(Record):
    """For a retrospective study of a quantity. There is then no skill, and no gap can be filled."""

    kind: Literal["none"]


class ModelBenchmark(Record):
    """The forecasts of one of the study's models."""

    kind: Literal["model"]
    model: ModelId


Benchmark = Annotated[
    UniformBenchmark
    | ConstantBenchmark
    | BaseRateBenchmark
    | PersistenceBenchmark
    | ModelBenchmark
    | NoBenchmark,
    Field(discriminator="kind"),
]
