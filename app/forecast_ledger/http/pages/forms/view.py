"""The form that changes a board's view. It only turns what was typed into an address."""

from dataclasses import replace
from functools import partial

from fastapi import Response
from fastapi.responses import RedirectResponse

from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages import tags
from forecast_ledger.http.pages.browsers import html_reply
from forecast_ledger.http.pages.forms import readers
from forecast_ledger.http.pages.forms.fields import Field, Form, Typed, field_of
from forecast_ledger.http.pages.frame import StudyVisit, framed
from forecast_ledger.http.pages.links import Links, address, view_parameters
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.ledger.state import Head
from forecast_ledger.present.numbers import span
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.scores import SCORES
from forecast_ledger.records.validation import validate


def view_form(scope: Scope) -> Form:
    """Filled in with the scope's own view."""
    typed: Typed = {}
    for name, value in view_parameters(scope.view).items():
        typed[name] = value if isinstance(value, list) else [str(value)]
    return Form(_fields(scope), typed)


def submitted_view(now: Snapshot, visit: StudyVisit, typed: Typed) -> Response:
    """The board that was asked for, or the form again with its faults."""
    scope = Scope.of(now, View(exploratory="exploratory" in typed))
    form = Form(_fields(scope), typed)
    try:
        asked = form.record()
        if "at" in asked:  # It implies the position, which may be that of the last view.
            asked.pop("position", None)
        view = validate(View, asked)
        head = Head(clock=now.at)
        head.rows["entries"] = now.position + 1
        Scope.of(Snapshot.as_of(now.ledger, head, view), view)
    except Invalid as refusal:
        form.refused(refusal)
        return html_reply(framed(scope, visit)("view", form=form), refusal.status)
    return RedirectResponse(address(Links(scope).home, view_parameters(view)), 303)


def _fields(scope: Scope) -> list[Field]:
    """Parameters that it does not offer are kept, hidden."""
    snapshot, of = scope.snapshot, partial(field_of, View, hint="")
    plans = {str(plan.number): str(plan.number) for plan in snapshot.plans}
    scores = {
        "": "The plan's",
        **{str(id): SCORES[id].heading for id in snapshot.kind.primary_scores},
    }
    lead_times = dict.fromkeys(map(span, scope.plan.lead_times), "")
    filters, day = dict.fromkeys(tags.filters(snapshot), ""), "UTC, such as 2027-07-01"
    matching = of("matching", label="What if the matching were")
    offered = [
        of("plan", control="select", choices=plans),
        of("lead_time", hint="Such as 7 days", choices=lead_times, read=readers.duration),
        of("tag", hint="name:value", choices=filters, read=readers.tag, repeats=True),
        of("model_version", hint="Any, if blank", repeats=True),
        of("since", label="Origins from", hint=day),
        of("until", label="Origins until", hint=day, read=partial(readers.instant, whole_day=True)),
        of("at", label="As it stood at", hint=f"{day} 06:00"),
        of("primary_score", label="What if the score were", choices=scores),
        of(
            "benchmark",
            label="What if the benchmark were",
            hint="Such as a model, or base_rate",
            control="line",
        ),
        replace(matching, choices={"": "The plan's", **matching.choices}),
    ]
    if scope.final or scope.view.exploratory:
        offered.append(of("exploratory", label="Also use what came after it was final"))
    names = {each.name for each in offered}
    return offered + [Field(n, n, control="hidden") for n in View.model_fields if n not in names]
