"""The ledger's signing key. The private half is a file, and the database names the public half."""

import logging
import os
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from filelock import FileLock

from forecast_ledger.records.log import CannotSign
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import signers
from forecast_ledger.store.signing.secret_files import write_secret

logger = logging.getLogger(__name__)

_WAY_FORWARD = (
    "Its operator must put the ledger's key at LEDGER_SIGNING_KEY_FILE, by default signing.key "
    "in the data directory, or, if that key is lost, run `forecast-ledger recover key`."
)


class SigningKey:
    """Both halves are read at each use, so that putting either right needs no restart."""

    def __init__(self, database: Database, path: Path) -> None:
        self._database, self.path = database, path

    def public_keys(self) -> list[bytes]:
        """Every key that the ledger has had. The last is the one that signs now."""
        query = sa.select(signers.c.public_key).order_by(signers.c.number)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def private_key(self) -> Ed25519PrivateKey:
        key = self._read()
        if [_public(key)] != self.public_keys()[-1:]:
            raise CannotSign(f"This server's signing key does not match the ledger. {_WAY_FORWARD}")
        return key

    def set_up(self) -> None:
        """Gives a new ledger its key. One that has a key keeps it, whatever is in the file."""
        if not self.public_keys():
            with suppress(sa.exc.IntegrityError):  # Another server has just done the same.
                self._adopt(0)
        if os.name == "posix" and self.path.exists() and self.path.stat().st_mode & 0o077:
            logger.warning("Other users can open %s. Give it mode 0600.", self.path)

    def is_current(self) -> bool:
        return self.path.exists() and [_public(self._read())] == self.public_keys()[-1:]

    def replace(self) -> None:
        """Makes the file's key the ledger's. If there is no file, it makes a new key."""
        self._adopt(len(self.public_keys()))

    def _adopt(self, number: int) -> None:
        # The file comes first, so that a crash cannot leave a ledger whose key no one has.
        if not self.path.exists():
            self._generate()
        row = {"number": number, "public_key": _public(self._read())}
        with self._database.writing() as connection:
            connection.execute(
                signers.insert(), {**row, "adopted_at": self._database.now(connection)}
            )

    def _generate(self) -> None:
        with FileLock(f"{self.path}.lock"):
            if not self.path.exists():
                pem = Ed25519PrivateKey.generate().private_bytes(
                    serialization.Encoding.PEM,
                    serialization.PrivateFormat.PKCS8,
                    serialization.NoEncryption(),
                )
                write_secret(self.path, pem.decode())
                logger.info("The signing key is in %s. Back it up.", self.path)

    def _read(self) -> Ed25519PrivateKey:
        try:
            key = serialization.load_pem_private_key(self.path.read_bytes(), None)
        except OSError as error:
            message = f"This server cannot read its signing key: {error.strerror}. {_WAY_FORWARD}"
            raise CannotSign(message) from None
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise CannotSign(
                "This server's signing key is not an Ed25519 key in PEM form with no password. "
                + _WAY_FORWARD
            )
        return key


def _public(key: Ed25519PrivateKey) -> bytes:
    return key.public_key().public_bytes_raw()
