"""What a study asks, and what its plans fixed beforehand."""

from collections.abc import Iterable, Iterator

from forecast_ledger.present import words
from forecast_ledger.present.document import (
    Block,
    Cell,
    Document,
    Facts,
    Figure,
    Paragraph,
    Section,
    Table,
)
from forecast_ledger.present.numbers import count, moment, span, stated
from forecast_ledger.present.words import names, uses
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.results.common import Result
from forecast_ledger.records.results.reports import Report
from forecast_ledger.records.scores import SCORES
from forecast_ledger.records.sent.plans import LockedPlan, Plan
from forecast_ledger.records.sent.studies import StudyRead

_ALWAYS_SHOWN = (
    "primary_score",
    "benchmark",
    "matching",
    "min_coverage",
    "corrections",
    "period",
    "alpha",
)
_CONVENTIONS = {
    "primary_score": "The score that ranks",
    "benchmark": "What skill is measured against",
    "clip": "How far from 0 and 1 log loss holds the outcome's probability",
    "transform": "What is done to forecasts and outcomes before they are scored",
    "range": "A forecast or an outcome beyond an end counts as that end",
    "brier_scale": "Squared errors over the outcomes: half their sum, their sum, or their mean",
    "log_base": "The base of log loss",
    "models": "The roster. With none, every model that forecasts competes",
    "matching": "Score where all have a forecast, fill gaps with the benchmark's, or go by pairs",
    "min_coverage": "The share of resolved origins that a model needs to be ranked",
    "lead_times": "How long before an event closes its origin is. The first is primary",
    "max_age": "A forecast older than this at the origin counts as missing",
    "corrections": "Whether an event's latest resolution stands, or its first outcome or void",
    "unsettled": "How verdicts count overdue, disputed, voided and early outcomes",
    "starts_at": "The earliest origin that counts",
    "ends_at": "The latest origin that counts",
    "settlement": "How long after the last outcome is due resolutions still count",
    "period": "Origins within one period are one step for inference",
    "max_overlap": "The most periods that may be open at once",
    "alpha": "The level of tests and intervals",
    "set_alpha": "The level of calibration bands, and of ranks if it is the stricter",
    "anytime": "The kind of confidence sequence",
    "reference_weight": "A typical period's weight. With none, that of a pair's first period",
    "tightest_at": "The period for which an asymptotic sequence is tuned",
    "bins": "How many bins a reliability table has",
    "seed": "Every random draw derives from it",
    "combinations": "Pools, scored as further models",
    "covariates": "What the Giacomini-White test conditions on",
    "margin_removal": "How a bookmaker's margin is taken out of odds",
    "decision_rules": "How forecasts become trades",
}


def document(study: StudyRead) -> Document:
    whole = study.model_dump(exclude={"title", "plan", "plans", "notes"})
    rule, log, counts = (
        whole.pop(name, None) or {} for name in ("resolution_rule", "log", "counts")
    )
    whole |= {f"rule: {name}": text for name, text in rule.items()}
    whole |= {f"log {name}": text for name, text in log.items()} | counts
    plans = [Section(each.title, each.blocks) for each in map(plan, study.plans)]
    return Document(study.title, [_facts(whole.items()), *plans])


def plan(locked: LockedPlan) -> Document:
    fields = locked.model_dump(exclude={"number", "position", "notes"})
    fields["clip"] = locked.clip or "none"
    return Document(f"Plan {locked.number}", [_facts(fields.items())])


def plan_in_brief(result: Result) -> Section:
    """The main conventions, and any other that is not the default."""
    locked = result.plan
    briefly = {
        "primary_score": SCORES[locked.primary_score].heading,
        "benchmark": words.benchmark(locked),
        "models": names(locked.models or []),
        "combinations": names([pool.id for pool in locked.combinations]),
        "decision_rules": names([rule.id for rule in locked.decision_rules]),
    }
    briefly |= {
        name: moment(at) for name in ("starts_at", "ends_at") if (at := getattr(locked, name))
    }
    items = [
        (
            words.spaced(name).capitalize(),
            Cell(briefly.get(name, stated(getattr(locked, name))), _meaning(name)),
        )
        for name, field in Plan.model_fields.items()
        if name in _ALWAYS_SHOWN or getattr(locked, name) != field.default
    ]
    if result.final_at:
        items.append(
            ("Final since" if result.final else "Becomes final", Cell(moment(result.final_at)))
        )
    when = f"Plan {locked.number} of {result.plans_tried}, locked {moment(locked.locked_at)}."
    title = "The plan, as this what-if changes it" if result.what_if else "The locked plan"
    return Section(title, [Paragraph(when, "note"), Facts.of(items)])


