"""What happens once before a server takes requests: the schema, and the first keys."""

import logging
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock
from sqlalchemy.exc import IntegrityError

from forecast_ledger.records.sent.keys import Key, KeyCreate
from forecast_ledger.records.times import format_instant
from forecast_ledger.service.operating.settings import Settings, is_usable_key
from forecast_ledger.store import clocks, keys, revocations
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.migrate import migrate
from forecast_ledger.store.signing.secret_files import write_secret
from forecast_ledger.store.signing.signer import Signer

logger = logging.getLogger(__name__)

EMBEDDED_FILE = "ledger.sqlite3"
_FIRST_KEY_LABEL = "set up at start"


def open_database(settings: Settings) -> Database:
    # Each driver takes a noticeable time to import, and a server needs only one.
    if settings.database_url is None:
        from forecast_ledger.store.db.sqlite import Sqlite

        return Sqlite(settings.data_dir / EMBEDDED_FILE)
    from forecast_ledger.store.db.postgres import Postgres

    return Postgres(settings.database_url.get_secret_value())


def open_signer(settings: Settings, database: Database) -> Signer:
    key_file = settings.signing_key_file or settings.data_dir / "signing.key"
    return Signer(database, key_file=key_file, folder=settings.data_dir / "checkpoints")


def prepare(settings: Settings) -> None:
    """Safe to run in several processes at once."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(open_database(settings)) as database:
        migrate(database)
        revocations.reconcile(database, settings.data_dir)
        if settings.admin_key is None:
            _ensure_admin_key_file(database, settings.data_dir)
        else:
            _replace_admin_key(database, settings.data_dir, settings.admin_key.get_secret_value())
        for fast in clocks.find_fast(database)[1]:
            logger.error(
                "The clock of study '%s' is at %s, ahead of the database's. If the database's is "
                "right, run `forecast-ledger recover clock`.",
                fast.study,
                format_instant(fast.clock),
            )
        signer = open_signer(settings, database)
        signer.key.set_up()
        for problem in signer.problems():
            logger.error("%s", problem)


def _ensure_admin_key_file(database: Database, data_dir: Path) -> None:
    path = data_dir / "admin.key"
    with FileLock(f"{path}.lock"):
        while not keys.valid_admins(database):
            # The file is written first, so a crash cannot leave a key that no one has.
            secret = path.read_text().strip() if path.exists() else ""
            if not is_usable_key(secret) or keys.by_secret(database, secret):
                secret = keys.new_secret()
                write_secret(path, f"{secret}\n")
            _admit_admin(database, data_dir, secret)
    key = keys.by_secret(database, path.read_text().strip()) if path.exists() else None
    if key and not key.revoked_at:
        logger.info("The first admin key is in %s", path)


def _replace_admin_key(database: Database, data_dir: Path, secret: str) -> None:
    """Makes this the only valid one of the admin keys that were set up at a start."""
    current = _admit_admin(database, data_dir, secret)
    if current.revoked_at:
        logger.warning("LEDGER_ADMIN_KEY has been revoked, and stays so. Set a new one.")
        return
    for key_id in keys.valid_admins(database, label=_FIRST_KEY_LABEL):
        if key_id != current.id:
            keys.revoke(database, key_id)
            logger.info("LEDGER_ADMIN_KEY replaces admin key %s, which is now revoked.", key_id)
    revocations.reconcile(database, data_dir)


def _admit_admin(database: Database, data_dir: Path, secret: str) -> Key:
    while (key := keys.by_secret(database, secret)) is None:
        with suppress(IntegrityError):  # Another server has just added the same key.
            keys.issue(database, KeyCreate(role="admin", label=_FIRST_KEY_LABEL), secret=secret)
        # A restored database may have lacked it, although it was revoked since.
        revocations.reconcile(database, data_dir)
    return key
