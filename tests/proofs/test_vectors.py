"""The public test vectors of RFC 6962 trees, signed notes and tiles."""

from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from forecast_ledger.proofs import merkle
from forecast_ledger.proofs.notes import Checkpoint, VerifierKey, sign_note, signer_of
from forecast_ledger.proofs.receipts import SignedReceipt
from forecast_ledger.proofs.tiles import Tile, TiledTree, bundle
from forecast_ledger.records.log import Unsound

# From transparency-dev/merkle.
EIGHT = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657"]
EIGHT = [bytes.fromhex(entry) for entry in [*EIGHT, "606162636465666768696a6b6c6d6e6f"]]
ROOTS = """
e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d
fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125
aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77
d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7
4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4
76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef
ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c
5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328
"""

# From C2SP's signed-note, and from Tessera's test data.
NOTE_KEY = VerifierKey.parse(
    "example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k"
)
NOTE = (
    "This is an example message.\n\n— example.com/foo Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ON"
    "ncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n"
)
TESSERA_KEY = "example.com/log/testdata+33d7b496+AeHTu4Q3hEIMHNqc6fASMsq3rKNx280NI+oO5xCFkkSx"
TESSERA = (
    "example.com/log/testdata\n3\nWqx3HImawpLnS/Gv4ubjAvi1WIOy0b8Ze0amvqbavKk=\n\n"
    "— example.com/log/testdata M9e0lvAQRtH832pk2RTbeSeZMkp4FZSdJYFBUjO5SKxuRbywPUF3cx+HUrb50kjd3"
    "rUWW/fj53Wj1dwcwh9bGQnqVAg=\n"
)

RECEIPT = """c2sp.org/tlog-proof@v1
index 5
vBoGQ7EuTS18d5GPROD095qDi2z57FtcKD4fTYhZnms=
yoVOoSjtBQtBs1/8G4e46yveRh6eO1WW7Oa51ZdaCuA=
037kGJdt2VdTwcc4Yrk5j6Kiz5tP8P3+izDNlSCWFLc=

example.com/ledger
8
XcnaeacGWamtVZy3Ad7ZoqudgjqtL0lgz+Nw7/RgQyg=

— example.com/ledger k3J95q6YQNlT7G3X6BUsA0GMSqXigLZhUu2LaMIZflAYFKuIdyMOBntqnTph76E6vmGPzG9ZDDz4t\
QCcaYhYm3p+6AM=
"""
COSIGNATURE = (
    "— example.com/witness CY73fwAAAABlU/EAHb1UbEP7FTgMGOE99VpYKuEh3/ScmpLD+EY5yzAbkWUt6FBtWg6UGz2v"
    "XBXRGg1aYF2HaXz7fqBMY4m0xTFlAw==\n"
)


def grow(entries):
    """The tree as its tiles give it, and its root at each size as its frontier does."""
    frontier, levels = merkle.Frontier(), [list(map(merkle.leaf_hash, entries)), [], []]
    roots = [frontier.root()]
    for leaf in levels[0]:
        for level, _, node in frontier.append(leaf):
            levels[level].append(node)
        roots.append(frontier.root())
    return TiledTree(lambda level, index: levels[level][256 * index : 256 * (index + 1)]), roots


def test_roots():
    tree, roots = grow(EIGHT)
    assert [root.hex() for root in roots] == ROOTS.split()
    assert [tree.hash_of(0, size) for size in range(1, 9)] == roots[1:]


@pytest.mark.parametrize(
    ("prove", "first", "size", "starts"),
    [
        (merkle.prove_inclusion, 0, 1, ""),
        (merkle.prove_inclusion, 0, 8, "96a296d2 5f083f0a 6b47aaf2"),
        (merkle.prove_inclusion, 5, 8, "bc1a0643 ca854ea1 d37ee418"),
        (merkle.prove_inclusion, 2, 3, "fac54203"),
        (merkle.prove_inclusion, 1, 5, "6e340b9c 5f083f0a bc1a0643"),
        (merkle.prove_inclusion, 6, 7, "0ebc5d34 d37ee418"),
        (merkle.prove_consistency, 1, 8, "96a296d2 5f083f0a 6b47aaf2"),
        (merkle.prove_consistency, 6, 8, "0ebc5d34 ca854ea1 d37ee418"),
        (merkle.prove_consistency, 2, 5, "5f083f0a bc1a0643"),
        (merkle.prove_consistency, 3, 7, "0298d122 07506a85 fac54203 837dbb15"),
        (merkle.prove_consistency, 4, 7, "837dbb15"),
        (merkle.prove_consistency, 6, 7, "0ebc5d34 b08693ec d37ee418"),
    ],
)
def test_proofs(prove, first, size, starts):
    assert [node.hex()[:8] for node in prove(first, size, grow(EIGHT)[0].hash_of)] == starts.split()


