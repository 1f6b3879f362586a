"""What a study is waiting for, and what needs a person."""

from forecast_ledger.present import qualifications, words
from forecast_ledger.present.document import (
    Answer,
    Block,
    Cell,
    Document,
    Facts,
    Link,
    Paragraph,
    Section,
    Table,
)
from forecast_ledger.present.numbers import count, moment, stated
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import counted, in_words
from forecast_ledger.records.results.statuses import Deadline, HeldUp, Status, Waiting
from forecast_ledger.records.times import format_instant

_AWAITED = {"owed": "Forecasts", "overdue": "Overdue outcomes", "disputed": "Disputed outcomes"}


def document(found: Status) -> Document:
    facts = [
        ("Events", words.tally(found.events) or "none yet"),
        ("Next deadline", _deadline(found.next_deadline)),
        ("Next outcome due", _deadline(found.next_outcome)),
    ]
    waiting = Table.of(
        {
            "Awaited": _AWAITED[each.kind],
            "From": each.model or "the resolver",
            "Events": count(each.count),
            "The first": Cell(first.event, link=Link("event", {"event": first.event})),
            "Due": moment(first.at),
            "Needs attention": stated(each.needs_attention),
        }
        for each in found.waiting
        for first in each.first[:1]
    )
    blocks: list[Block] = [
        Facts.of(facts),
        waiting,
        Section("Claims held up", [Paragraph(_held_up(claim)) for claim in found.withheld]),
    ]
    return Document("Status", blocks, answer=_answer(found))


def columns(found: Status) -> Columns:
    """One row for each thing that is awaited."""
    rows = found.waiting
    return {
        **{name: [getattr(row, name) for row in rows] for name in ("kind", "model", "count")},
        "first_event": [row.first[0].event for row in rows],
        "due_at": [format_instant(row.first[0].at) for row in rows],
        "needs_attention": [row.needs_attention for row in rows],
    }


def _answer(found: Status) -> Answer:
    if found.abandoned:
        return Answer("The study was abandoned.", "It waits for nothing.")
    urgent = [each for each in found.waiting if each.needs_attention]
    if not urgent:
        return Answer("Nothing needs attention.", "")
    said = [_of_outcomes(each) for each in urgent if each.model is None]
    if models := [each.model for each in urgent if each.model]:
        owe = "owes" if len(models) == 1 else "owe"
        said.append(f"{in_words(models, 'and')} {owe} forecasts that are due soon.")
    return Answer("The study needs attention.", " ".join(said))


def _of_outcomes(waiting: Waiting) -> str:
    are = "is" if waiting.count == 1 else "are"
    events = words.names([first.event for first in waiting.first], waiting.count)
    return f"{counted(waiting.count, 'outcome')} {are} {waiting.kind}: {events}."


def _deadline(deadline: Deadline | None) -> str:
    return f"{moment(deadline.at)}, for '{deadline.event}'" if deadline else "none"


def _held_up(claim: HeldUp) -> str:
    leader, rival = (words.forecaster(name or "") for name in (claim.model, claim.rival))
    doubt = qualifications.could_reverse(claim)
    return f"Under plan {claim.plan}, {leader} leads {rival}, but {doubt}."