def events(report: Report) -> Iterator[Block]:
    found, study = report.events, report.definition
    yield _facts(
        [
            ("Kind", study.kind),
            ("Outcomes", names(study.outcomes or [])),
            ("Levels", study.levels),
            ("Unit", study.unit),
            ("Registered at", report.registered_at),
            ("Events", count(found.total)),
            ("First closes at", found.first_closes_at),
            ("Last closes at", found.last_closes_at),
            ("From closing until due", found.horizon),
            ("Keys that defined events", uses(found.defined_by)),
            ("Keys that sent resolutions", uses(found.resolved_by)),
            ("Resolutions that replaced another", count(found.corrections)),
        ]
    )
    rules = [
        (f"{n}{' (of the study)' * use.of_study}", use.events, use.rule)
        for n, use in enumerate(found.rules, 1)
    ]
    if study.resolution_rule and not found.total:
        rules.append(("(of the study)", 0, study.resolution_rule))
    yield Table.of(
        {
            "Rule": name,
            "Events": count(events),
            **{words.spaced(part).capitalize(): text or "" for part, text in rule},
        }
        for name, events, rule in rules
    )
    if len(found.definitions) < found.total:
        yield Paragraph(f"These {len(found.definitions)} events are evenly spaced through the log:")
    yield Table.of(
        {
            "Event": event.id,
            "Question": event.question or "",
            "Outcomes": ""
            if event.outcomes is None or event.outcomes == study.outcomes
            else names(event.outcomes, event.outcome_count),
            "Closes at": stated(event.closes_at),
            "Due at": stated(event.resolves_at),
            "Weight": Figure(stated(event.weight)),
            "Rule": "another" if event.rule is None else str(event.rule + 1),
        }
        for event in found.definitions
    )


def conventions(report: Report) -> Iterator[Block]:
    locked = report.plan
    counts = "Only origins from then on count. " if report.pre_registered else ""
    yield Paragraph(
        f"Plan {locked.number} was locked at {moment(locked.locked_at)}, as entry "
        f"{locked.position}. {counts}This report is at a lead time of {span(report.lead_time)}."
    )

    def row(field: str) -> dict[str, str]:
        change = report.what_if.get(field)
        return {
            "Field": field,
            "Locked as": stated(change.locked if change else getattr(locked, field)) or "none",
            "In this what-if": (stated(change.used) or "none") if change else "",
            "Meaning": _meaning(field),
        }

    yield Table.of(map(row, Plan.model_fields))


def tried(report: Report) -> Iterator[Block]:
    yield Paragraph(
        f"The study has {counted(report.plans_tried, 'plan')} and "
        f"{counted(report.models_tried, 'model')}, counting pools and every model that has sent a "
        "forecast or that a plan names. The more that were tried, the likelier that one looks good "
        "by chance. What was tried outside the ledger is not known."
    )
    yield Table.of(
        {
            "Plan": str(each.number),
            "Locked at": stated(each.locked_at),
            "Score": each.primary_score,
            "Benchmark": stated(each.benchmark),
            "Clip": stated(each.clip) or "none",
            "From": stated(each.starts_at),
            "Until": stated(each.ends_at),
            "Roster": stated(each.roster_size) or "all",
        }
        for each in report.plans
    )


def _meaning(field: str) -> str:
    return _CONVENTIONS.get(field) or Plan.model_fields[field].description or ""


def _facts(items: Iterable[tuple[str, object]]) -> Facts:
    return Facts.of((words.spaced(name), stated(value)) for name, value in items)
