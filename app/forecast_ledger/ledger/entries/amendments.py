"""Amending events: moving them, mending their questions and adding notes."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from forecast_ledger.ledger.columns import OBJECT_BYTES, Column, Rows
from forecast_ledger.ledger.entries.open_write import OpenWrite
from forecast_ledger.ledger.entries.resolutions import why_over
from forecast_ledger.ledger.entries.rows import IdLookup
from forecast_ledger.ledger.schedule import Schedule
from forecast_ledger.ledger.tables import LogTable
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import some_of
from forecast_ledger.records.refusals import Conflict, Faults, Invalid
from forecast_ledger.records.sent.amendments import Amendment
from forecast_ledger.records.times import NEVER, format_instant
from forecast_ledger.scoring.arrays import Ints, run_starts

if TYPE_CHECKING:
    from forecast_ledger.ledger.entries.events import Events
    from forecast_ledger.ledger.state import Ledger

_TIMES = ("closes_at", "resolves_at")


class ClosingMoves(NamedTuple):
    """One value for each amendment that changed an event's closing time."""

    events: Ints
    positions: Ints
    before: Ints
    after: Ints


class Amendments(LogTable):
    """Reasons and notes stay in the database. Read the times through a `Schedule`."""

    COLUMNS = ("position", "event", *_TIMES, "question", "fingerprint")

    def __init__(self) -> None:
        super().__init__()
        self.event = Column(np.int32)
        self.fingerprints: set[int] = set()
        self.counts = Counter[int]()
        self.questions: dict[int, str] = {}
        """The present question of each event that has had its own replaced."""
        self.first_questions: dict[int, str] = {}
        """The questions that were replaced. A server reads them only when it is sent events."""
        self._characters = 0
        self.move_positions: list[int] = []
        """The position of each amendment that gives a time."""
        self._moved_events = Column(np.int32)
        self._new_times = {name: Column(np.int64) for name in _TIMES}

    @property
    def nbytes(self) -> int:
        return 2 * (OBJECT_BYTES * len(self) + self._characters)

    def moves_through(self, position: int | None) -> int:
        positions = self.move_positions
        return len(positions) if position is None else bisect_right(positions, position)

    def moved(self, closes_at: Ints, resolves_at: Ints, *, moves: int) -> tuple[Ints, Ints]:
        """The events' times after the first `moves`, given those that they were defined with."""
        moved, events = (closes_at.copy(), resolves_at.copy()), self._moved_events.values[:moves]
        for times, column in zip(moved, self._new_times.values(), strict=True):
            given = np.flatnonzero(column.values[:moves] != NEVER)
            latest = np.full(len(times), -1)
            np.maximum.at(latest, events[given], given)
            times[events[given]] = column.values[latest[events[given]]]
        return moved

    def closing_moves(self, defined: Events, moves: int) -> ClosingMoves:
        """The moves of closing times, among the first `moves`."""
        times = self._new_times["closes_at"].values
        given = np.flatnonzero(times[:moves] != NEVER)
        given = given[self._moved_events.values[given].argsort(kind="stable")]
        events, after = self._moved_events.values[given], times[given]
        before, firsts = np.roll(after, 1), run_starts(events)
        before[firsts] = defined.closes_at.values[events[firsts]]
        columns = events, np.array(self.move_positions[:moves], np.int32)[given], before, after
        return ClosingMoves(*(column[before != after] for column in columns))

    def _extend(self, rows: Rows) -> None:
        first = len(self)
        self.event.extend(rows["event"])
        events = self.event.values[first:]
        self.fingerprints.update(map(int, rows["fingerprint"]))
        self.counts.update(events.tolist())
        questions = rows["question"]
        self.questions.update(compress(zip(events.tolist(), questions, strict=True), questions))
        self._characters += sum(map(len, filter(None, questions)))
        times = np.array([[NEVER if at is None else at for at in rows[name]] for name in _TIMES])
        moves = (times != NEVER).any(axis=0)
        self._moved_events.extend(events[moves])
        for column, values in zip(self._new_times.values(), times, strict=True):
            column.extend(values[moves])
        # Last, because it promises other threads that the times are there.
        self.move_positions += np.asarray(rows["position"])[moves].tolist()


class _Move(NamedTuple):
    row: int
    closes_at: int
    resolves_at: int


