"""The append path: lock the head, catch up, check the rules, write, commit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import sqlalchemy as sa

from forecast_ledger.ledger.appending import Appended, Write, append, next_time
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import ADMISSION_TABLES, Ledger
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.refusals import Refusal, Unauthenticated, Unavailable
from forecast_ledger.records.times import from_micros
from forecast_ledger.store import fairness, heads, keys, loading, schema
from forecast_ledger.store.database import Database
from forecast_ledger.store.replies import Attempt, Replies

_ROWS_LOADED_UNDER_LOCK = 10_000
_PARENTS_FIRST = schema.metadata.sorted_tables


@dataclass(frozen=True, slots=True)
class Submission:
    write: Write
    sent_by: str
    dry_run: bool = False
    attempt: Attempt | None = None


class Diverged(Unavailable):
    """The state in memory is not a prefix of the stored log, and must be loaded again."""


def commit(
    database: Database, ledger: Ledger, submissions: Sequence[Submission]
) -> list[Receipt | Refusal]:
    """Answers each submission in one transaction. One that is refused leaves the others be.

    With no submissions it only moves the study's clock up to now. That is how a reader makes sure
    that nothing stamped at or before its instant can appear later, even if the wall clock jumps.
    """
    study = ledger.study.id
    while True:
        with database.writing() as connection:
            head = heads.lock(connection, study)
            if not heads.extends(connection, study, head, ledger.head):
                raise Diverged("The database changed under this server. Retry shortly.")
            ledger.head = head
            behind = loading.rows_behind(ledger, head, ADMISSION_TABLES)
            if behind <= _ROWS_LOADED_UNDER_LOCK:
                if behind:
                    loading.catch_up(database, ledger, head, ADMISSION_TABLES, within=connection)
                return _answer(database, connection, ledger, submissions)
        loading.catch_up(database, ledger, head, ADMISSION_TABLES)


def _answer(
    database: Database, connection: sa.Connection, ledger: Ledger, submissions: Sequence[Submission]
) -> list[Receipt | Refusal]:
    study = ledger.study.id
    # Both are read only now that the lock is held: a wait must not let a late write in.
    now = database.now(connection)
    revoked = keys.revoked_among(connection, {submission.sent_by for submission in submissions})
    replies = Replies(database, connection, study, [s.attempt for s in submissions if s.attempt])

    appended: list[Appended] = []

    def carry_out(submission: Submission) -> Receipt:
        write, attempt = submission.write, submission.attempt
        if submission.sent_by in revoked:
            raise Unauthenticated("This key has been revoked. Ask the organiser for a new one.")
        if submission.dry_run:
            count = write.admit(ledger, next_time(ledger, now)).count
            return Receipt(study=study, count=count, skipped=write.size - count, dry_run=True)
        if attempt and (first := replies.find(attempt)):
            return first
        fairness.refuse_if_in_the_way(ledger, write.size, next_time(ledger, now))
        added = append(ledger, write, now=now, sent_by=submission.sent_by, keep=ADMISSION_TABLES)
        if added:
            appended.append(added)
        receipt = _receipt(study, write, added)
        if attempt:
            replies.add(attempt, receipt)
        return receipt

    answers: list[Receipt | Refusal] = []
    for submission in submissions:
        try:
            answers.append(carry_out(submission))
        except Refusal as refusal:
            answers.append(refusal)

    store_entries(database, connection, study, appended)
    _insert(database, connection, schema.replies, study, replies.added)
    ledger.head = replace(ledger.head, clock=max(now, ledger.head.clock))
    heads.advance(connection, study, ledger.head)
    return answers


def _receipt(study: str, write: Write, added: Appended | None) -> Receipt:
    if added is None:
        return Receipt(study=study, count=0, skipped=write.size)
    return Receipt(
        study=study,
        position=added.entry.position,
        recorded_at=from_micros(added.entry.recorded_at),
        count=added.entry.count,
        skipped=write.size - added.entry.count,
        seed=write.seed.hex() if write.seed else None,
    )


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
        _insert(database, connection, table, study, parts[table.name])


def _insert(
    database: Database, connection: sa.Connection, table: sa.Table, study: str, parts: list[Rows]
) -> None:
    if parts:
        rows = {name: list(chain.from_iterable(part[name] for part in parts)) for name in parts[0]}
        count = len(next(iter(rows.values())))
        database.insert(connection, table, {"study": [study] * count, **rows})
