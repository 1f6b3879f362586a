"""Replays a study from its stored rows, and compares everything stored with what should be."""

from collections.abc import Iterator, Sequence

import orjson
import sqlalchemy as sa
from cryptography.x509 import Certificate

from forecast_ledger.ledger.appending import Appended
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.state import Head
from forecast_ledger.ledger.tables import TABLES
from forecast_ledger.proofs.log_origins import study_of
from forecast_ledger.proofs.merkle import TILE_HEIGHT
from forecast_ledger.records.log import Finding, Unsound
from forecast_ledger.records.results.verification import StudyAudit
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.records.times import NEVER
from forecast_ledger.store import heads, packing, studies
from forecast_ledger.store.db import schema
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.read.log_reading import StoredEntry, StoredStamp, read_log
from forecast_ledger.store.signing.signer import Signer
from forecast_ledger.verify.evidence import Evidence, kept_signed, signed_size
from forecast_ledger.verify.examination import Examination

_RECORD = "The server's last signed checkpoint"


def studies_to_audit(database: Database, signer: Signer) -> list[str]:
    """Every study that any record names, so that one that was half deleted is not passed over."""
    columns = [schema.studies.c.id, schema.heads.c.study, schema.plans.c.study]
    with database.reading() as connection:
        found = connection.scalars(sa.union(*map(sa.select, columns))).all()
    return sorted({*found, *signer.signed_studies()})


def renamed_logs(signer: Signer, of: Sequence[str]) -> Iterator[Finding]:
    """Finds logs whose origin was changed in the database, which would evade their checkpoints."""
    for origin in signer.displaced_origins():
        if (study := study_of(origin)) in of or not of:
            message = (
                f"This server signed the log {origin}, and the database now gives its study "
                "another origin. If that is because the log was recovered on another server, run "
                f"`forecast-ledger recover log {study}` on this one too."
            )
            yield Finding(code="fork", position=None, message=message)


def audit_study(
    database: Database,
    signer: Signer,
    study: str,
    *,
    kept: Sequence[Evidence] = (),
    roots: Sequence[Certificate] = (),
) -> StudyAudit:
    """Changes nothing and takes no lock. Writes that arrive meanwhile are left for next time."""
    # The record is read before the head, so that it cannot be ahead of a sound database.
    kept, problems = list(kept), []
    try:
        if note := signer.last_signed(study):
            kept += kept_signed(_RECORD, note, signer.verifier_keys(study))
    except Unsound as unsound:
        problems.append(unsound.finding.about(_RECORD))

    examination = Examination(at=NEVER, kept=kept, roots=roots, to_score=False)
    with examination.noting():
        _examine(database, examination, _definition(database, study))
    problems += examination.problems
    size = examination.replay.size
    return StudyAudit(
        study=study,
        ok=not problems,
        problems=problems,
        size=size,
        signed=0 if problems else signed_size(kept),
        timestamps=examination.stamps,
    )


def _definition(database: Database, study: str) -> Study:
    try:
        registration = studies.find(database, study)
    except ValueError:
        raise Unsound("rows_altered", "The study's row is not a valid study.", 0) from None
    if registration is None:
        raise Unsound("truncated", "The database has lost the study's registration.", 0)
    return registration.study


def _examine(database: Database, examination: Examination, study: Study) -> None:
    head, subtrees = heads.read(database, study.id), {}
    if head.size < 1:
        raise Unsound("derived_altered", "The study's row in heads is missing or empty.")
    log = read_log(database, study, head, size=head.size, with_tables=True)
    for item in log:
        if isinstance(item, StoredStamp):
            _examine_stamp(examination, item)
        elif item is not None:
            appended = examination.add(item.opening)
            _compare_rows(item, appended)
            subtrees.update({(level, index): node for level, index, node in appended.subtrees})
    examination.finish()
    with examination.noting():
        _compare_heads(head, examination.replay.ledger.head)
    with examination.noting():
        _compare_subtrees(database, study.id, head.size, subtrees)
    if wrong := sorted(set(packing.wrongly_packed(database, examination.replay.ledger))):
        raise Unsound(
            "derived_altered",
            f"The table packed_chunks disagrees with the rows of: {', '.join(wrong)}. Delete the "
            "study's rows from it, and restart the servers.",
        )
    if stray := list(_tables_with_strays(database, study.id)):
        raise Unsound("stray_rows", f"Rows that belong to no entry are in: {', '.join(stray)}.")


