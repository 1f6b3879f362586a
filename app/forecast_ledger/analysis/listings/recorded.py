"""Listings of what was recorded: events, forecasts and resolutions, in the order of the log."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np
import orjson

from forecast_ledger.analysis.listings import cells, event_states
from forecast_ledger.analysis.listings.as_sent import SentValues
from forecast_ledger.analysis.listings.owed import Owed
from forecast_ledger.analysis.sample import tags
from forecast_ledger.analysis.sample.eligibility import within
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.resolutions import STATUS_CODES
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.ledger.tables import TableName
from forecast_ledger.records.asked.queries import EventsQuery, ForecastsQuery, ResolutionsQuery
from forecast_ledger.records.asked.selection import Selection
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.arrays import Ints

Fetch = Callable[[TableName, Sequence[str], Ints], Rows]
"""Gets, for some rows in ascending order, stored columns that the state does not hold."""
Revoked = Callable[[Snapshot], Collection[str]]
"""Gets the ids of the keys that had been revoked by a snapshot's instant."""


def events(
    snapshot: Snapshot, query: EventsQuery, fetch: Fetch, *, revoked: Revoked = lambda _: ()
) -> Selection:
    stored, study = snapshot.ledger.events, snapshot.study
    states = event_states.event_states(snapshot)
    overdue = event_states.overdue(snapshot, or_disputed=True)
    wanted, due_at = cells.only_event(snapshot, query.event), None
    wanted &= tags.tagged(snapshot, tags.parsed(query.tag))
    wanted &= within(snapshot.closes_at, query.since, query.until)
    if query.state == "owed":
        if query.model is None:
            raise Invalid.about("model", Code.MISSING, "Name the model that owes the forecasts.")
        owed = Owed(snapshot, revoked(snapshot)).by(query.model)
        due_at = np.full(snapshot.event_count, NEVER)
        due_at[owed.events] = owed.times
        wanted &= due_at != NEVER
    elif query.model is not None:
        forecast = snapshot.ledger.forecasts.event.values[snapshot.forecasts_by(query.model)]
        wanted &= np.bincount(forecast, minlength=snapshot.event_count) > 0
    if query.state == "overdue":
        wanted &= overdue
    elif query.state in event_states.EVENT_STATES:
        wanted &= states == event_states.EVENT_STATES.index(query.state)
    chosen = np.flatnonzero(wanted)
    study_rule = study.resolution_rule and study.resolution_rule.model_dump(exclude_none=True)

    def columns(part: slice) -> Columns:
        rows = chosen[part]
        numbers, texts = rows.tolist(), amended_texts(snapshot, fetch, rows)
        rules, units = texts["resolution_rule"], [unit or study.unit for unit in texts["unit"]]
        return {
            "id": cells.lookup(stored.ids, rows),
            "question": texts["question"],
            "closes_at": cells.instants(snapshot.closes_at[rows]),
            "resolves_at": cells.instants(snapshot.resolves_at[rows]),
            "outcomes": [stored.labels[number] or None for number in numbers],
            "resolution_rule": [orjson.loads(rule) if rule else study_rule for rule in rules],
            "weight": snapshot.weights[rows].tolist(),
            "tags": [stored.tags[number] for number in numbers],
            "covariates": [stored.covariates[number] for number in numbers],
            "state": cells.lookup(event_states.EVENT_STATES, states[rows]),
            "overdue": overdue[rows].tolist(),
            "outcome": cells.resolved_as(snapshot, rows, snapshot.resolutions.latest[rows]),
            **({} if due_at is None else {"due_at": cells.instants(due_at[rows])}),
            **cells.entry_columns(snapshot, stored.position.values[rows]),
            "opens_at": cells.optional_instants(texts["opens_at"]),
            "notes": texts["notes"],
            **({"unit": units} if "unit" in snapshot.kind.definition else {}),
        }

    return Selection(len(chosen), columns)