class AmendmentWrite(OpenWrite):
    kind = table = "amendments"
    record, role, action = Amendment, "organiser", "amend events"
    needs_forecast_events = True

    def _stored_at(self, now: int) -> Rows:
        times = zip(self.rows["close_now"], self.rows["closes_at"], strict=True)
        return self.rows | {"closes_at": [now if close_now else at for close_now, at in times]}

    @classmethod
    def _as_sent(cls, ids: IdLookup, rows: Rows) -> Columns:
        times = zip(rows["close_now"], rows["closes_at"], strict=True)
        stated = [None if close_now else at for close_now, at in times]
        return super()._as_sent(ids, rows | {"closes_at": stated})

    def _new_rows(self, ledger: Ledger, now: int) -> list[int]:
        rows, schedule = self._stored_at(now), Schedule(ledger)
        grouped = ledger.forecast_events.grouped_with(ledger.events, rows["event"])
        invalid, conflicts, new, moves = Faults(Invalid), Faults(Conflict), [], {}
        for row, event in enumerate(rows["event"]):
            before = _Move(row, schedule.closes_at.item(event), schedule.resolves_at.item(event))
            move = before._replace(
                **{name: rows[name][row] for name in _TIMES if rows[name][row] is not None}
            )
            if self._is_repeat(ledger.amendments, row, moves=move != before):
                continue
            if move != before:
                moves[event] = move
                if over := why_over(ledger, schedule, event, now):
                    message = f"{over.why}, so it cannot move. Send a `note`, or void it."
                    conflicts.add(row, "event", over.code, message)
                else:
                    _add_bad_times(ledger, invalid, move, now)
            elif not (rows["question"][row] or rows["note"][row]):
                continue
            if rows["question"][row] and (
                event in ledger.forecast_events.events or event in grouped
            ):
                message = "The question has been forecast, and must stay. Send a `note` instead."
                conflicts.add(row, "question", Code.ALREADY_FORECAST, message)
            if ledger.amendments.counts[event] >= limits.AMENDMENTS:
                message = (
                    f"An event takes {limits.AMENDMENTS} amendments. Void it and define another."
                )
                invalid.add(row, "event", Code.TOO_LONG, message)
            new.append(row)
        invalid.refuse_if_any()
        conflicts.refuse_if_any()
        _refuse_split_groups(ledger, moves, grouped)
        return new

    def _is_repeat(self, stored: Amendments, row: int, *, moves: bool) -> bool:
        """Whether a row was recorded before, and does not now put back a time or a question."""
        rows = self.rows
        return (
            rows["fingerprint"][row] in stored.fingerprints
            and (rows["close_now"][row] or not moves)
            and rows["question"][row] in (None, stored.questions.get(rows["event"][row]))
        )


def _add_bad_times(ledger: Ledger, faults: Faults, move: _Move, now: int) -> None:
    if not ledger.study.live:
        message = (
            "A retrospective study dates its forecasts by their events' closing times, so those "
            "cannot move. Void the event and define another."
        )
        faults.add(move.row, "closes_at", Code.NOT_ALLOWED, message)
    elif move.closes_at < now:
        message = f"It is now {format_instant(now)}. Send a later time, or `close_now`."
        faults.add(move.row, "closes_at", Code.IN_THE_PAST, message)
    elif move.resolves_at < move.closes_at:
        message = (
            f"The outcome would be due at {format_instant(move.resolves_at)}, before the event "
            "closes. Send a later `resolves_at`."
        )
        faults.add(move.row, "resolves_at", Code.RESOLVES_BEFORE_CLOSING, message)


def _refuse_split_groups(
    ledger: Ledger, moves: dict[int, _Move], grouped: dict[int, list[int]]
) -> None:
    faults, closes_at, agreeing = Faults(Conflict), Schedule(ledger).closes_at, set()
    for event in (event for event in moves if event in grouped):
        group, time = grouped[event], moves[event].closes_at
        if (group[0], time) in agreeing:
            continue
        left = [e for e in group if (moves[e].closes_at if e in moves else closes_at[e]) != time]
        if not left:
            agreeing.add((group[0], time))
            continue
        others = some_of((f"'{ledger.events.ids[other]}'" for other in left[:10]), len(left))
        message = (
            "Forecasts sent under version 1 of the log are sealed together by closing time, and "
            f"cannot be opened apart. Move {others} to the same time in this request, or void "
            "this event and define another."
        )
        faults.add(moves[event].row, "closes_at", Code.SEALED_TOGETHER, message)
    faults.refuse_if_any()