def _examine_stamp(examination: Examination, stamp: StoredStamp) -> None:
    examination.add_stamp(stamp)
    size = examination.replay.size
    with examination.noting():
        if examination.proven.get(size, stamp.stamped_at) != stamp.stamped_at:
            message = f"After {size:,} entries, timestamps.stamped_at is not the authority's time."
            raise Unsound("derived_altered", message)


def _compare_rows(stored: StoredEntry, appended: Appended) -> None:
    entry = appended.entry
    if entry.kind == "forecasts":
        # A replay does not see the seed, which the manifest has vouched for.
        appended.tables["entries"]["seed"] = stored.tables["entries"]["seed"]
    if stored.tables.keys() != appended.tables.keys():
        message = "The table versions does not hold just the versions that it was first to use."
        raise Unsound("derived_altered", message, entry.position)
    for name, rows in stored.tables.items():
        blank: Rows = dict.fromkeys(rows, [None] * len(rows["position"]))
        expected = blank | appended.tables[name]
        for column, values in rows.items():
            if values != list(expected[column]) and not (
                # Text tells -0.0 from 0, which the log does not.
                column == "probabilities"
                and None not in expected[column]
                and list(map(orjson.loads, values)) == list(map(orjson.loads, expected[column]))
            ):
                message = f"The column {name}.{column} is not what the entry's records give."
                raise Unsound("derived_altered", message, entry.position)


def _compare_heads(stored: Head, expected: Head) -> None:
    wrong: list[str] = [name for name in TABLES if stored.rows[name] != expected.rows[name]]
    wrong += [
        name
        for name, holds in (
            ("frontier", stored.frontier == expected.frontier),
            ("recorded_at", stored.recorded_at == expected.recorded_at),
            ("clock", stored.clock >= expected.recorded_at),
        )
        if not holds
    ]
    if wrong:
        message = f"The study's row in heads disagrees with its entries about: {', '.join(wrong)}."
        raise Unsound("derived_altered", message)


def _compare_subtrees(
    database: Database, study: str, size: int, expected: dict[tuple[int, int], bytes]
) -> None:
    table = schema.subtrees
    with database.reading() as connection:
        rows = connection.execute(sa.select(table).filter_by(study=study)).all()
    stored = {(row.level, row.number): row.hash for row in rows}
    size_now = heads.read(database, study).size
    for level, number in sorted(stored.keys() | expected.keys()):
        end = (number + 1) << (TILE_HEIGHT * level) if 0 < level < 8 else 0
        if stored.get((level, number)) != expected.get((level, number)) and not (
            size < end <= size_now
        ):
            message = f"Hash {number} of level {level} in subtrees is wrong, missing or stray."
            raise Unsound("derived_altered", message)


def _tables_with_strays(database: Database, study: str) -> Iterator[str]:
    """Each query reads the head and the rows at one moment, so new writes are not mistaken."""
    heads = schema.heads
    bounds = {name: (0, heads.c[name]) for name in map(str, TABLES)}
    for name, (first, stop) in {**bounds, "timestamps": (1, heads.c.entries + 1)}.items():
        table = schema.metadata.tables[name]
        number = table.primary_key.columns[1]
        end = sa.select(stop).where(heads.c.study == study).scalar_subquery()
        rows = sa.exists().where(table.c.study == study)
        query = sa.select(rows.where(number < first) | rows.where(number >= end))
        with database.reading() as connection:
            if connection.scalar(query):
                yield name
