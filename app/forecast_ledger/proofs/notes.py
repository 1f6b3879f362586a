"""Signed notes and checkpoints, as C2SP specifies them, with Ed25519 keys."""

import re
from base64 import b64decode, b64encode
from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from forecast_ledger.records.log import Unsound

BASE64 = r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
BASE64_HASH = r"[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]="
DECIMAL = r"0|[1-9][0-9]{0,18}"

_ED25519 = b"\x01"
_MAX_SIGNATURES = 100
_VERIFIER_KEY = re.compile(r"([^\s+]+)\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})")
_SIGNATURE = re.compile(rf"— ([^\s+]+) ({BASE64})")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]")
_CHECKPOINT = re.compile(rf"(.+)\n({DECIMAL})\n({BASE64_HASH})\n(?:.+\n)*")


def base64(data: bytes) -> str:
    return b64encode(data).decode()


@dataclass(frozen=True)
class VerifierKey:
    """A public key under a name. A log's key is named after its origin."""

    name: str
    public_key: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := _VERIFIER_KEY.fullmatch(text.strip()):
            key = cls(match[1], b64decode(match[2])[1:])
            if str(key) == match[0]:
                return key
        raise Unsound(
            "malformed",
            "This is not a verifier key. Copy `log.verifier_key` from the study, whole: "
            "it has the form ORIGIN+ID+KEY.",
        )

    @property
    def id(self) -> bytes:
        return sha256(f"{self.name}\n".encode() + _ED25519 + self.public_key).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{base64(_ED25519 + self.public_key)}"


def sign_note(text: str, name: str, key: Ed25519PrivateKey) -> str:
    key_id = VerifierKey(name, key.public_key().public_bytes_raw()).id
    return f"{text}\n— {name} {base64(key_id + key.sign(text.encode()))}\n"


def note_text(note: str) -> str:
    """What a note says, whoever signed it."""
    return note[: note.rfind("\n\n") + 1]


def signer_of(note: str, keys: Collection[VerifierKey]) -> VerifierKey:
    """Which of these keys signed a note. Others' signatures, such as witnesses', are skipped."""
    text = note_text(note)
    *lines, rest = note[len(text) + 1 :].split("\n", _MAX_SIGNATURES)
    signatures = [match for line in lines if (match := _SIGNATURE.fullmatch(line))]
    if rest or not text or not 0 < len(signatures) == len(lines) or _CONTROL.search(note):
        raise Unsound("malformed", "This is not a signed note: text, a blank line, signatures.")
    trusted, signer = {(key.name, key.id): key for key in keys}, None
    for name, encoded in (signature.groups() for signature in signatures):
        signed = b64decode(encoded)
        if key := trusted.get((name, signed[:4])):
            try:
                Ed25519PublicKey.from_public_bytes(key.public_key).verify(signed[4:], text.encode())
            except InvalidSignature:
                message = "The signature does not fit the text, so one of them was changed."
                raise Unsound("bad_signature", message) from None
            signer = key
    if signer is None:
        # With its id, because a log's keys all have one name.
        named = f"{signatures[0][1][:200]}+{b64decode(signatures[0][2])[:4].hex()}"
        message = f"No key that was given signed this. It names the key {named!r}."
        raise Unsound("bad_signature", message)
    return signer


@dataclass(frozen=True)
class Checkpoint:
    """A log's size and root at one moment."""

    origin: str
    size: int
    root: bytes

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{base64(self.root)}\n"

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _CHECKPOINT.fullmatch(text)
        if match is None:
            raise Unsound("malformed", "This is not a checkpoint: an origin, a size and a root.")
        return cls(match[1], int(match[2]), b64decode(match[3]))

    @classmethod
    def verified(cls, note: str, keys: Collection[VerifierKey]) -> Self:
        signer = signer_of(note, keys)
        checkpoint = cls.parse(note_text(note))
        if checkpoint.origin != signer.name:
            raise Unsound("bad_signature", "The checkpoint is of another log than its key's.")
        return checkpoint
