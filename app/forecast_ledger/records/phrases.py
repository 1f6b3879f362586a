"""Phrases that messages, printed results, reports and pages all write alike."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def level(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"
