"""A what-if: a locked plan with another score, benchmark or convention, on the same past."""

from contextlib import suppress
from typing import Any

import orjson
from pydantic import BaseModel

from forecast_ledger.analysis.sample import tags
from forecast_ledger.ledger.entries.plans import PlanWrite
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.common import Change
from forecast_ledger.records.sent.benchmarks import Benchmark, ModelBenchmark
from forecast_ledger.records.sent.plans import LockedPlan, Plan
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.records.validation import validate

FIELDS = ("primary_score", "clip", "benchmark", "matching", "min_coverage")


def changes(snapshot: Snapshot, plan: LockedPlan, view: View) -> dict[str, Change]:
    """What a view replaces. It is held to the rules that a plan with those fields would be."""
    asked = view.model_dump(include=set(FIELDS), exclude_none=True)
    if not asked:
        return {}
    models = {*snapshot.models, *plan.named_models, *plan.pool_ids}
    if view.clip == "none":
        asked["clip"] = None
    if view.benchmark is not None:
        asked["benchmark"] = _benchmark_fields(view.benchmark, models, snapshot.study)
    other = validate(Plan, plan.model_dump(include={*FIELDS, "timing"}) | asked)
    PlanWrite(snapshot.study, other)
    if view.benchmark is not None:
        _require_known(snapshot, other.benchmark, models)
    return {
        field: Change(locked=getattr(plan, field), used=getattr(other, field))
        for field in FIELDS
        if field in asked
    }


def parameters(changed: dict[str, Change]) -> dict[str, list[str]]:
    """The parameters that ask for these changes. Different changes never share a spelling."""
    return {field: [_spelled(change.used)] for field, change in changed.items()}


def _spelled(value: object) -> str:
    if isinstance(value, BaseModel):
        fields = value.model_dump(exclude_none=True)
        return orjson.dumps(fields, option=orjson.OPT_SORT_KEYS).decode()
    return "none" if value is None else str(value)


def built_in_benchmark(text: str, *, of_numbers: bool = False) -> dict[str, Any] | None:
    """The fields of `uniform`, `base-rate`, `0.3`, `30%` or `A=0.2,B=0.8`. None for other text.

    For a quantity, numbers are a value or quantiles, and `persistence` is built in too.
    """
    if text in ("uniform", "base_rate", "base-rate") or (of_numbers and text == "persistence"):
        return {"kind": text.replace("-", "_")}
    one, several = ("value", "quantiles") if of_numbers else ("probability", "probabilities")
    with suppress(ValueError):
        if "=" not in text:
            return {"kind": "constant", one: _probability(text)}
        pairs = (pair.rpartition("=") for pair in text.split(","))
        stated = {label.strip(): _probability(value) for label, _, value in pairs}
        return {"kind": "constant", several: stated}
    return None


def _probability(text: str) -> float:
    return float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)


def _benchmark_fields(text: str, models: set[str], study: Study) -> Any:
    built_in = built_in_benchmark(text, of_numbers=study.outcome_form == "number")
    if text in models and built_in:
        message = f"A model is called '{text}' too. Say which you mean in JSON, as in a plan."
        raise Invalid.about("benchmark", Code.AMBIGUOUS_BENCHMARK, message)
    if built_in:
        return built_in
    if text in models:
        return {"kind": "model", "model": text}
    with suppress(ValueError):
        if text.lstrip().startswith("{"):
            return orjson.loads(text)
    raise _unknown_model(text)


def _require_known(snapshot: Snapshot, benchmark: Benchmark, models: set[str]) -> None:
    """A plan may name what is still to come. A what-if is about the past, so that is a slip."""
    if isinstance(benchmark, ModelBenchmark) and benchmark.model not in models:
        raise _unknown_model(benchmark.model)
    if (tag := getattr(benchmark, "by", None)) and tag not in tags.seen(snapshot):
        message = f"No event has a tag called '{tag}'. Check its name."
        raise Invalid.about("benchmark.by", Code.UNKNOWN_CHOICE, message)


def _unknown_model(text: str) -> Invalid:
    message = (
        f"No model is called '{text[:100]}'. Send uniform, base_rate, a probability, "
        "A=0.2,B=0.8, a model's id, or valid JSON as in a plan."
    )
    return Invalid.about("benchmark", Code.UNKNOWN_MODEL, message)
