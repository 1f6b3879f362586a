"""Every score's id and names. Its formula is in `scoring/rules/`, under the same id."""

from typing import Literal, NamedTuple

Score = Literal[
    "brier", "log", "rps", "wis", "crps", "fair_crps", "squared_error", "absolute_error"
]
PROBABILITY_SCORES: tuple[Score, ...] = ("brier", "log", "rps")
"""The others are of quantities."""


class ScoreName(NamedTuple):
    heading: str
    """Above a column."""
    phrase: str
    """In a sentence."""


SCORES: dict[Score, ScoreName] = {
    "brier": ScoreName("Brier", "the Brier score"),
    "log": ScoreName("Log loss", "log loss"),
    "rps": ScoreName("RPS", "the ranked probability score"),
    "wis": ScoreName("WIS", "the weighted interval score"),
    "crps": ScoreName("CRPS", "the CRPS"),
    "fair_crps": ScoreName("Fair CRPS", "the fair CRPS"),
    "squared_error": ScoreName("Squared error", "squared error"),
    "absolute_error": ScoreName("Absolute error", "absolute error"),
}
