"""The files that a release made, and a site restored from them."""

import json
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

import psycopg
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.support.servers import ADMIN_KEY
from tests.support.studies import Study

STUDIES = ("rain", "league", "flu", "market")
SIGNING_KEY = Ed25519PrivateKey.from_private_bytes(sha256(b"A throw-away key for tests").digest())

DISTRIBUTE = """
    SET LOCAL citus.multi_shard_modify_mode = sequential;
    SELECT create_reference_table('keys'), create_reference_table('signers');
    SELECT create_distributed_table('studies', 'id', shard_count => 4);
    SELECT create_distributed_table(name::regclass, 'study', colocate_with => 'studies')
    FROM unnest(ARRAY['heads', 'entries', 'subtrees', 'replies', 'timestamps', 'restarts', 'plans',
        'events', 'versions', 'forecasts', 'resolutions']) AS name
"""
"""What the release's `distribute` did."""


class Released:
    def __init__(self, database_kind, version="0.1.0"):
        self.folder = Path(__file__).parent / version / database_kind
        self.replies = json.loads(self.read("replies.json"))

    def read(self, name):
        return (self.folder / name).read_bytes()

    def verifier_key(self, study):
        return self.replies[f"/v1/studies/{study}"]["log"]["verifier_key"]

    def restore(self, site):
        """Fills an empty site's database and data directory."""
        signed = site.data_dir / "checkpoints"
        signed.mkdir(parents=True)
        for study in STUDIES:
            note = self.read(f"{study}.checkpoint")
            (signed / f"{quote(note.splitlines()[0], safe='')}.checkpoint").write_bytes(note)
        pem = SIGNING_KEY.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        (site.data_dir / "signing.key").touch(0o600)
        (site.data_dir / "signing.key").write_bytes(pem)

        dump = self.read("ledger.sql").decode()
        if not site.is_postgres:
            with closing(sqlite3.connect(site.data_dir / "ledger.sqlite3")) as connection:
                connection.executescript(dump)
            return site
        with psycopg.connect(site.database_url) as connection:
            [schema] = connection.execute("SELECT current_schema").fetchone()
            connection.execute(f"DROP SCHEMA {schema} CASCADE; CREATE SCHEMA {schema}; {dump}")
        if site.is_citus:
            site.sql(DISTRIBUTE)
        return site


class StoredStudy(Study):
    """One that the server already has."""

    def __init__(self, server, id):
        self.server, self.id, self.key = server, id, ADMIN_KEY