def spoilt(proof):
    yield [*proof, bytes(32)]
    for place, node in enumerate(proof):
        for instead in ([], [bytes(32)], [node[:31]]):
            yield [*proof[:place], *instead, *proof[place + 1 :]]


def test_every_proof_holds_and_no_changed_one_does():
    entries = [b"%d" % number for number in range(34)]
    tree, roots = grow(entries)
    for size in range(1, len(entries) + 1):
        for position in range(size):
            leaf, old = merkle.leaf_hash(entries[position]), position + 1
            claim = {"position": position, "size": size, "root": roots[size]}
            proof = merkle.prove_inclusion(position, size, tree.hash_of)
            assert merkle.is_included(leaf, **claim, proof=proof)
            assert not merkle.is_included(leaf, **claim | {"position": old}, proof=proof)
            assert not any(merkle.is_included(leaf, **claim, proof=p) for p in spoilt(proof))

            claim = {"old": old, "old_root": roots[old], "size": size, "root": roots[size]}
            proof = merkle.prove_consistency(old, size, tree.hash_of)
            assert merkle.is_consistent(**claim, proof=proof)
            assert not merkle.is_consistent(**claim | {"old_root": roots[position]}, proof=proof)
            assert not any(merkle.is_consistent(**claim, proof=p) for p in spoilt(proof))


def test_tiles_of_seventy_thousand_entries():
    tree, roots = grow([b"%d" % number for number in range(70_000)])
    assert roots[-1].hex() == "1a4cdfcb66374a0c0dcbef49acbd4976d13ee864fb3cb241fc943cad04f02f7e"
    for size in (256, 257, 65_535, 65_536, 65_537, 70_000):
        assert tree.hash_of(0, size) == roots[size]
    for level, path, digest in [
        (0, "000", "b9704a8bfbee2c61"),
        (0, "273.p/112", "4d21244557c97699"),
        (1, "000", "ea7b038bc73489c8"),
        (1, "001.p/17", "adfaca2731630fe7"),
        (2, "000.p/1", "f0113c8bad855b49"),
    ]:
        tile = Tile.parse(level, path)
        assert tile.exists_at(70_000)
        content = b"".join(tree.hashes(level, tile.index * 256, tile.width))
        assert sha256(content).hexdigest().startswith(digest)
    assert Tile.parse(0, "x001/x234/067") == Tile(0, 1_234_067, 256)


def test_a_published_note_and_log():
    assert signer_of(NOTE, [NOTE_KEY]) == NOTE_KEY
    entries = [b"one", b"two", b"three"]
    assert (
        Checkpoint.verified(TESSERA, [VerifierKey.parse(TESSERA_KEY)]).root == grow(entries)[1][3]
    )
    assert bundle(entries).hex() == "00036f6e65000374776f00057468726565"


@pytest.mark.parametrize(
    "note",
    [
        *(NOTE.replace("example m", "Example m"), NOTE.replace("/foo", "/bar"), NOTE[:-1]),
        *(NOTE.replace("—", "-"), NOTE.replace("\n\n", "\n"), NOTE + "— a AAAA\n" * 100),
        NOTE + NOTE.partition("\n\n")[2].replace("n8srV", "n8srW"),
    ],
    ids=len,
)
def test_a_changed_note_is_refused(note):
    with pytest.raises(Unsound):
        signer_of(note, [NOTE_KEY])


def test_a_receipt_is_written_and_read_with_or_without_a_witness():
    key, (tree, roots) = Ed25519PrivateKey.from_private_bytes(bytes(range(32))), grow(EIGHT)
    checkpoint = Checkpoint("example.com/ledger", 8, roots[8])
    note = sign_note(checkpoint.text, checkpoint.origin, key)
    assert str(SignedReceipt(5, merkle.prove_inclusion(5, 8, tree.hash_of), note)) == RECEIPT

    public = VerifierKey(checkpoint.origin, key.public_key().public_bytes_raw())
    assert str(public) == "example.com/ledger+93727de6+AQOhB7/zzhC+HXDdGOdLwJln5NYwm6UNXx3chmQSVTG4"
    receipt = SignedReceipt.parse(RECEIPT + COSIGNATURE)
    assert Checkpoint.verified(receipt.note, [public]) == checkpoint
    assert receipt.covers(merkle.leaf_hash(EIGHT[5]), checkpoint)
    assert not receipt.covers(merkle.leaf_hash(EIGHT[4]), checkpoint)
