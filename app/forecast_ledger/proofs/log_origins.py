"""The names of logs: `forecast-ledger/LEDGER/STUDY`, with one more part after a restart."""

import secrets
from hashlib import sha256


def first_origin(first_key: bytes, study: str) -> str:
    """Named after the key, so that even an emptied database finds what the key has signed."""
    return f"forecast-ledger/{sha256(first_key).hexdigest()[:16]}/{study}"


def new_origin(first_key: bytes, study: str) -> str:
    """Random, because a count could be restored to one that has been used."""
    return f"{first_origin(first_key, study)}/{secrets.token_hex(4)}"


def study_of(origin: str) -> str:
    return "".join(origin.split("/")[2:3])


def is_restarted(origin: str) -> bool:
    return origin.count("/") > 2
