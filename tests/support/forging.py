"""Rewrites an export as someone would who knows the format, and perhaps holds the key."""

import io
import json
from dataclasses import replace
from hashlib import sha256

from cryptography.hazmat.primitives.serialization import load_pem_private_key

from forecast_ledger.proofs import canonical
from forecast_ledger.proofs.entries import VERSION
from forecast_ledger.proofs.export import ExportReader, Header, statement, write_export
from forecast_ledger.proofs.groups import group_listing
from forecast_ledger.proofs.manifests import sealed_row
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

    def seal(self, position, row):
        """Withholds a forecast, or in an entry of version 1 a group of them."""
        opening = self.log[position]
        if opening.groups:
            opening.groups[row].salt, opening.groups[row].rows = None, ()
        else:
            opening.records[row] = listed(opening.records[row])

    def append(self, kind, *records, after=1):
        """Adds an entry `after` some microseconds, and moves the export's instant there."""
        last = self.log[-1].entry
        self.at = max(self.at, last.recorded_at + after)
        entry = replace(last, kind=kind, recorded_at=last.recorded_at + after, version=VERSION)
        lines = [canonical.encode(canonical.form(record)) for record in records]
        self.log.append(Opening(entry, b"", lines, []))
        return self

    def recommit(self):
        """Makes every digest fit again, and numbers the entries afresh."""
        for position, opening in enumerate(self.log):
            for group in opening.groups:
                if group.salt:
                    group.count = len(group.rows)
                    group.digest = sha256(group.salt + array(group.rows)).hexdigest()
                group.listing = group_listing(
                    group.model, group.closes_at, group.count, group.digest
                )
            members = opening.records or [group.listing for group in opening.groups]
            is_salted = opening.entry.kind == "forecasts" and opening.records
            manifest = array(map(listed, members) if is_salted else members)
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


def row(event, model, value):
    """An opened forecast, as an export holds it."""
    return [event, model, "1", "1", value, "0" * 32]


def listed(line):
    """A forecast's line, as its manifest lists it."""
    event, model, *rest = json.loads(line)
    return line if len(rest) == 1 else sealed_row(event, model, line)
