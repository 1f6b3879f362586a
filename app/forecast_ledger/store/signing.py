"""Signs checkpoints when they are asked for, and never two that contradict each other.

The largest checkpoint signed for each log is kept in a file, where restoring the database cannot
take it back. A checkpoint leaves the process only once that file is on disk.
"""

import secrets
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, unquote

import sqlalchemy as sa
from filelock import FileLock

from forecast_ledger.proofs import merkle
from forecast_ledger.proofs.notes import Checkpoint, VerifierKey, note_text, sign_note
from forecast_ledger.records.log import CannotSign, LogIdentity, Unsound
from forecast_ledger.store import trees
from forecast_ledger.store.database import Database
from forecast_ledger.store.durable import write_secret
from forecast_ledger.store.schema import restarts
from forecast_ledger.store.signing_key import SigningKey

_SUFFIX = ".checkpoint"


class Signer:
    def __init__(self, database: Database, *, key_file: Path, folder: Path) -> None:
        self._database, self.folder = database, folder
        self.key = SigningKey(database, key_file)

    def identity(self, study: str) -> LogIdentity:
        public_keys = self.key.public_keys()
        query = sa.select(restarts).filter_by(study=study).order_by(restarts.c.number)
        with self._database.reading() as connection:
            earlier = connection.execute(query).all()
        origin = earlier[-1].origin if earlier else _first_origin(public_keys[0], study)
        return LogIdentity(
            origin=origin,
            verifier_key=str(VerifierKey(origin, public_keys[-1])),
            abandoned=[restart.abandoned for restart in earlier],
        )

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

    def last_signed(self, study: str) -> str | None:
        path = self._path(self.identity(study).origin)
        return path.read_text("utf-8", "replace") if path.exists() else None

    def signed_studies(self) -> list[str]:
        """The studies of this ledger that have been signed, whether or not they still exist."""
        prefix = _first_origin(self.key.public_keys()[0], "")
        origins = (unquote(path.stem) for path in self.folder.glob(f"*{_SUFFIX}"))
        rests = (origin.removeprefix(prefix) for origin in origins if origin.startswith(prefix))
        return sorted({rest.partition("/")[0] for rest in rests})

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

    def restart(self, study: str) -> bool:
        """Gives up a log that has lost signed entries, for a new origin. False if it lost none."""
        self.key.private_key()
        identity, abandoned = self.identity(study), self.last_signed(study)
        if abandoned is None or self.problem(study) is None:
            return False
        # Random, because a count could be restored to one that has been used.
        origin = f"{_first_origin(self.key.public_keys()[0], study)}/{secrets.token_hex(4)}"
        row = {"study": study, "number": len(identity.abandoned), "origin": origin}
        with self._database.writing() as connection:
            now = self._database.now(connection)
            connection.execute(
                restarts.insert(), {**row, "abandoned": abandoned, "restarted_at": now}
            )
        return True

    def _path(self, origin: str) -> Path:
        return self.folder / f"{quote(origin, safe='')}{_SUFFIX}"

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
        head = trees.read_head(self._database, study)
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


def _first_origin(first_key: bytes, study: str) -> str:
    """Named after the key, so that even an emptied database finds what the key has signed."""
    return f"forecast-ledger/{sha256(first_key).hexdigest()[:16]}/{study}"
