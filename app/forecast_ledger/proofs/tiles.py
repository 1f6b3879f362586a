"""Tiles and entry bundles, as C2SP tlog-tiles lays them out, and the tree that they hold."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Self

from forecast_ledger.proofs.merkle import TILE_HEIGHT, node_hash, split
from forecast_ledger.records.log import Unsound

TILE_WIDTH = 1 << TILE_HEIGHT

_INDEX = re.compile(r"(?!x000/)((?:x[0-9]{3}/){0,5}[0-9]{3})(?:\.p/([1-9][0-9]{0,2}))?")


@dataclass(frozen=True)
class Tile:
    level: int
    index: int
    width: int

    @classmethod
    def parse(cls, level: int, path: str) -> Self | None:
        """From the end of a tile's path, such as `x001/234.p/17`. Each tile has one spelling."""
        match = _INDEX.fullmatch(path)
        if match is None or int(match[2] or 0) >= TILE_WIDTH:
            return None
        return cls(level, int(re.sub("[x/]", "", match[1])), int(match[2] or TILE_WIDTH))

    def exists_at(self, size: int) -> bool:
        return self.index * TILE_WIDTH + self.width <= size >> (TILE_HEIGHT * self.level)


def bundle(entries: Iterable[bytes]) -> bytes:
    return b"".join(len(entry).to_bytes(2) + entry for entry in entries)


class TiledTree:
    """Hashes ranges of a log from its tiles, reading each at most once."""

    def __init__(self, read_tile: Callable[[int, int], list[bytes]]) -> None:
        """`read_tile` takes a level and an index, and gives as many hashes as the tile has."""
        self._tile = cache(read_tile)

    def hashes(self, level: int, first: int, count: int) -> list[bytes]:
        """Consecutive hashes of one level, all in one tile."""
        index, offset = divmod(first, TILE_WIDTH)
        found = self._tile(level, index)[offset : offset + count]
        if len(found) < count:
            raise Unsound("truncated", "The log lacks entries that its tree needs.")
        return found

    def hash_of(self, start: int, stop: int) -> bytes:
        """The range must be one that arises from splitting the log, or a prefix of it."""
        if (stop - start).bit_count() > 1:
            middle = split(start, stop)
            return node_hash(self.hash_of(start, middle), self.hash_of(middle, stop))
        level, height = divmod((stop - start).bit_length() - 1, TILE_HEIGHT)
        nodes = self.hashes(level, start >> (TILE_HEIGHT * level), 1 << height)
        while len(nodes) > 1:
            nodes = list(map(node_hash, nodes[::2], nodes[1::2]))
        return nodes[0]
