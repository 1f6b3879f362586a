"""Every score's id and names. Its formula is in `scoring/rules/`, under the same id."""

from typing import Literal, NamedTuple

Score = Literal["brier", "log", "rps"]


class ScoreName(NamedTuple):
    heading: str
    """Above a column."""
    phrase: str
    """In a sentence."""


SCORES: dict[Score, ScoreName] = {
    "brier": ScoreName("Brier", "the Brier score"),
    "log": ScoreName("Log loss", "log loss"),
    "rps": ScoreName("RPS", "the ranked probability score"),
}

SCORE_WORDS = {score: name.phrase for score, name in SCORES.items()}
