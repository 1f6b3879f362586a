"""What a person can do to an event. Each action is a form that appends one record."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from forecast_ledger.http.pages.forms import readers
from forecast_ledger.http.pages.forms.fields import Field, Typed, field_of, schema_of
from forecast_ledger.http.pages.frame import StudyVisit
from forecast_ledger.kinds.probability_kind import ProbabilityKind
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.present import words
from forecast_ledger.records.sent.amendments import Amendment
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.sent.quantities import level_name
from forecast_ledger.records.sent.resolutions import Resolution

_SUGGESTED = 200
_STATUSES = {
    "resolved": "It has an outcome",
    "void": "It is void",
    "disputed": "Its outcome is in dispute",
}


class Subject(NamedTuple):
    """An event, and the key that acts on it."""

    snapshot: Snapshot
    event: int
    key: Key
    typed: Collection[str] = ()
    """The fields that were filled in. They stay on the form, whatever has happened since."""

    @property
    def labels(self) -> list[str]:
        return self.snapshot.ledger.events.labels[self.event]

    @property
    def has_resolution(self) -> bool:
        return bool(self.snapshot.resolutions.latest[self.event] >= 0)

    @property
    def is_open(self) -> bool:
        return not (self.snapshot.closed[self.event] or self.has_resolution)


class Action(NamedTuple):
    name: str
    """The last part of its address."""
    title: str
    entry_type: str
    fields: Callable[[Subject], list[Field]]
    defaults: Callable[[Subject], Typed]
    applies: Callable[[Subject], bool]
    """Whether pages offer it. The ledger's own rules decide whether it is accepted."""
    consequence: str
    """What its sender should know before confirming."""
    to_do: str | None
    """The list of events that are waiting for it."""


def offered(snapshot: Snapshot, visit: StudyVisit, event: int) -> list[Action]:
    if visit.key is None or snapshot.abandoned_at is not None:
        return []
    subject = Subject(snapshot, event, visit.key)
    return [each for each in ACTIONS if each.entry_type in visit.may_send and each.applies(subject)]


def _forecast_fields(subject: Subject, *, withdrawn: bool) -> list[Field]:
    of, own = partial(field_of, Forecast), subject.key.models
    names = {model: model for model in own or subject.snapshot.models[:_SUGGESTED]}
    return [
        of("model", hint="", choices=names, control="select" if own else "line"),
        *([of("withdrawn", control="hidden")] if withdrawn else _value_fields(subject)),
        of("rationale"),
        of("model_version", hint="Any name. Change it when your method changes."),
        of("data_version", hint="Any name for what you knew, such as today's date."),
        *([] if subject.snapshot.study.live else [of("issued_at")]),
    ]


def _value_fields(subject: Subject) -> list[Field]:
    """The study's kind says whether a forecast is a number, a list, or a number for each key."""
    name, study = subject.snapshot.kind.value_field, subject.snapshot.study
    whole = field_of(Forecast, name, hint=study.unit or "", required=True, read=readers.number)
    if isinstance(subject.snapshot.kind, ProbabilityKind):
        whole = replace(whole, label="Probability of yes", hint="Such as 0.7 or 70%.")
    if schema_of(Forecast, name)["type"] == "array":
        hint = f"Numbers, with spaces between them. {whole.hint}"
        return [replace(whole, control="text", hint=hint, read=readers.numbers)]
    keys = {label: f"Probability of {label}" for label in subject.labels}
    keys |= {level: f"Quantile at {level}" for level in map(level_name, study.levels or ())}
    return [replace(whole, name=f"{name}.{key}", label=keys[key]) for key in keys] or [whole]


def _forecast_defaults(subject: Subject) -> Typed:
    """The key's first model, with the versions of its last forecast, which are never sealed."""
    typed = {"withdrawn": ["true"], "model_version": ["1"], "data_version": ["1"]}
    ledger = subject.snapshot.ledger
    for model in (subject.key.models or [])[:1]:
        for row in subject.snapshot.forecasts_by(model)[-1:]:
            _, version, data = ledger.versions.all[ledger.forecasts.version.values[row]]
            typed |= {"model_version": [version], "data_version": [data]}
    return typed


def _can_withdraw(subject: Subject) -> bool:
    snapshot = subject.snapshot
    events = snapshot.ledger.forecasts.event.values[: snapshot.forecast_count]
    own = [events[snapshot.forecasts_by(model)] for model in subject.key.models or ()]
    return subject.is_open and any(subject.event in each for each in own or [events])


def _resolution_fields(subject: Subject) -> list[Field]:
    of, again = partial(field_of, Resolution), subject.has_resolution
    why = "Needed for a correction." if again else "Needed for a void or a dispute."
    return [
        *[of("correction", label="Replace its standing resolution")] * again,
        of("status", label="What became of it?", control="radios", choices=_STATUSES),
        _outcome_field(subject),
        of("source", hint="Where the outcome can be seen. Needed with an outcome."),
        of("reason", hint=why),
        of("data_version"),
        of("known_at"),
    ]


def _outcome_field(subject: Subject) -> Field:
    of = partial(field_of, Resolution, "outcome")
    if subject.snapshot.study.binary:
        sides = {"yes": words.outcome(True), "no": words.outcome(False)}
        choices = sides | {"": "No outcome"}
        return of(control="radios", choices=choices, read=_yes_or_no)
    if subject.labels:
        labels = {label: label for label in subject.labels}
        return of(control="select", choices={"": "No outcome"} | labels, read=str)
    return of(control="line", hint=subject.snapshot.study.unit or "", read=readers.number)


def _yes_or_no(text: str) -> bool | str:
    return {"yes": True, "no": False}.get(text, text)


def _amendment_fields(subject: Subject) -> list[Field]:
    movable = subject.is_open and subject.snapshot.study.live
    times = [n for n in ("closes_at", "close_now", "resolves_at") if movable or n in subject.typed]
    return [field_of(Amendment, name) for name in [*times, "question", "note", "reason"]]


ACTIONS = [
    Action(
        "forecast",
        "Send a forecast",
        "forecasts",
        partial(_forecast_fields, withdrawn=False),
        _forecast_defaults,
        lambda subject: subject.is_open,
        "It stays in the log for good. Until the event closes, you can send another or withdraw.",
        "owed",
    ),
    Action(
        "withdraw",
        "Withdraw a forecast",
        "forecasts",
        partial(_forecast_fields, withdrawn=True),
        _forecast_defaults,
        _can_withdraw,
        "The model will have no forecast of this event, unless it sends another in time.",
        "owed",
    ),
    Action(
        "resolve",
        "Resolve or correct",
        "resolutions",
        _resolution_fields,
        lambda subject: {"status": ["resolved"], "correction": ["true"]},
        lambda subject: True,
        "It ends forecasting, and stays in the log for good. A correction can follow it, but a "
        "plan that scores first resolutions will not heed that.",
        "overdue",
    ),
    Action(
        "amend",
        "Amend the event",
        "amendments",
        _amendment_fields,
        lambda subject: {},
        lambda subject: True,
        "It stays in the log for good, and an event that has closed never reopens.",
        None,
    ),
]