def amended_texts(snapshot: Snapshot, fetch: Fetch, events: Ints) -> Columns:
    """What the state does not hold of some events, with their questions as amended and notes."""
    texts = fetch("events", ["question", "resolution_rule", "opens_at", "unit"], events)
    stored = snapshot.ledger.amendments
    amended = stored.event.values[: stored.count_through(snapshot.position)]
    rows = np.flatnonzero(np.isin(amended, events))
    found = fetch("amendments", ["question", "note"], rows)
    times = cells.entry_columns(snapshot, stored.position.values[rows])["recorded_at"]
    places, notes = events.searchsorted(amended[rows]).tolist(), defaultdict(list)
    for place, question, note, at in zip(
        places, found["question"], found["note"], times, strict=True
    ):
        texts["question"][place] = question or texts["question"][place]
        if note:
            notes[place].append({"note": note, "recorded_at": at})
    return texts | {"notes": list(map(notes.get, range(len(events))))}


def questions(snapshot: Snapshot, fetch: Fetch, events: Ints) -> list[str]:
    """As amended, of some events in any order."""
    ascending, places = np.unique(events, return_inverse=True)
    return cells.lookup(amended_texts(snapshot, fetch, ascending)["question"], places)


def forecasts(
    snapshot: Snapshot, query: ForecastsQuery, fetch: Fetch, *, reader: str | None
) -> Selection:
    """`reader` is the id of the reader's key, which unseals just the forecasts that it sent."""
    stored, values = snapshot.ledger.forecasts, SentValues(snapshot, reader)
    chosen = None if query.model is None else snapshot.forecasts_by(query.model)
    if query.event is not None or query.state is not None:
        wanted = cells.only_event(snapshot, query.event)
        if query.state is not None:
            wanted &= event_states.in_state(snapshot, query.state)
        if chosen is None:
            chosen = np.flatnonzero(wanted[stored.event.values[: snapshot.forecast_count]])
        else:
            chosen = chosen[wanted[stored.event.values[chosen]]]

    def columns(part: slice) -> Columns:
        rows = np.arange(*part.indices(snapshot.forecast_count)) if chosen is None else chosen[part]
        return forecast_columns(snapshot, values, fetch, rows)

    return Selection(snapshot.forecast_count if chosen is None else len(chosen), columns)


def forecast_columns(snapshot: Snapshot, values: SentValues, fetch: Fetch, rows: Ints) -> Columns:
    """Some forecasts, whose numbers are in ascending order."""
    ledger, stored = snapshot.ledger, snapshot.ledger.forecasts
    of_events = stored.event.values[rows]
    versions = cells.lookup(ledger.versions.all, stored.version.values[rows])
    fetched, sent = fetch("forecasts", ["data_cutoff", "rationale"], rows), values.columns(rows)
    rationales = zip(fetched["rationale"], sent["sealed"], strict=True)
    return {
        "event": cells.lookup(ledger.events.ids, of_events),
        "model": [version[0] for version in versions],
        **sent,
        "model_version": [version[1] for version in versions],
        "data_version": [version[2] for version in versions],
        "data_cutoff": cells.optional_instants(fetched["data_cutoff"]),
        "issued_at": cells.instants(snapshot.issued_at(rows)),
        **cells.entry_columns(snapshot, stored.position.values[rows]),
        "rationale": [None if sealed else text for text, sealed in rationales],
    }


def resolutions(snapshot: Snapshot, query: ResolutionsQuery, fetch: Fetch) -> Selection:
    ledger, history = snapshot.ledger, snapshot.resolutions
    wanted = cells.only_event(snapshot, query.event)[history.events]
    if query.state is not None:
        wanted &= history.statuses == STATUS_CODES[query.state]
    chosen = np.flatnonzero(wanted)

    def columns(part: slice) -> Columns:
        rows = chosen[part]
        of_events = history.events[rows]
        names = ["status", "source", "data_version", "known_at", "correction", "reason"]
        stored = fetch("resolutions", names, rows)
        return {
            "event": cells.lookup(ledger.events.ids, of_events),
            "status": stored.pop("status"),
            "outcome": cells.resolved_as(snapshot, of_events, rows),
            **stored,
            "known_at": cells.optional_instants(stored["known_at"]),
            "standing": (history.latest[of_events] == rows).tolist(),
            **cells.entry_columns(snapshot, ledger.resolutions.position.values[rows]),
        }

    return Selection(len(chosen), columns)
