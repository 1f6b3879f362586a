"""From the options of `score` and `import` to a history and a study."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from forecast_ledger.analysis.sample.what_if import built_in_benchmark
from forecast_ledger.importers import sources
from forecast_ledger.importers.gathering import choose
from forecast_ledger.importers.history import History
from forecast_ledger.importers.hubverse.hub import Progress
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.sources import Source
from forecast_ledger.kinds import kind_of
from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.study_kinds import OUTCOME_FORMS, StudyKind
from forecast_ledger.records.validation import validate

Options = dict[str, Any]

PLAN = {
    *("score", "benchmark", "base_rate_window", "base_rate_by", "clip", "brier_scale", "log_base"),
    *("matching", "min_coverage", "lead_time", "max_age", "period", "alpha", "transform", "timing"),
}
NAMES = {*Layout.model_fields, *Reading.model_fields, *PLAN} - {"needs_outcomes", "request"}
"""Every option, as a keyword."""

_RULE = {"source": "The imported files", "criteria": "The outcome is as the files record it."}
_FROM_OUTCOMES = ("base_rate", "persistence")
_SCORES = {"quantile": "wis", "sample": "fair_crps", "point": "squared_error"}
_SCORES |= {"median": "absolute_error", "cdf": "rps"}
"""The default score of a kind of study or, ahead of that, of a hub's output type."""
_OF_NUMBERS = ("quantile", "sample", "point", "mean", "median")
"""Kinds of study, and a hub's output types."""
_OPTION_OF = {"primary_score": "score", "lead_times": "lead-time"}


@contextmanager
def naming_options() -> Iterator[None]:
    """Makes a refusal of a record's field name the option that it came from."""
    try:
        yield
    except Invalid as refusal:
        for fault in refusal.faults:
            if fault.field and not fault.field.startswith("--"):
                name = fault.field.removeprefix("plan.").partition(".")[0]
                fault.field = "--" + _OPTION_OF.get(name, name).replace("_", "-")
        raise Invalid.of(refusal.faults) from None


def read_history(
    files: Sequence[Source], options: Options, progress: Progress = iter
) -> tuple[History, Options]:
    """What the files hold, and those of the options that describe the plan."""
    layout, reading, plan = (
        {name: value for name, value in options.items() if name in names}
        for names in (Layout.model_fields, Reading.model_fields, PLAN)
    )
    with naming_options():
        for option, kind in (("level", "quantile"), ("sample", "sample")):
            if option in layout:
                layout.setdefault("kind", kind)
        if (text := plan.get("benchmark")) not in (None, "none"):
            of_numbers = any(layout.get(name) in _OF_NUMBERS for name in ("kind", "output_type"))
            is_model = built_in_benchmark(str(text), of_numbers=of_numbers) is None
            layout["benchmark"] = str(text) if is_model else None
        settled = validate(Layout, layout), validate(Reading, reading)
    return sources.read_history(files, *settled, progress), plan


def registration(study: str, history: History, plan: Options) -> StudyCreate:
    """A retrospective study of a history, with the plan that the options describe."""
    fields = {name: value for name, value in plan.items() if not name.startswith("base_rate_")}
    usual_score = _SCORES.get(history.output_type or "") or _SCORES.get(history.kind, "brier")
    fields["primary_score"] = fields.pop("score", usual_score)
    fields["clip"] = None if plan.get("clip", "none") == "none" else plan["clip"]
    if lead_time := fields.pop("lead_time", None):
        fields["lead_times"] = [lead_time]
    fields["benchmark"] = benchmark = _benchmark(plan, history.kind)
    if "model" in benchmark:
        models = history.forecasts["model"].unique(maintain_order=True)
        [benchmark["model"]] = choose([benchmark["model"]], models, "--benchmark", "model")
    if "by" in benchmark:
        tags = [name[5:] for name in history.events.columns if name.startswith("tags.")]
        [benchmark["by"]] = choose([benchmark["by"]], tags, "--base-rate-by", "tag (see --tags)")
    if benchmark["kind"] in _FROM_OUTCOMES and not history.has_horizon:
        message = "It uses only outcomes that were due. Say when with --horizon."
        raise Invalid.about("--benchmark", Code.MISSING, message)
    if benchmark == {"kind": "persistence"} and _has_several_series(history):
        message = (
            "Several outcomes fall due at once, so the latest could be another series'. Name the "
            "column that tells series apart with --tags COLUMN --base-rate-by COLUMN."
        )
        raise Invalid.about("--benchmark", Code.MISSING, message)
    if fields["primary_score"] == "rps" and history.kind != "ordinal":
        message = "rps needs outcomes that are in order. Give them with --labels and --ordinal."
        raise Invalid.about("--score", Code.NOT_ALLOWED, message)
    about: Options = {"id": study, "title": study, "kind": history.kind, "mode": "retrospective"}
    about["levels"] = history.levels
    labels = history.events["outcomes"]
    if "probabilities" in benchmark and labels.count():
        about["outcomes"] = labels[0].to_list()
    with naming_options():
        created = validate(StudyCreate, {**about, "resolution_rule": _RULE, "plan": fields})
        kind_of(created).check_plan(created.plan)
    return created


def _has_several_series(history: History) -> bool:
    outcomes = history.resolved.select("resolves_at", "outcome").drop_nulls().unique()
    return bool(outcomes["resolves_at"].is_duplicated().any())


def _benchmark(plan: Options, kind: StudyKind) -> Options:
    of_numbers = OUTCOME_FORMS[kind] == "number"
    text = str(plan.get("benchmark", "none" if of_numbers else "uniform"))
    benchmark = built_in_benchmark(text, of_numbers=of_numbers) or {"kind": "model", "model": text}
    if text == "none":
        benchmark = {"kind": "none"}
    of_rate = {name[10:]: value for name, value in plan.items() if name.startswith("base_rate_")}
    if of_rate and benchmark["kind"] not in _FROM_OUTCOMES:
        raise Invalid.about(
            f"--base-rate-{min(of_rate)}", Code.NOT_ALLOWED, "Add --benchmark base-rate."
        )
    return benchmark | of_rate
