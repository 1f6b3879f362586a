"""A study's events, by state, tag and the words in them."""

from typing import Literal, get_args

import numpy as np
from pydantic import Field

from forecast_ledger.analysis.listings import cells, event_states, recorded
from forecast_ledger.analysis.listings.owed import Owed
from forecast_ledger.analysis.sample.origins import Origins
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages import tags
from forecast_ledger.http.pages.forms.actions import ACTIONS
from forecast_ledger.http.pages.frame import StudyVisit, framed
from forecast_ledger.http.pages.rows import Row
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.present.columns import rows_of
from forecast_ledger.records import limits
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.asked.selection import CHUNK_ROWS
from forecast_ledger.records.sent.events import EventState
from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Ints, Mask

EVENTS_A_PAGE = 50
LAST_PAGE = 10**6


class EventsView(View):
    state: Literal[EventState, "overdue", "owed", "unsettled"] | None = None
    q: str | None = Field(None, max_length=limits.NAME_LENGTH)
    page: int = Field(1, ge=1, le=LAST_PAGE)


def owed_at(snapshot: Snapshot, visit: StudyVisit) -> Ints:
    """For each event, when the reader's models next owe a forecast of it, or `NEVER`."""
    due = np.full(snapshot.event_count, NEVER)
    if visit.key and visit.key.models and "forecasts" in visit.may_send:
        owed = Owed(snapshot, visit.revoked(snapshot))
        for own in map(owed.by, visit.key.models):
            due[own.events] = np.minimum(due[own.events], own.times)
    return due


def events_page(scope: Scope, visit: StudyVisit, view: EventsView) -> str:
    """A page past the end shows the last one."""
    snapshot, owed = scope.snapshot, owed_at(scope.snapshot, visit)
    origins = Origins(scope)
    wanted = ~origins.exclusions["filtered"]
    if view.q:
        wanted = _mentioning(snapshot, visit, wanted, view.q.casefold().split())
    states, overdue = event_states.event_states(snapshot), event_states.overdue(snapshot)
    tabs: dict[str | None, Mask] = {None: wanted, "overdue": wanted & overdue}
    if view.state == "owed" or (visit.key and visit.key.models):
        tabs["owed"] = wanted & (owed != NEVER)
    if view.state == "unsettled" or origins.unsettled.any():
        tabs["unsettled"] = wanted & origins.unsettled
    for state in get_args(EventState):
        tabs[state] = wanted & (states == event_states.EVENT_STATES.index(state))

    due, chosen = owed if view.state == "owed" else snapshot.resolves_at, tabs[view.state]
    found = np.flatnonzero(chosen)
    to_do = view.state in ("overdue", "owed")
    found = found[np.argsort(due[found], kind="stable")] if to_do else found[::-1]
    page = max(min(view.page, -(-len(found) // EVENTS_A_PAGE)), 1)
    skipped = (page - 1) * EVENTS_A_PAGE
    shown = found[skipped : skipped + EVENTS_A_PAGE]
    actions = (each for each in ACTIONS if to_do and each.to_do == view.state)
    return framed(scope, visit)(
        "events",
        events=_rows(snapshot, visit, shown, states, overdue, due),
        counts={state: int(np.count_nonzero(mask)) for state, mask in tabs.items()},
        skipped=skipped,
        state=view.state,
        q=view.q or None,
        page=page,
        tags=tags.filters(snapshot),
        action=next((each for each in actions if each.entry_type in visit.may_send), None),
    )


def _rows(
    snapshot: Snapshot, visit: StudyVisit, events: Ints, states: Ints, overdue: Mask, due: Ints
) -> list[Row]:
    columns = {
        "id": cells.lookup(snapshot.ledger.events.ids, events),
        "question": recorded.questions(snapshot, visit.fetch, events),
        "closes_at": cells.instants(snapshot.closes_at[events]),
        "due_at": cells.instants(due[events]),
        "state": cells.lookup(event_states.EVENT_STATES, states[events]),
        "overdue": overdue[events].tolist(),
        "outcome": cells.resolved_as(snapshot, events, snapshot.resolutions.latest[events]),
    }
    return rows_of(columns)


def _mentioning(snapshot: Snapshot, visit: StudyVisit, among: Mask, terms: list[str]) -> Mask:
    """The events whose id and question hold every term. Databases do not fold case alike."""
    found, events = np.zeros(len(among), bool), np.flatnonzero(among)
    for start in range(0, len(events), CHUNK_ROWS):
        some = events[start : start + CHUNK_ROWS]
        ids = cells.lookup(snapshot.ledger.events.ids, some)
        texts = map("{} {}".format, ids, recorded.questions(snapshot, visit.fetch, some))
        found[some] = [all(term in text for term in terms) for text in map(str.casefold, texts)]
    return found
