"""Questions whose answer is yes or no."""

from collections.abc import Iterable, Mapping
from typing import Any

from forecast_ledger.kinds import prices
from forecast_ledger.kinds.kind import Labels, LabelsAt, SentOutcome, Unfit, each_row
from forecast_ledger.kinds.probability_kind import ProbabilityKind
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Faults
from forecast_ledger.records.sent.benchmarks import ConstantBenchmark
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.sent.quantities import QUANTITY_FIELDS
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.rules.brier import Brier
from forecast_ledger.scoring.rules.log_loss import LogLoss

_OTHER_FORMS = ("probabilities", *PRICE_FIELDS, *QUANTITY_FIELDS)


class Binary(ProbabilityKind):
    rules = (Brier, LogLoss)
    value_field, scalar, brier_scale = "probability", True, "half"

    def stored_values(self, forecasts: Columns, labels_at: LabelsAt, faults: Faults) -> Columns:
        chances = forecasts["probability"]
        nothing = [None] * len(chances)
        if None not in chances and all(forecasts[name] == nothing for name in _OTHER_FORMS):
            return {"probability": chances, "probabilities": nothing}

        def check(row: int, labels: Labels) -> str | None:
            self._refuse_quantities(forecasts, row)
            if prices.is_priced(forecasts, row):
                return prices.stored_text(forecasts, row, labels)
            if chances[row] is None or forecasts["probabilities"][row] is not None:
                message = "The study is binary. Send just `probability`, the chance of yes."
                raise Unfit("probability", Code.MISSING, message)
            return None

        texts = each_row(len(chances), labels_at, faults, check)
        return {"probability": chances, "probabilities": texts}

    def sent_value(self, text: str, labels: Labels) -> Mapping[str, object]:
        return prices.sent_prices(text, labels)

    def listed_values(self, values: Floats, labels: Iterable[Labels]) -> list[Any]:
        return list(values.tolist())

    def stored_outcome(self, outcome: SentOutcome, labels: Labels) -> int:
        if not isinstance(outcome, bool):
            raise Unfit("outcome", Code.INVALID_OUTCOME, "Send true or false, without quotes.")
        return int(outcome)

    def sent_outcome(self, outcome: float, labels: Labels) -> bool:
        return (False, True)[int(outcome)]

    def constant(self, benchmark: ConstantBenchmark, labels: Labels) -> list[float]:
        return [benchmark.probability or 0.0]
