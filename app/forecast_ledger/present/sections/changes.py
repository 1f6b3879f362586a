"""What has moved a board since an earlier moment."""

from collections.abc import Iterator

from forecast_ledger.present import words
from forecast_ledger.present.columns import about, repeated
from forecast_ledger.present.document import (
    Answer,
    Block,
    Cell,
    Document,
    Link,
    Paragraph,
    Row,
    Section,
    Table,
)
from forecast_ledger.present.numbers import count, difference, moment, number
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import counted, in_words
from forecast_ledger.records.results.changes import Cause, Changes, ModelChange
from forecast_ledger.records.scores import SCORES

_CAUSES: dict[Cause, str] = {
    "new_outcomes": "New outcomes",
    "corrections": "Corrections",
    "voids": "Voids",
    "matching": "Matching",
    "forecasts": "Revised forecasts",
}
_MODELS_EXPLAINED = 5


def document(found: Changes, *, most: int | None = None) -> Document:
    """What changed, for up to `most` models."""
    rows = found.models[:most]
    note = (
        f"Changes are in {SCORES[found.plan.primary_score].phrase}, so below 0 is better. The "
        "causes add up to the change. None of this is a test."
    )
    movers = Table.of(
        {
            "Model": row.model,
            "Event": Cell(mover.event, link=Link("event", {"event": mover.event})),
            "Cause": _CAUSES[mover.cause],
            "Change": difference(mover.change),
        }
        for row in rows[:_MODELS_EXPLAINED]
        for mover in row.events
    )
    blocks: list[Block] = [
        Table.of(_row(found, row) for row in [*rows, found.benchmark]),
        Paragraph(note, "note"),
        Section("The events that moved the leaders most", [movers], folded=True),
    ]
    answer = Answer(_headline(found), " ".join(_detail(found)))
    return Document("What changed", blocks if rows else [], found, answer)


def columns(found: Changes) -> Columns:
    rows = [*found.models, found.benchmark]
    shared = {"from_position": found.since.position, **about(found)}
    figures = ("model", "rank_then", "rank_now", "score_then", "score_now", "change")
    return {
        **{name: [getattr(row, name) for row in rows] for name in figures},
        **{cause: [(row.causes or {}).get(cause) for row in rows] for cause in _CAUSES},
        "events": [[mover.event for mover in row.events] for row in rows],
        **repeated(shared, len(rows)),
    }


def _row(found: Changes, row: ModelChange) -> Row:
    return {
        "Model": Cell(row.model, link=Link("model", {"model": row.model})),
        "Rank then": count(row.rank_then),
        "Rank now": count(row.rank_now),
        "Score then": number(row.score_then),
        "Score now": number(row.score_now),
        "Change": difference(row.change),
        **{
            heading: difference((row.causes or {}).get(cause))
            for cause, heading in _CAUSES.items()
            if found.origins[cause]
        },
    }


def _headline(found: Changes) -> str:
    then = [row for row in found.models if row.rank_then == 1]
    now = [row for row in found.models if row.rank_now == 1]
    if not now:
        return "No model is ranked any more." if then else "No model is ranked yet."
    leaders, several = in_words([row.model for row in now], "and"), len(now) > 1
    if then == now:
        return f"{leaders} still {'lead' if several else 'leads'}."
    if not then or several or len(then) > 1:
        return f"{leaders} now {'lead' if several else 'leads'}."
    [new], [old] = now, then
    if not (new.causes and old.causes):
        return f"{leaders} has taken the lead from {old.model}."
    gains = {cause: old.causes[cause] - new.causes[cause] for cause in _CAUSES}
    cause = _CAUSES[max(gains, key=gains.__getitem__)].lower()
    return f"{leaders} has taken the lead from {old.model}, mostly through {cause}."


def _detail(found: Changes) -> Iterator[str]:
    since = f"Since {moment(found.since.at)} (entry {found.since.position})"
    if changed := {_CAUSES[cause].lower(): n for cause, n in found.origins.items() if n}:
        causes = in_words([f"{cause} ({n:,})" for cause, n in changed.items()], "and", most=5)
        yield f"{since}, origins have changed through {causes}."
        yield f"The board had {counted(found.scored_then, 'origin')}, and has {found.scored_now:,}."
    else:
        yield f"{since}, no scored origin has changed."
    if found.newly_ranked and found.scored_then:
        yield f"Newly ranked: {words.names(found.newly_ranked)}."
    if found.no_longer_ranked:
        yield f"No longer ranked: {words.names(found.no_longer_ranked)}."
    if found.origins["matching"] and found.plan.matching == "intersection":
        yield "An origin is scored only if every ranked model forecast it."
