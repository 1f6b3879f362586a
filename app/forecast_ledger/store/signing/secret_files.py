"""Writes the few files that a server keeps outside its database."""

import os
from functools import partial
from pathlib import Path


def write_secret(path: Path, content: str | bytes) -> None:
    """Replaces a file atomically and durably, with one that only its owner can read.

    The caller must hold a lock that keeps out the file's other writers.
    """
    # A fixed name, so that a crash or a full disk leaves at most one such file behind.
    draft = path.with_name(f"{path.name}.draft")
    with open(draft, "wb", opener=partial(os.open, mode=0o600)) as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    flush_folder(path.parent)


def flush_folder(path: Path) -> None:
    """Makes the names of the files in a folder survive a power cut."""
    if os.name == "posix":
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
