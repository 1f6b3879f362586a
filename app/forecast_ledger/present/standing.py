"""What kind of view a result is. Every layout says so before its figures."""

from forecast_ledger.present import words
from forecast_ledger.present.numbers import span, stated
from forecast_ledger.records.results.common import Result

STAMPS = {
    "exploratory": "Exploratory",
    "retrospective": "Not pre-registered",
    "registered": "Pre-registered",
    "final": "Final",
    "live": "Not final",
}
_MEANINGS = {
    "exploratory": "The plan did not register this view, so it can suggest but not confirm.",
    "retrospective": "The data came before the plan, so this describes, but cannot confirm.",
    "final": "The plan was locked first, and this result will never change.",
    "live": "The plan was locked first.",
}
WARNINGS = ("exploratory", "retrospective")


def stamps(result: Result) -> list[str]:
    """Keys of STAMPS."""
    applies = {"exploratory": result.exploratory, "retrospective": not result.pre_registered}
    warnings = [stamp for stamp in WARNINGS if applies[stamp]]
    return warnings or ["registered", "final" if result.final else "live"]


def terms(result: Result) -> str:
    """What the stamps mean, and how the view differs from the study's first."""
    said = [next(_MEANINGS[stamp] for stamp in stamps(result) if stamp in _MEANINGS)]
    if result.plans_tried > 1:
        said.append(f"Plan {result.plan.number} of {result.plans_tried}.")
    if result.plan.time_averaged:
        said.append("Losses are averaged over the time that each event was open.")
    if result.lead_time:
        said.append(f"Lead time {span(result.lead_time)}.")
    for name, values in result.filters.items():
        label = f"what if the {name} were" if name in result.what_if else f"{name}:"
        value = words.benchmark(result.plan) if name == "benchmark" else stated(values)
        said.append(
            f"{words.spaced(label).capitalize()} {value}{'?' if name in result.what_if else '.'}"
        )
    return " ".join([*said, *filter(None, [result.unknown_filter])])


def as_of(result: Result) -> str:
    """The time is in the form that `--at` takes."""
    return f"As of entry {result.as_of.position}, {stated(result.as_of.at, exact=False)}."
