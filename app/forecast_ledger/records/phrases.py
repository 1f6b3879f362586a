"""Phrases that messages, printed results, reports and pages all write alike."""

SCORE_NAMES = {"brier": "Brier", "log": "log loss", "rps": "RPS"}
SCORE_HEADINGS = {score: name[0].upper() + name[1:] for score, name in SCORE_NAMES.items()}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def level(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"
