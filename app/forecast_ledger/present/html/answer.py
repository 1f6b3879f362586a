"""What a board comes to, in one sentence, and what happens next if it has nothing to say."""

from typing import NamedTuple

from forecast_ledger.present.html import wording
from forecast_ledger.present.html.figures import count, number, share
from forecast_ledger.records.phrases import in_words
from forecast_ledger.records.results.leaderboards import Leaderboard, ModelRow


class Answer(NamedTuple):
    headline: str
    detail: str


def answer(board: Leaderboard) -> Answer:
    if not (board.origins["scored"] and any(row.rank for row in board.models)):
        return _waiting(board)
    headline, skill = _headline(board), board.models[0].skill[board.plan.primary_score]
    if len(board.models) > 1 and skill is not None and skill < 0:
        headline += " Every model trails the benchmark."
    return Answer(headline, _detail(board))


def may_be_luck(board: Leaderboard, row: ModelRow) -> bool:
    """In a large field, some models' own intervals would clear the benchmark by luck alone."""
    return row.adjusted_p_value is None or row.adjusted_p_value > board.plan.alpha


def _headline(board: Leaderboard) -> str:
    leader, others = board.models[0], board.models[1:]
    live = board.verdicts is not None and board.verdicts.kind == "anytime"
    cannot = "too early to tell" if live else "the data cannot tell"
    so_far = " so far" if live else ""
    if tied := [row.model for row in others if row.rank == 1]:
        return f"{in_words([leader.model, *tied], 'and')} tie for the lead."
    if not others:
        if leader.advantage_interval is None:
            return f"{leader.model} is the only ranked model, and has no verdict."
        if leader.beats_benchmark:
            return f"{leader.model} beats the benchmark{so_far}."
        if leader.advantage_interval[1] < 0:
            return f"{leader.model} is worse than the benchmark{so_far}."
        return f"{leader.model} stands alone; {cannot} it from the benchmark."
    if leader.possibly_best is None:
        return f"{leader.model} leads, but that may be luck: there is no verdict."
    rivals = [row.model for row in others if row.possibly_best]
    if not leader.possibly_best:
        # An anytime verdict remembers a lead that the mean loss has since lost.
        favoured = f"the verdicts favour {in_words(rivals, 'or')}" if rivals else None
        return f"{leader.model} leads, but {favoured or 'it has been shown to be worse'}."
    if rivals:
        return f"{leader.model} leads; {cannot} it from {in_words(rivals, 'or')}."
    if untested := [row.model for row in others if row.possibly_best is None]:
        return f"{leader.model} leads, but there is no verdict on {in_words(untested, 'or')}."
    left_out = any(row.model != wording.benchmark_model(board.plan) for row in board.unranked)
    return f"{leader.model} is the best {'ranked ' if left_out else ''}model{so_far}."


def _detail(board: Leaderboard) -> str:
    leader, score = board.models[0], board.plan.primary_score
    sample = count(board.origins["scored"], "origin")
    skill, benchmark = leader.skill[score], wording.benchmark(board.plan)
    if skill is None or not -1e6 < skill <= 1:
        lead = f"The lowest mean loss over {sample} is {number(leader.scores[score])}."
    elif skill == 0:
        lead = f"Over {sample}, the lowest mean loss equals that of the benchmark, {benchmark}."
    else:
        side = f"{share(abs(skill))} {'below' if skill > 0 else 'above'}"
        lead = f"Over {sample}, the lowest mean loss is {side} that of the benchmark, {benchmark}."
    if all(row.advantage_interval is None for row in board.models):
        return f"{lead} There is no verdict against it: {wording.no_verdict(board, leader)}."
    if len(board.models) == 1:
        return lead
    better = [row for row in board.models if row.beats_benchmark]
    beating = sum(not may_be_luck(board, row) for row in better)
    who = f"of the {len(board.models):,} models, {beating:,}" if beating else "no model"
    shown = f"{who} {'are' if beating > 1 else 'is'} shown to beat it"
    allowing = ", allowing for the size of the field" if beating < len(better) else ""
    return f"{lead} {shown.capitalize()}{allowing}."


def _waiting(board: Leaderboard) -> Answer:
    origins = board.origins
    if not origins["total"]:
        return Answer(
            "The plan is locked, and there are no events yet.",
            "Next, the organiser defines events. Models then forecast each one before it closes, "
            "and the board begins with the first outcome.",
        )
    if origins["scored"] and board.models:
        return Answer(
            "Outcomes are in, but none of them counts.",
            "There is no mean loss to rank by, since every scored origin has a weight of 0.",
        )
    if origins["scored"] or origins["unmatched"]:
        return Answer(
            "Outcomes are in, but no model can be ranked.",
            f"A model must forecast {share(board.plan.min_coverage)} of the resolved origins, and "
            "an origin is scored only where the forecasts that the plan needs are all there.",
        )
    if waiting := origins["pending"] + origins["disputed"]:
        return Answer(
            "Nothing is scored yet: the outcomes are awaited.",
            f"Forecasting has closed for {count(waiting, 'event')}. Each is scored once its "
            "outcome is due and the resolver has sent it.",
        )
    if origins["open"]:
        sealed = "Forecasts are sealed" if board.pre_registered else "Nothing is scored"
        return Answer(
            f"{sealed} until their events close.",
            f"Models can still forecast {count(origins['open'], 'event')}. The board begins when "
            "the first of them has closed and its outcome is in.",
        )
    return Answer(
        "No origin counts in this view.",
        "Every one is void, or left out by the plan or the filters.",
    )
