"""Phrases that messages, printed results, reports and pages all write alike."""

from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def level(alpha: float) -> str:
    return f"{100 * (1 - alpha):.10g}%"


def some_of(shown: Iterable[str], total: int) -> str:
    """The first few of a list, and how many are left."""
    texts = list(shown)
    return ", ".join(texts) + (f" and {total - len(texts):,} more" if total > len(texts) else "")


def in_words(names: Sequence[str], conjunction: str, *, most: int = 3) -> str:
    """A list as a sentence has it: a, b or c. A long one ends with a count."""
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [counted(len(shown) - most + 1, "other")]
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
