"""The RFC 6962 Merkle tree over a study's entries."""

from hashlib import sha256

HASH_BYTES = 32
TILE_HEIGHT = 8


def leaf_hash(entry: bytes) -> bytes:
    return sha256(b"\x00" + entry).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Frontier:
    """All that is needed to extend a tree: one subtree's hash for each 1 bit of its size."""

    def __init__(self, size: int = 0, packed: bytes = b"") -> None:
        self.size = size
        self._hashes = [packed[at : at + HASH_BYTES] for at in range(0, len(packed), HASH_BYTES)]

    def append(self, leaf: bytes) -> list[tuple[int, int, bytes]]:
        """Adds a leaf's hash. Returns each (level, index, hash) that it adds to an upper tile."""
        completed = []
        node, index, height = leaf, self.size, 0
        while index & 1:
            node = node_hash(self._hashes.pop(), node)
            index, height = index >> 1, height + 1
            if height % TILE_HEIGHT == 0:
                completed.append((height // TILE_HEIGHT, index, node))
        self._hashes.append(node)
        self.size += 1
        return completed

    def root(self) -> bytes:
        if not self._hashes:
            return sha256(b"").digest()
        *rest, root = self._hashes
        for left in reversed(rest):
            root = node_hash(left, root)
        return root

    def pack(self) -> bytes:
        return b"".join(self._hashes)
