"""Works out what of a history a study does not hold yet, so that an import can be run again."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from forecast_ledger.importers.as_sent import forecast_records
from forecast_ledger.importers.history import SETTLED, History, refuse_rows
from forecast_ledger.importers.same_events import refuse_other_events
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Conflict, Invalid
from forecast_ledger.records.sent.forecasts import VALUE_FIELDS
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.records.study_kinds import OUTCOME_FORMS
from forecast_ledger.tables.table import listed

_EVENTS = {
    "id": pl.String(),
    "closes_at": pl.String(),
    "resolves_at": pl.String(),
    "weight": pl.Float64(),
    "outcomes": pl.List(pl.String),
    "state": pl.String(),
    "outcome": pl.String(),
    "question": pl.String(),
}
_VALUES = (*VALUE_FIELDS, "model_version", "data_version")


@dataclass(frozen=True)
class Diff:
    """What is to be sent. `events` has all that the rest refer to, and says which are `new`."""

    events: pl.DataFrame
    forecasts: pl.DataFrame
    resolved: pl.DataFrame
    """The events whose outcome is to be sent, and whether it is a `correction`."""
    already: dict[str, int]
    notes: list[str]

    def for_new_events(self, history: History) -> History:
        """The part that a server cannot check before the events are stored."""
        new = self.events.filter("new")
        forecasts = self.forecasts.filter(pl.col("event").is_in(new["id"].implode()))
        return replace(history, events=new, forecasts=forecasts)


def diff(
    history: History,
    study: Study,
    stored_events: Columns,
    stored_forecasts: list[Columns],
    *,
    now: int,
    update: bool,
    correct: bool,
) -> Diff:
    """The stored rows are as the listings give them."""
    if (
        study.kind != history.kind
        and not study.outcome_form == OUTCOME_FORMS[history.kind] == "label"
    ):
        message = f"The study is {study.kind}, but the files were read as {history.kind}."
        of_numbers = "number" in (study.outcome_form, OUTCOME_FORMS[history.kind])
        raise Invalid.about("--kind" if of_numbers else "--labels", Code.NOT_ALLOWED, message)
    notes: list[str] = []
    events = _beside_stored(_under_study_labels(history, study), stored_events, study)
    if history.named_by_time:
        refuse_other_events(events, stored_events)
    history = replace(history, forecasts=history.forecasts.cast({"event": pl.String}))
    events = _usable(events, history.forecasts, notes, now=now if study.live else None)
    if history.at and not study.live:
        events = _without_early_outcomes(events, history.at, notes)
    forecasts = history.forecasts.filter(pl.col("event").is_in(events["id"].implode()))
    if dropped := len(history.forecasts) - len(forecasts):
        notes.append(f"Left out {counted(dropped, 'forecast')} of those events.")
    fresh = _fresh(forecasts, events, stored_forecasts, live=study.live, update=update)
    already = {"events": int((~events["new"]).sum()), "forecasts": len(forecasts) - len(fresh)}
    if study.live and events["closes_at"].count():
        # A file that names its own deadlines may well reach back past them. A submission may not.
        shut = events.filter(pl.col("stored_state") != "open")["id"]
        late = fresh["event"].is_in(shut.implode())
        if late.any():
            notes.append(f"Left out {counted(int(late.sum()), 'forecast')} of events that closed.")
        fresh = fresh.filter(~late)
    resolved, already["resolutions"] = _unsent_outcomes(events, notes, correct=correct)
    return Diff(events, fresh, resolved, already, notes)


def _under_study_labels(history: History, study: Study) -> pl.DataFrame:
    """Labels in the order that a file happened to list them must not set an ordinal scale."""
    if history.kind != "categorical" or not history.events["closes_at"].count():
        return history.events
    usual = pl.lit(study.outcomes or [], pl.List(pl.String))
    same = pl.col("outcomes").list.sort() == usual.list.sort()
    if study.kind == "ordinal":
        message = "The study is ordinal. Give the order of the labels with --labels and --ordinal."
        refuse_rows(history.events.filter(~same).head(1), Code.MISSING, message)
    return history.events.with_columns(outcomes=pl.when(same).then(usual).otherwise("outcomes"))


def _micros(texts: pl.Series) -> pl.Series:
    return texts.str.to_datetime("%Y-%m-%dT%H:%M:%S%.fZ", time_unit="us").dt.epoch("us")


def _beside_stored(events: pl.DataFrame, listing: Columns, study: Study) -> pl.DataFrame:
    stored = pl.DataFrame({name: listing[name] for name in _EVENTS}, _EVENTS, strict=False)
    stored = stored.with_columns(_micros(stored["closes_at"]), _micros(stored["resolves_at"]))
    if study.outcome_form == "number":  # Spelled as ours are.
        stored = stored.with_columns(pl.col("outcome").cast(pl.Float64).cast(pl.String))
    stored = stored.rename(lambda name: name if name == "id" else f"stored_{name}")
    events = events.join(stored, on="id", how="left", maintain_order="left")
    defined = events.filter(pl.col("closes_at").is_not_null())
    for name in ("closes_at", "resolves_at", "weight", "outcomes"):
        ours, theirs = pl.col(name), pl.col(f"stored_{name}")
        if name == "weight" and (events[name] == 1).all():
            continue  # The files may give none.
        if name == "outcomes" and study.kind != "ordinal":
            ours, theirs = ours.list.sort(), theirs.list.sort()
        message = (
            f"The study has the event {{id}} with another {name}, and an event cannot change. "
            "Use the same --timezone and --horizon as before, or tell the events apart with --id."
        )
        refuse_rows(defined.filter(ours != theirs), Code.ALREADY_DEFINED, message, kind=Conflict)
    return events.with_columns(new=pl.col("stored_state").is_null())


def _usable(
    events: pl.DataFrame, forecasts: pl.DataFrame, notes: list[str], *, now: int | None
) -> pl.DataFrame:
    """The events that the study has or can be given. `now` is None unless it is live."""
    unknown = pl.col("new") & pl.col("closes_at").is_null()
    refuse_rows(
        events.filter(unknown & pl.col("id").is_in(forecasts["event"].implode())),
        Code.UNKNOWN_EVENT,
        "The study has no event {id}, and the files do not say when it closes. "
        "Import its hub or its question set first, or name the column of times with --time.",
    )
    closed = pl.col("new") & (pl.col("closes_at") < now if now else pl.lit(False))
    for left_out, why in (
        (unknown, "that the study does not have"),
        (closed, "that closed before this live study had them"),
    ):
        if len(ids := events.filter(left_out)["id"]):
            notes.append(f"Left out {counted(len(ids), 'event')} {why}: {listed(ids, 2)}.")
            events = events.filter(~left_out)
    if events.is_empty():
        advice = " History belongs in a retrospective study." if now else ""
        raise Conflict(f"There is nothing to import. {' '.join(notes)}{advice}")
    refuse_rows(
        events.filter(pl.col("new") & pl.col("resolves_at").is_null()).head(1),
        Code.MISSING,
        "Nothing says when the outcome of {id} is due. Add --horizon, such as --horizon P1D, or "
        "name a column with --resolves.",
    )
    return events


def _without_early_outcomes(events: pl.DataFrame, at: int, notes: list[str]) -> pl.DataFrame:
    """Leaves out the outcomes of events that were not due when the files were made.

    Only some such events have outcomes, mostly yes, and a server would score just those.
    """
    due_at = pl.coalesce("resolves_at", "stored_resolves_at")
    early = (due_at > at) & pl.col("outcome").is_not_null() & pl.col("stored_outcome").is_null()
    if count := len(events.filter(early)):
        notes.append(f"Left out {counted(count, 'outcome')} not due when the files were made.")
    return events.with_columns(outcome=pl.when(early).then(None).otherwise("outcome"))


def _fresh(
    forecasts: pl.DataFrame,
    events: pl.DataFrame,
    listings: list[Columns],
    *,
    live: bool,
    update: bool,
) -> pl.DataFrame:
    """The forecasts that differ from the standing one of their event, model and time."""
    standing: dict[tuple[Any, ...], tuple[Any, ...] | None] = {}
    for stored in listings:
        times = _micros(pl.Series(stored["issued_at"], dtype=pl.String)).to_list()
        keys = zip(
            stored["event"], stored["model"], [None] * len(times) if live else times, strict=True
        )
        unlisted = [None] * len(times)  # A study with no prices lists no columns for them.
        values = zip(*(stored.get(name, unlisted) for name in _VALUES), strict=True)
        for key, value, sealed in zip(keys, values, stored["sealed"], strict=True):
            standing[key] = None if sealed else value
    if not standing:
        return forecasts

    closing = events.select(event="id", closes_at="stored_closes_at")
    issued_at = pl.lit(None) if live else pl.col("issued_at").fill_null(pl.col("closes_at"))
    timed = forecasts.join(closing, on="event", how="left", maintain_order="left")
    states = []
    for rows in timed.iter_slices():
        keyed = rows.select("event", "model", issued_at.alias("at")).iter_rows()
        for key, record in zip(keyed, forecast_records(rows), strict=True):
            held = standing.get(key, "new")
            same = held == tuple(map(record.get, _VALUES))
            states.append(
                "new" if held == "new" else "same" if same else "other" if held else "sealed"
            )
    state = pl.Series(states, dtype=pl.String)
    refusals = {"sealed": "a forecast by {model} for {event} that another key sent, and is sealed"}
    if not live:  # In a live study a changed forecast is just what an update is.
        refusals["other"] = "other values or versions by {model} for {event} at this time"
    for which, what in {} if update else refusals.items():
        message = f"The study has {what}. To send this one as an update, add --update."
        refuse_rows(forecasts.filter(state == which), Code.ALREADY_FORECAST, message, kind=Conflict)
    return forecasts.filter(state != "same")


def _unsent_outcomes(
    events: pl.DataFrame, notes: list[str], *, correct: bool
) -> tuple[pl.DataFrame, int]:
    """The outcomes to send, and how many the study already has."""
    resolved, void = events.filter(SETTLED), pl.col("reason").is_not_null()
    both_void = void & pl.col("stored_state").eq_missing("void")
    set_aside = pl.col("stored_state").is_in(["void", "disputed"]).fill_null(False) & ~both_void
    if len(ids := resolved.filter(set_aside)["id"]):
        what = counted(len(ids), "outcome")
        notes.append(f"Left out {what} of events that are void or disputed: {listed(ids, 2)}.")
    resolved = resolved.filter(~set_aside)
    unsent = resolved.filter(
        pl.col("outcome").ne_missing(pl.col("stored_outcome")) | (void & ~both_void)
    )
    unsent = unsent.with_columns(correction=pl.col("stored_outcome").is_not_null())
    if not correct:
        message = (
            "The study has {stored_outcome} as the outcome of {id}, and this is {outcome}. "
            "To record a correction, add --correct REASON."
        )
        refuse_rows(
            unsent.filter("correction").with_columns(pl.col("outcome").fill_null("void")),
            Code.ALREADY_RESOLVED,
            message,
            kind=Conflict,
        )
    return unsent, len(resolved) - len(unsent)
