"""Writes the few files that a server keeps outside its database."""

import os
import tempfile
from pathlib import Path


def write_secret(path: Path, text: str) -> None:
    """Replaces a file in one step, and for good, with one that only its owner can read."""
    with tempfile.NamedTemporaryFile("wb", dir=path.parent, delete=False) as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
