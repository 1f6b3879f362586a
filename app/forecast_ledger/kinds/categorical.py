"""Questions whose answer is one of several labels, which may be in order."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from forecast_ledger.kinds import prices
from forecast_ledger.kinds.kind import Labels, LabelsAt, SentOutcome, Unfit, each_row, list_labels
from forecast_ledger.kinds.probability_kind import ProbabilityKind
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Faults, Invalid
from forecast_ledger.records.sent.benchmarks import ConstantBenchmark
from forecast_ledger.scoring.arrays import Floats
from forecast_ledger.scoring.rules.brier import Brier
from forecast_ledger.scoring.rules.log_loss import LogLoss
from forecast_ledger.scoring.rules.ranked_probability import RankedProbability
from forecast_ledger.scoring.rules.rule import Rule


class Categorical(ProbabilityKind):
    rules: tuple[type[Rule], ...] = (Brier, LogLoss)
    value_field, scalar, brier_scale = "probabilities", False, "sum"
    definition = ("outcomes",)

    def _check_constant(self, benchmark: ConstantBenchmark, field: str) -> None:
        super()._check_constant(benchmark, field)
        if self.study.outcomes and set(benchmark.probabilities or ()) != set(self.study.outcomes):
            message = "Give one probability for each of the study's outcomes, and no others."
            raise Invalid.about(field, Code.UNKNOWN_LABEL, message)

    def check_events(self, events: Columns, faults: Faults) -> None:
        super().check_events(events, faults)
        for row, labels in enumerate(events["outcomes"]):
            if not (labels or self.study.outcomes):
                message = "The study lists no outcomes, so list them here."
                faults.add(row, "outcomes", Code.MISSING, message)

    def stored_values(self, forecasts: Columns, labels_at: LabelsAt, faults: Faults) -> Columns:
        chances, by_label = forecasts["probability"], forecasts["probabilities"]

        def check(row: int, labels: Labels) -> str:
            self._refuse_quantities(forecasts, row)
            if prices.is_priced(forecasts, row):
                return prices.stored_text(forecasts, row, labels)
            stated = by_label[row] if chances[row] is None else None
            return orjson.dumps(_in_order(stated, labels)).decode()

        texts = each_row(len(chances), labels_at, faults, check)
        return {"probability": chances, "probabilities": texts}

    def sent_value(self, text: str, labels: Labels) -> Mapping[str, object]:
        if text.startswith("{"):
            return prices.sent_prices(text, labels)
        return {"probabilities": dict(zip(labels, orjson.loads(text), strict=True))}

    def as_scored(self, values: Floats) -> Floats:
        """Divided by their sum, which as sent is only near 1."""
        scored: Floats = values / values.sum(axis=1, keepdims=True)
        return scored

    def listed_values(self, values: Floats, labels: Iterable[Labels]) -> list[Any]:
        pairs = zip(labels, values.tolist(), strict=True)
        return [dict(zip(own, row, strict=True)) for own, row in pairs]

    def stored_outcome(self, outcome: SentOutcome, labels: Labels) -> int:
        if outcome not in labels:
            message = f"Send one of the event's labels: {list_labels(labels)}."
            code = Code.INVALID_OUTCOME if isinstance(outcome, float) else Code.UNKNOWN_LABEL
            raise Unfit("outcome", code, message)
        return labels.index(outcome)

    def sent_outcome(self, outcome: float, labels: Labels) -> str:
        return labels[int(outcome)]

    def constant(self, benchmark: ConstantBenchmark, labels: Labels) -> list[float]:
        stated = benchmark.probabilities or {}
        return [stated[label] for label in labels] if set(labels) == stated.keys() else []


class Ordinal(Categorical):
    rules = (Brier, LogLoss, RankedProbability)


def _in_order(stated: dict[str, float] | None, labels: Labels) -> list[Any]:
    if stated is None:
        code, what = Code.MISSING, "Send just `probabilities`, an object by label."
    elif list(stated) == labels:
        return list(stated.values())
    elif None not in (ordered := list(map(stated.get, labels))) and len(stated) == len(labels):
        return ordered
    elif unknown := stated.keys() - labels:
        code, what = Code.UNKNOWN_LABEL, f"The event has no outcome '{min(unknown)}'."
    else:
        code = Code.MISSING_LABEL
        what = f"'{labels[ordered.index(None)]}' needs one too, if only 0."
    raise Unfit("probabilities", code, f"{what} The labels are {list_labels(labels)}.")
