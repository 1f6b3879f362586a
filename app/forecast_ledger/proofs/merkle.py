"""The RFC 6962 Merkle tree over a study's entries."""

from collections.abc import Callable, Sequence
from hashlib import sha256

HASH_BYTES = 32
TILE_HEIGHT = 8

RangeHash = Callable[[int, int], bytes]
"""Gives the hash of the entries from one position up to, but not including, another."""


def leaf_hash(entry: bytes) -> bytes:
    return sha256(b"\x00" + entry).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Frontier:
    """All that is needed to extend a tree: one subtree's hash for each 1 bit of its size."""

    def __init__(self, size: int = 0, packed: bytes = b"") -> None:
        self.size, self.packed = size, packed

    def append(self, leaf: bytes) -> list[tuple[int, int, bytes]]:
        """Adds a leaf's hash. Returns each (level, index, hash) that it adds to an upper tile."""
        completed = []
        node, index, height, rest = leaf, self.size, 0, self.packed
        while index & 1:
            node, rest = node_hash(rest[-HASH_BYTES:], node), rest[:-HASH_BYTES]
            index, height = index >> 1, height + 1
            if height % TILE_HEIGHT == 0:
                completed.append((height // TILE_HEIGHT, index, node))
        self.size, self.packed = self.size + 1, rest + node
        return completed

    def root(self) -> bytes:
        root, rest = self.packed[-HASH_BYTES:], self.packed[:-HASH_BYTES]
        while rest:
            root, rest = node_hash(rest[-HASH_BYTES:], root), rest[:-HASH_BYTES]
        return root or sha256(b"").digest()


def split(start: int, stop: int) -> int:
    """Where a range of two or more entries divides into its left and right subtrees."""
    return start + (1 << ((stop - start - 1).bit_length() - 1))


def prove_inclusion(position: int, size: int, hash_of: RangeHash) -> list[bytes]:
    proof, start, stop = [], 0, size
    while stop - start > 1:
        middle = split(start, stop)
        if position < middle:
            proof.append(hash_of(middle, stop))
            stop = middle
        else:
            proof.append(hash_of(start, middle))
            start = middle
    return proof[::-1]


def prove_consistency(old: int, size: int, hash_of: RangeHash) -> list[bytes]:
    proof, start, stop = [], 0, size
    while stop != old:
        middle = split(start, stop)
        if old <= middle:
            proof.append(hash_of(middle, stop))
            stop = middle
        else:
            proof.append(hash_of(start, middle))
            start = middle
    if start:
        proof.append(hash_of(start, stop))
    return proof[::-1]


def is_included(
    leaf: bytes, *, position: int, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    """A proof does not vouch for the size, so take that and the root from one checkpoint."""
    roots = _climb(position, size - 1, [leaf, *proof]) if 0 <= position < size else None
    return roots is not None and roots[1] == root


def is_consistent(
    *, old: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    """Whether the tree of `size` entries starts with the tree of `old`."""
    if not 0 < old <= size:
        return False
    if old == size:
        return not proof and old_root == root
    hashes = [old_root, *proof] if old.bit_count() == 1 else proof
    # The climb starts from the largest complete subtree that ends the old tree.
    height = (old & -old).bit_length() - 1
    return _climb((old - 1) >> height, (size - 1) >> height, hashes) == (old_root, root)


def _climb(index: int, last: int, hashes: Sequence[bytes]) -> tuple[bytes, bytes] | None:
    """From the first hash, the roots of the tree that ends with it and of the whole tree."""
    if not hashes or any(len(node) != HASH_BYTES for node in hashes):
        return None
    prefix = whole = hashes[0]
    for sibling in hashes[1:]:
        if last == 0:
            return None
        if index & 1 or index == last:
            prefix, whole = node_hash(sibling, prefix), node_hash(sibling, whole)
            while index and not index & 1:
                index, last = index >> 1, last >> 1
        else:
            whole = node_hash(whole, sibling)
        index, last = index >> 1, last >> 1
    return None if last else (prefix, whole)
