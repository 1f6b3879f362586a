"""Checks an export and recomputes its board, with no server, network or database."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import BinaryIO

from cryptography.x509 import Certificate

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.analysis.trading.decisions import decisions
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.proofs.export import ExportReader
from forecast_ledger.proofs.log_origins import is_restarted, study_of
from forecast_ledger.proofs.notes import Checkpoint, VerifierKey, base64
from forecast_ledger.proofs.openings import Stamp
from forecast_ledger.records.asked.queries import View
from forecast_ledger.records.log import Unsound
from forecast_ledger.records.results.common import Caveat
from forecast_ledger.records.results.verification import Exported, Timeliness, Verification
from forecast_ledger.records.times import format_instant, from_micros, to_micros
from forecast_ledger.verify.evidence import Evidence, root_of, signed_size
from forecast_ledger.verify.examination import Examination
from forecast_ledger.verify.timeliness import count_in_time

_CLOCK_SKEW = 300 * 1_000_000


def verify(
    file: BinaryIO,
    keys: Collection[VerifierKey],
    *,
    now: datetime,
    view: View | None = None,
    kept: Sequence[Evidence] = (),
    roots: Sequence[Certificate] = (),
    not_before: datetime | None = None,
) -> Verification:
    """Raises `Invalid` only if the export is intact and has no such view as was asked for."""
    try:
        reader = ExportReader(file)
        checkpoint, at = reader.header.verified(keys)
        if not_before and at < to_micros(not_before):
            message = f"The export is of {format_instant(at)}, which is too early. Get a newer one."
            raise Unsound("bad_instant", message)
    except Unsound as unsound:
        return Verification(ok=False, problems=[unsound.finding])

    examination = Examination(at=at, kept=kept, roots=roots, to_score=True)
    with examination.noting():
        _examine(examination, reader, checkpoint)
    if examination.problems:
        return Verification(ok=False, problems=examination.problems)

    ledger, view = examination.replay.ledger, view or View()
    scope = Scope.of(Snapshot.as_of(ledger, replace(ledger.head, clock=at), view), view)
    scored, proven = count_in_time(scope, examination.proven)
    return Verification(
        ok=True,
        problems=[],
        warnings=list(_warnings(examination, checkpoint, kept, to_micros(now))),
        export=Exported(
            study=ledger.study.id,
            origin=checkpoint.origin,
            size=checkpoint.size,
            root=base64(checkpoint.root),
            at=from_micros(at),
            opened=len(ledger.forecasts),
            sealed=sum(examination.replay.sealed_until.values()),
            kept=list(dict.fromkeys(item.name for item in kept)),
        ),
        timeliness=Timeliness(
            timestamps=examination.stamps, checked=bool(roots), scored=scored, proven=proven
        ),
        leaderboard=leaderboard(scope),
        decisions=decisions(scope) if scope.plan.decision_rules else None,
    )


def _examine(examination: Examination, reader: ExportReader, checkpoint: Checkpoint) -> None:
    replay = examination.replay
    for item in reader:
        if isinstance(item, Stamp):
            examination.add_stamp(item)
        elif replay.size < checkpoint.size:
            examination.add(item)
        else:
            message = f"The checkpoint covers only {checkpoint.size:,} entries, and not this one."
            raise Unsound("wrong_root", message, replay.size)
    if replay.size < max(checkpoint.size, 1):
        message = f"The export ends here, but its checkpoint covers {checkpoint.size:,} entries."
        raise Unsound("truncated", message, replay.size)
    if root_of(replay.ledger) != checkpoint.root:
        message = "The entries agree with their records, but are not the ones that were signed."
        raise Unsound("wrong_root", message)
    if (study := replay.ledger.study.id) != study_of(checkpoint.origin):
        message = f"It registers the study '{study}', but the key is another study's."
        raise Unsound("rule_broken", message, 0)
    examination.finish()


def _warnings(
    examination: Examination, checkpoint: Checkpoint, kept: Sequence[Evidence], now: int
) -> Iterator[Caveat]:
    replay = examination.replay
    if is_restarted(checkpoint.origin):
        message = (
            "The operator gave up an earlier log of this study, which had lost signed entries. "
            "The study's `log.abandoned` holds its last checkpoint."
        )
        yield Caveat(code="restarted", message=message)
    if max((k.position for k in kept if k.fixes == "place"), default=-1) >= signed_size(kept):
        message = (
            "A JSON reply fixes only its entry's position, time and count, and not its records. "
            "Give a later checkpoint or signed receipt too, or the request with --sent."
        )
        yield Caveat(code="replies_only", message=message)
    if not replay.ledger.study.live:
        message = "The study is retrospective, so nothing shows when its forecasts were made."
        yield Caveat(code="retrospective", message=message)
    if since := sum(count for until, count in replay.sealed_until.items() if until < now):
        message = (
            f"By this computer's clock, the events of {since:,} of the sealed forecasts have "
            "closed since the export's instant. A newer export must open them."
        )
        yield Caveat(code="stale", message=message)
    if replay.at > now + _CLOCK_SKEW:
        message = "By this computer's clock, the export's instant is in the future."
        yield Caveat(code="future_instant", message=message)
