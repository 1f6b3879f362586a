"""Copies a data directory, with its embedded database, while servers are using it."""

import os
import tempfile
from pathlib import Path

from forecast_ledger.store import revocations
from forecast_ledger.store.db.sqlite import Sqlite
from forecast_ledger.store.signing.secret_files import flush_folder, write_secret

_KEPT = ("*.key", revocations.FILE_NAME, "checkpoints/*.checkpoint", "checkpoints/*.abandoned")


def back_up(data_dir: Path, folder: Path, *, database: Sqlite | None) -> None:
    """Makes `folder` a data directory as of now. It appears whole, or not at all."""
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        draft = Path(scratch, "backup")
        draft.mkdir(mode=0o700)
        # These go first, so that the record of what was signed is never ahead of the database.
        for path in [path for pattern in _KEPT for path in data_dir.glob(pattern)]:
            copy = draft / path.relative_to(data_dir)
            copy.parent.mkdir(mode=0o700, exist_ok=True)
            write_secret(copy, path.read_bytes())
        if database:
            copy = draft / database.path.name
            copy.touch(mode=0o600)
            database.copy_to(copy)
            with copy.open("r+b") as file:
                os.fsync(file.fileno())
        flush_folder(draft)
        draft.rename(folder)
    flush_folder(folder.parent)
