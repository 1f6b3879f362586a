"""Rewrites an export as someone would who knows the format, and perhaps holds the key."""

import io
from dataclasses import replace
from hashlib import sha256

from cryptography.hazmat.primitives.serialization import load_pem_private_key

from forecast_ledger.proofs import canonical
from forecast_ledger.proofs.entries import group_listing
from forecast_ledger.proofs.export import ExportReader, Header, statement, write_export
from forecast_ledger.proofs.merkle import Frontier, leaf_hash
from forecast_ledger.proofs.notes import Checkpoint, VerifierKey, sign_note
from forecast_ledger.proofs.openings import Opening, array


def signing_key(site):
    return load_pem_private_key((site.data_dir / "signing.key").read_bytes(), None)


class Forgery:
    def __init__(self, export, verifier_key):
        reader = ExportReader(io.BytesIO(export))
        self.header = reader.header
        self.checkpoint, self.at = self.header.verified([VerifierKey.parse(verifier_key)])
        self.log = [item for item in reader if isinstance(item, Opening)]

    def edit(self, position, old, new):
        opening, count = self.log[position], 0
        for rows in [opening.records, *(group.rows for group in opening.groups)]:
            for place, row in enumerate(rows):
                count += old.encode() in row
                rows[place] = row.replace(old.encode(), new.encode())
        assert count

    def set(self, position, **fields):
        self.log[position].entry = replace(self.log[position].entry, **fields)

    def seal(self, position, group):
        group = self.log[position].groups[group]
        group.salt, group.rows = None, ()

    def recommit(self):
        """Makes every digest fit again, and numbers the entries afresh."""
        for position, opening in enumerate(self.log):
            for group in opening.groups:
                if group.salt:
                    group.count = len(group.rows)
                    group.digest = sha256(group.salt + array(group.rows)).hexdigest()
                listed = group_listing(group.model, group.closes_at, group.count, group.digest)
                group.listing = canonical.encode(listed)
            manifest = array(opening.records or [group.listing for group in opening.groups])
            count = len(opening.records) + sum(group.count for group in opening.groups)
            opening.entry = replace(
                opening.entry, position=position, count=count, manifest=sha256(manifest).digest()
            )
            opening.leaf = leaf_hash(opening.entry.encode())
        return self

    def sign(self, key):
        frontier, origin = Frontier(), self.checkpoint.origin
        for opening in self.log:
            frontier.append(opening.leaf)
        checkpoint = Checkpoint(origin, frontier.size, frontier.root())
        texts = checkpoint.text, statement(checkpoint, self.at)
        self.header = Header(*(sign_note(text, origin, key) for text in texts))
        return self

    def __bytes__(self):
        return b"".join(write_export(self.header, self.log))


def pair(row, forecast):
    return canonical.encode(canonical.form([row, forecast]))
