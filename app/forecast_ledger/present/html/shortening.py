"""Keeps long names from swamping a sentence. The tables beside it have them in full."""

from collections.abc import Iterable

_START, _END = 12, 7
"""The ends of a name are kept, since names that start alike often differ in a version."""
_LONGEST = 28


def shortened(name: str) -> str:
    return name if len(name) <= _LONGEST else f"{name[:_START]}…{name[-_END:]}"


def with_short_names(sentence: str, names: Iterable[str]) -> str:
    for name in sorted(names, key=len, reverse=True):
        sentence = sentence.replace(name, shortened(name))
    return sentence
