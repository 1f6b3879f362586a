"""Reads a study's committed tree: its tiles and its entries."""

import sqlalchemy as sa

from forecast_ledger.proofs.entries import Entry
from forecast_ledger.proofs.tiles import TILE_WIDTH, TiledTree
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import entries, subtrees

ENTRY_FIELDS = ("position", "kind", "recorded_at", "sent_by", "count", "manifest", "version")
"""The columns that an entry's bytes are made of, after its study."""


def read_tree(database: Database, study: str) -> TiledTree:
    def read_tile(level: int, index: int) -> list[bytes]:
        if level:
            number = subtrees.c.number
            query = sa.select(subtrees.c.hash).filter_by(study=study, level=level)
        else:
            number = entries.c.position
            query = sa.select(entries.c.leaf).filter_by(study=study)
        first = index * TILE_WIDTH
        query = query.where(number.between(first, first + TILE_WIDTH - 1)).order_by(number)
        with database.reading() as connection:
            return list(connection.scalars(query))

    return TiledTree(read_tile)


def read_entries(database: Database, study: str, first: int, count: int) -> list[bytes]:
    query = (
        sa.select(*(entries.c[name] for name in ENTRY_FIELDS))
        .where(entries.c.study == study, entries.c.position.between(first, first + count - 1))
        .order_by(entries.c.position)
    )
    with database.reading() as connection:
        return [Entry(study, *row).encode() for row in connection.execute(query)]
