"""From mean losses to ranks and skill."""

import math
from collections.abc import Mapping

TIE = 1e-12
_TIE_SHARE = 1e-6
"""Tied scores are also within this share of each other, since a quantity's may all be tiny."""


def ranks(scores: Mapping[str, float | None]) -> dict[str, int]:
    """The rank of each model that has a score. Equal scores share one: 1, 1, 3."""
    ordered = sorted((score, model) for model, score in scores.items() if score is not None)
    ranked, rank, best_of_rank = {}, 0, -math.inf
    for place, (score, model) in enumerate(ordered, 1):
        if score > best_of_rank + min(TIE, _TIE_SHARE * score):
            rank, best_of_rank = place, score
        ranked[model] = rank
    return ranked


def leaders(scores: Mapping[str, float | None]) -> list[str]:
    return sorted(model for model, rank in ranks(scores).items() if rank == 1)


def skill(score: float | None, reference: float | None) -> float | str:
    """1 - score / reference, or the reason that it is undefined."""
    if score is None or reference is None:
        return "no_data"
    if math.isinf(reference):
        return "infinite_loss"
    return 1 - score / reference if reference else "zero_reference_loss"


def difference(a: float | None, b: float | None) -> float | None:
    """One mean loss less another, or None if either is missing or both are infinite."""
    return None if a is None or b is None or a == b == math.inf else a - b
