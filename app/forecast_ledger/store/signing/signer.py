"""Signs checkpoints, and never two that contradict each other.

The largest checkpoint signed for each log is kept in a file, which a restore of the database
leaves as it is. A checkpoint leaves the process only once that file is on disk.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

import sqlalchemy as sa
from filelock import FileLock

from forecast_ledger.proofs import merkle
from forecast_ledger.proofs.export import Header, statement
from forecast_ledger.proofs.log_origins import first_origin, new_origin, study_of
from forecast_ledger.proofs.notes import Checkpoint, VerifierKey, note_text, sign_note, signer_of
from forecast_ledger.records.log import CannotSign, LogIdentity, Unsound
from forecast_ledger.store import heads
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import restarts
from forecast_ledger.store.read import trees
from forecast_ledger.store.signing.key import SigningKey
from forecast_ledger.store.signing.secret_files import write_secret

_SUFFIX, _GIVEN_UP = ".checkpoint", ".abandoned"


class Signer:
    def __init__(self, database: Database, *, key_file: Path, folder: Path) -> None:
        self._database, self.folder = database, folder
        self.key = SigningKey(database, key_file)

    def identity(self, study: str) -> LogIdentity:
        public_keys = self.key.public_keys()
        query = sa.select(restarts).filter_by(study=study).order_by(restarts.c.number)
        with self._database.reading() as connection:
            earlier = connection.execute(query).all()
        origin = earlier[-1].origin if earlier else first_origin(public_keys[0], study)
        return LogIdentity(
            origin=origin,
            verifier_key=str(VerifierKey(origin, public_keys[-1])),
            abandoned=[restart.abandoned for restart in earlier],
        )

    def verifier_keys(self, study: str) -> list[VerifierKey]:
        """Every key that may have signed the study's present log."""
        origin = self.identity(study).origin
        return [VerifierKey(origin, public_key) for public_key in self.key.public_keys()]

    def checkpoint(self, study: str, size: int | None = None) -> str:
        """A signed checkpoint of all that is committed, or of the first `size` entries."""
        key, origin = self.key.private_key(), self.identity(study).origin
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(f"{self._path(origin)}.lock"):
            signed = self._last(study, origin)
            latest = self._extension(study, origin, signed)
            note = sign_note(latest.text, origin, key)
            if latest != signed:
                write_secret(self._path(origin), note)
        if size is None or size == latest.size:
            return note
        root = trees.read_tree(self._database, study).hash_of(0, min(size, latest.size))
        earlier = Checkpoint(origin, size, root)
        self._require_prefix(study, earlier, latest)
        return sign_note(earlier.text, origin, key)

    def export_header(self, study: str, size: int, at: int) -> Header:
        note = self.checkpoint(study, size)
        checkpoint = Checkpoint.parse(note_text(note))
        text = statement(checkpoint, at)
        return Header(note, sign_note(text, checkpoint.origin, self.key.private_key()))

    def last_signed(self, study: str) -> str | None:
        path = self._path(self.identity(study).origin)
        return path.read_text("utf-8", "replace") if path.exists() else None

    def signed_studies(self) -> list[str]:
        """The studies whose present logs have been signed, even if the database has lost them."""
        return sorted(study_of(o) for o in self._origins() if self._is_present(o))

    def displaced_origins(self) -> Iterator[str]:
        """Logs of this ledger that the database no longer names, and no operator here gave up."""
        public_keys = self.key.public_keys()
        for origin in self._origins():
            if not self._is_present(origin) and not self._path(origin, _GIVEN_UP).exists():
                with suppress(Unsound):  # The folder may have served another ledger before.
                    note = self._path(origin).read_text("utf-8", "replace")
                    signer_of(note, [VerifierKey(origin, key) for key in public_keys])
                    yield origin

    def give_up_displaced(self, study: str) -> None:
        """Marks a study's earlier logs as given up. Their checkpoints are kept for a restore."""
        for origin in self.displaced_origins():
            if study_of(origin) == study:
                self._path(origin, _GIVEN_UP).touch()

    def problem(self, study: str) -> str | None:
        """Why a study cannot be signed, found without signing it."""
        try:
            self.key.private_key()
            origin = self.identity(study).origin
            self._extension(study, origin, self._last(study, origin))
        except CannotSign as refusal:
            return refusal.detail
        return None

    def problems(self) -> Iterator[str]:
        try:
            self.key.private_key()
        except CannotSign as refusal:
            yield refusal.detail
        else:
            yield from filter(None, map(self.problem, self.signed_studies()))

    def lost_checkpoint(self, study: str) -> str | None:
        """The last checkpoint signed for a study, if the database no longer agrees with it."""
        origin = self.identity(study).origin
        signed = self._last(study, origin)
        try:
            self._extension(study, origin, signed)
        except CannotSign:
            return self.last_signed(study)
        return None

    def restart(self, study: str, abandoned: str) -> None:
        """Gives a study's log a new origin, so that going on with it is no fork."""
        identity = self.identity(study)
        origin = new_origin(self.key.public_keys()[0], study)
        row = {"study": study, "number": len(identity.abandoned), "origin": origin}
        with self._database.writing() as connection:
            now = self._database.now(connection)
            connection.execute(
                restarts.insert(), {**row, "abandoned": abandoned, "restarted_at": now}
            )

    def _path(self, origin: str, suffix: str = _SUFFIX) -> Path:
        return self.folder / f"{quote(origin, safe='')}{suffix}"

    def _origins(self) -> list[str]:
        return sorted(unquote(path.stem) for path in self.folder.glob(f"*{_SUFFIX}"))

    def _is_present(self, origin: str) -> bool:
        return self.identity(study_of(origin)).origin == origin

    def _last(self, study: str, origin: str) -> Checkpoint | None:
        try:
            return Checkpoint.parse(note_text(self._path(origin).read_text("utf-8", "replace")))
        except FileNotFoundError:
            return None
        except Unsound:
            raise CannotSign(
                f"This server's record of what it signed for study '{study}' is damaged. Its "
                "operator must replace that file, under checkpoints/ in the data directory, with "
                "the study's latest checkpoint."
            ) from None

    def _extension(self, study: str, origin: str, signed: Checkpoint | None) -> Checkpoint:
        """The checkpoint of what is committed now, which must extend what was signed."""
        head = heads.read(self._database, study)
        latest = Checkpoint(origin, head.size, merkle.Frontier(head.size, head.frontier).root())
        if signed:
            self._require_prefix(study, signed, latest)
        return latest

    def _require_prefix(self, study: str, old: Checkpoint, new: Checkpoint) -> None:
        tree = trees.read_tree(self._database, study)
        try:
            if 0 < old.size <= new.size and merkle.is_consistent(
                old=old.size,
                old_root=old.root,
                size=new.size,
                root=new.root,
                proof=merkle.prove_consistency(old.size, new.size, tree.hash_of),
            ):
                return
        except Unsound:
            pass
        raise CannotSign(
            f"The database does not hold the {old.size:,} entries that were signed for study "
            f"'{study}', as happens when a backup is restored. Signing now would fork the log. "
            "The operator must restore a later backup or, if there is none, run "
            f"`forecast-ledger recover log {study}`."
        )
