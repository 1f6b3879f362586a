"""The append path: lock the head, catch up, check the rules, write, commit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter

import orjson
import sqlalchemy as sa

from forecast_ledger.ledger.appending import Appended, admit, append
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.write import Admitted, Write
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.ledger.tables import ADMISSION_TABLES
from forecast_ledger.proofs.canonical import filled
from forecast_ledger.proofs.entries import Entry
from forecast_ledger.records.refusals import Refusal, Unauthenticated, Unavailable
from forecast_ledger.records.times import from_micros
from forecast_ledger.store import heads, keys
from forecast_ledger.store.append import fairness
from forecast_ledger.store.append.idempotency import Accepted, IdempotencyRecord, Replies
from forecast_ledger.store.db import schema
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.read import first_questions, forecast_events, loading
from forecast_ledger.store.read.deadlines import Deadlines

_ROWS_LOADED_UNDER_LOCK = 10_000
_PARENTS_FIRST = schema.metadata.sorted_tables


@dataclass(slots=True)
class Submission:
    write: Write
    sent_by: str
    dry_run: bool = False
    attempt: IdempotencyRecord | None = None


class Diverged(Unavailable):
    """The state in memory is not a prefix of the stored log, and must be loaded again."""


def commit(
    database: Database, ledger: Ledger, submissions: Sequence[Submission]
) -> list[Accepted | Refusal]:
    """Stores or refuses each submission, all in one transaction. A refusal affects no other.

    With no submissions it only moves the study's clock up to now. Readers use that to make sure
    that no later entry can be dated at or before the instant of their result.
    """
    study = ledger.study.id
    neighbours = fairness.neighbours(database, [s.write.size for s in submissions])
    while True:
        with database.writing() as connection:
            head = heads.lock(database, connection, study)
            if not heads.extends(connection, study, head, ledger.head):
                raise Diverged("The database changed under this server. Retry shortly.")
            ledger.head = head
            behind = loading.rows_behind(ledger, head, ADMISSION_TABLES)
            if behind <= _ROWS_LOADED_UNDER_LOCK:
                if behind:
                    loading.catch_up(database, ledger, head, ADMISSION_TABLES, within=connection)
                if any(submission.write.needs_forecast_events for submission in submissions):
                    forecast_events.catch_up(connection, ledger, head)
                if any(submission.write.kind == "events" for submission in submissions):
                    first_questions.catch_up(database, connection, ledger)
                return _answer(database, connection, ledger, submissions, neighbours)
        loading.catch_up(database, ledger, head, ADMISSION_TABLES)


def _answer(
    database: Database,
    connection: sa.Connection,
    ledger: Ledger,
    submissions: Sequence[Submission],
    neighbours: Mapping[str, Deadlines],
) -> list[Accepted | Refusal]:
    study = ledger.study.id
    # Both are read only now that the lock is held: a wait must not let a late write in.
    now = database.now(connection)
    valid_keys = keys.valid_among(database, connection, {s.sent_by for s in submissions})
    replies = Replies(database, connection, study, [s.attempt for s in submissions if s.attempt])

    appended: list[Appended] = []

    def carry_out(submission: Submission) -> Accepted:
        write, attempt = submission.write, submission.attempt
        if submission.sent_by not in valid_keys:
            raise Unauthenticated(
                "This key is unknown or revoked. Ask the organiser for a new one."
            )
        if submission.dry_run:
            return _accepted(study, write, admit(ledger, write, now=now), dry_run=True)
        if attempt and (first := replies.find(attempt)):
            return first
        fairness.refuse_if_in_the_way(ledger, write.size, now, neighbours)
        sent_by, admitted = submission.sent_by, admit(ledger, write, now=now)
        added = append(
            ledger, write, now=now, sent_by=sent_by, keep=ADMISSION_TABLES, admitted=admitted
        )
        if added:
            appended.append(added)
        accepted = _accepted(study, write, admitted, added.entry if added else None)
        if attempt:
            replies.add(attempt, accepted)
        return accepted

    answers: list[Accepted | Refusal] = []
    for submission in submissions:
        try:
            answers.append(carry_out(submission))
        except Refusal as refusal:
            answers.append(refusal)

    store_entries(database, connection, study, appended)
    replies.store()
    ledger.head = replace(ledger.head, clock=max(now, ledger.head.clock))
    heads.advance(database, connection, study, ledger.head)
    return answers


def _accepted(
    study: str,
    write: Write,
    admitted: Admitted,
    entry: Entry | None = None,
    *,
    dry_run: bool = False,
) -> Accepted:
    skipped = write.size - admitted.count - len(admitted.late)
    receipt = {"study": study, "count": admitted.count, "skipped": skipped, "dry_run": dry_run}
    if admitted.late:
        receipt["late"] = list(map(vars, admitted.late))
    if admitted.notes:
        receipt["notes"] = admitted.notes
    if entry:
        receipt["position"] = entry.position
        receipt["recorded_at"] = from_micros(entry.recorded_at)
        if admitted.seed:
            receipt["seed"] = admitted.seed.hex()
    position = entry.position if entry else None
    return Accepted(position, orjson.dumps(receipt, option=orjson.OPT_UTC_Z))


def store_entries(
    database: Database, connection: sa.Connection, study: str, appended: Sequence[Appended]
) -> None:
    """Inserts the entries with their rows, in one statement for each table."""
    parts: defaultdict[str, list[Rows]] = defaultdict(list)
    for added in appended:
        for name, rows in added.tables.items():
            parts[name].append(rows)
        for level, number, digest in added.subtrees:
            parts["subtrees"].append({"level": [level], "number": [number], "hash": [digest]})
    for table in _PARENTS_FIRST:
        if table.name in parts:
            rows = _joined(parts[table.name])
            rows["study"] = [study] * len(next(iter(rows.values())))
            database.insert(connection, table, rows)


def _joined(parts: list[Rows]) -> Rows:
    """Without the columns that are null throughout, each of which would cost time in every row."""
    return filled({n: list(chain.from_iterable(map(itemgetter(n), parts))) for n in parts[0]})
