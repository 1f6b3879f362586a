"""What some tests need from the machine, and what happens when it is not there."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def lacking(reason):
    """Skips the test, except in CI, where nothing may go untested."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{reason} CI must provide it.")
    pytest.skip(reason)


def data_set(name):
    """The folder of a real data set. These belong to their authors and are not in the project."""
    folder = Path(os.environ.get("LEDGER_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not folder.is_dir():
        lacking(f"The data set {name} is not at {folder}. Set LEDGER_TEST_DATA to its parent.")
    return folder
