"""Keeps revoked keys revoked when an older copy of the database is restored.

Their digests are listed in a file, which a restore of the database leaves as it is.
"""

import logging
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from forecast_ledger.store import keys
from forecast_ledger.store.db import schema
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.signing.secret_files import write_secret

logger = logging.getLogger(__name__)

FILE_NAME = "revoked-keys.txt"

_REVOKED = sa.select(schema.keys.c.digest).where(schema.keys.c.revoked_at.is_not(None))


def reconcile(database: Database, data_dir: Path) -> None:
    """Lists what the database has revoked, and revokes again what only the list has."""
    path = data_dir / FILE_NAME
    with database.reading() as connection:
        revoked = {digest.hex() for digest in connection.scalars(_REVOKED)}
    with FileLock(f"{path}.lock"):
        listed = set(path.read_text("ascii", "replace").split()) if path.exists() else set()
        if revoked - listed:
            write_secret(path, "".join(f"{digest}\n" for digest in sorted(listed | revoked)))
    if not listed - revoked:
        return
    valid = sa.select(schema.keys.c.id, schema.keys.c.digest).filter_by(revoked_at=None)
    with database.reading() as connection:
        revived = [id for id, digest in connection.execute(valid) if digest.hex() in listed]
    for key_id in revived:
        keys.revoke(database, key_id)
        logger.warning("Key %s was valid in a restored database, and is revoked again.", key_id)
