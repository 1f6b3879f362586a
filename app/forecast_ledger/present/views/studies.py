"""A study and its plans as text."""

from forecast_ledger.present.terminal import facts, words
from forecast_ledger.present.views.heading import benchmark_name
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.records.sent.studies import StudyRead


def study_text(study: StudyRead) -> str:
    fields = study.model_dump(exclude={"plan", "plans", "counts", "resolution_rule", "log"})
    whole = study.model_dump()
    fields |= {f"rule: {name}": text for name, text in (whole["resolution_rule"] or {}).items()}
    fields |= {f"log {name}": text for name, text in (whole.get("log") or {}).items()}
    fields |= whole["counts"]
    about = facts((words(name), value) for name, value in fields.items())
    return "\n\n".join([about, *map(plan_text, study.plans)])


def plan_text(plan: LockedPlan) -> str:
    fields = {"plan": plan.number, **plan.model_dump(exclude={"number", "position"})}
    fields["clip"] = plan.clip or "none"
    if plan.benchmark.kind != "base_rate":
        fields["benchmark"] = benchmark_name(plan)
    return facts((words(name), value) for name, value in fields.items())
