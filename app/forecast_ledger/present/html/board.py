"""Lays out a leaderboard: its intervals on one scale, and its origins as one bar."""

import math
from typing import Any, NamedTuple

from forecast_ledger.present.charts import charts
from forecast_ledger.present.html import wording
from forecast_ledger.present.html.answer import answer
from forecast_ledger.records.results.leaderboards import Leaderboard, ModelRow

ROWS = 250
_FURTHEST = 1.0
"""Skill below -100% runs off the scale, so that one wild model does not flatten the rest."""
_THINNEST = 0.6
"""A percentage of the bar. Even one origin in a million can be seen."""


class Whisker(NamedTuple):
    """Places as percentages of the column's width."""

    estimate: float
    ends: tuple[float, float] | None


class Segment(NamedTuple):
    state: str
    origins: int
    start: float
    width: float


def board_values(board: Leaderboard) -> dict[str, Any]:
    """What the templates of a board need."""
    rows, score = board.models[:ROWS], board.plan.primary_score
    reference = wording.benchmark_model(board.plan)
    spread = [0.0]
    for row in rows:
        spread += [v for v in (row.skill[score], *(row.skill_interval or ())) if v is not None]
    low, high = max(min(spread), -_FURTHEST), min(max(spread), _FURTHEST)

    def place(skill: float) -> float:
        return round(3 + 94 * (min(max(skill, low), high) - low) / (high - low or 1), 2)

    def whisker(row: ModelRow) -> Whisker | None:
        skill, ends = row.skill[score], row.skill_interval
        if skill is None:
            return None
        return Whisker(place(skill), ends and (place(ends[0]), place(ends[1])))

    return {
        "board": board,
        "answer": answer(board),
        "scored": any(row.rank for row in rows),
        "rows": [(row, whisker(row), verdict(row)) for row in rows],
        "sole_best": sum(row.possibly_best is not False for row in board.models) == 1,
        "close_call": any(map(_tests_differ, rows)),
        "unranked": [row for row in board.unranked if row.model != reference][:ROWS],
        "reference": reference,
        "zero": place(0),
        "segments": _segments(board),
        "drawn": leaders(board),
    }


def leaders(board: Leaderboard) -> list[str]:
    """The models whose skill over time is drawn."""
    skills = {row.model: row.skill[board.plan.primary_score] for row in board.models}
    finite = [
        model for model, skill in skills.items() if skill is not None and math.isfinite(skill)
    ]
    return finite[: charts.LINES]


def verdict(row: ModelRow) -> str | None:
    if row.advantage_interval is None:
        return None
    if row.beats_benchmark:
        return "better"
    return "worse" if row.advantage_interval[1] < 0 else "unclear"


def _tests_differ(row: ModelRow) -> bool:
    """A range can just admit what a verdict just rules out, since each has its own test."""
    skill, ranks = row.skill_interval, row.rank_interval
    spans_zero = skill is not None and skill[0] <= 0 <= skill[1]
    could_lead = ranks is not None and ranks[0] == 1
    return (spans_zero and verdict(row) in ("better", "worse")) or (
        could_lead and row.possibly_best is False
    )


def _segments(board: Leaderboard) -> list[Segment]:
    counts: dict[str, int] = {str(state): origins for state, origins in board.origins.items()}
    present = [state for state in wording.STATES if counts[state]]
    spare, start, segments = 100 - _THINNEST * len(present), 0.0, []
    for state in present:
        width = _THINNEST + spare * counts[state] / counts["total"]
        segments.append(Segment(state, counts[state], round(start, 3), round(width, 3)))
        start += width
    return segments
