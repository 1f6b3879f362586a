"""What every result says about itself before its figures."""

from forecast_ledger.present.terminal import cell, printable
from forecast_ledger.records.results.common import Result
from forecast_ledger.records.scores import SCORE_NAMES
from forecast_ledger.records.sent.plans import LockedPlan


def heading(result: Result, title: str) -> str:
    plan = result.plan
    labels = ["pre-registered" if result.pre_registered else "NOT PRE-REGISTERED"]
    if result.exploratory:
        labels.append("EXPLORATORY")
    if result.pre_registered:
        labels.append("final" if result.final else "not final")
    terms = [f"{SCORE_NAMES[plan.primary_score]} against {benchmark_name(plan)}"]
    if plan.clip is not None:
        terms.append(f"log loss clipped at {plan.clip:g}")
    if result.lead_time:
        terms.append(f"lead time {cell(result.lead_time)}")
    of_plans = f" of {result.plans_tried}" if result.plans_tried > 1 else ""
    lines = [
        f"{printable(title)}: {printable(result.study)} ({', '.join(labels)})",
        f"Plan {plan.number}{of_plans}: {', '.join(terms)}. Lower is better.",
    ]
    if result.filters:
        lines.append(f"Filters: {cell(result.filters)}")
    return "\n".join(lines)


def moment(result: Result) -> str:
    return f"As of entry {result.as_of.position}, {cell(result.as_of.at)}."


def benchmark_name(plan: LockedPlan) -> str:
    match plan.benchmark.model_dump(exclude_none=True):
        case {"kind": "constant", "probability": stated} | {"probabilities": stated}:
            return f"a constant {cell(stated)}"
        case {"model": model}:
            return f"the model {cell(model)}"
        case {"kind": "base_rate"}:
            return "the base rate"
    return "a uniform forecast"
