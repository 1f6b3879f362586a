"""What stands in the way of a claim, and what one rests on."""

from collections.abc import Iterator

from forecast_ledger.present import words
from forecast_ledger.present.numbers import skill, span
from forecast_ledger.records.phrases import counted, in_words
from forecast_ledger.records.results.claims import Claim, Withheld
from forecast_ledger.records.results.leaderboards import Leaderboard

_MODELS_LISTED = 3


def withheld(why: Withheld) -> str:
    return f"{words.subject(why.model or '')} leads, but {could_reverse(why)}."


def could_reverse(why: Withheld) -> str:
    if why.code == "skipped_origins":
        return f"{counted(why.count, 'skipped origin')} could reverse that"
    if why.code == "moved_origins":
        return f"that rests on {counted(why.count, 'event')} moved at short notice"
    if why.code == "picked_samples":
        return "the plain CRPS does not bear that out"
    noun = "overdue event" if why.overdue == why.count else "unsettled origin"
    return f"{counted(why.count, noun)} could reverse that"


def of_headline(claim: Claim) -> Iterator[str]:
    if claim.rests_on_corrections:
        yield "That rests on corrections: it would not hold under each event's first outcome."
    if within := claim.better_within:
        yield (
            f"On questions due within {span(within.horizon)}, {words.forecaster(within.model)} is "
            "better. It is too early for the longer ones."
        )


def of_detail(claim: Claim, method: str) -> Iterator[str]:
    if claim.withheld:
        yield _remedy(claim.withheld)
    if claim.periods_needed:
        more = counted(claim.periods_needed, "more period")
        yield f"A gap of the present size would need about {more}."
    if claim.proven is not None and method == "asymptotic":
        agrees = "agrees" if claim.proven else "does not show it yet"
        yield f"The verdict is approximate. The slower test that has a proof {agrees}."


def against_benchmark(board: Leaderboard) -> Iterator[str]:
    """What qualifies each model's verdict against the benchmark, and what holds them all up."""
    said: dict[str, list[str]] = {}
    for row in board.models:
        for sentence in _of_row(row.model, row.against_benchmark or Claim()):
            said.setdefault(sentence, []).append(row.model)
    for sentence, models in list(said.items())[:_MODELS_LISTED]:
        yield f"For {in_words(models, 'and')} against the benchmark, {sentence}."
    if len(said) > _MODELS_LISTED:
        yield "Other models' comparisons with the benchmark are qualified too."

    score = board.plan.primary_score
    apart = [
        f"{row.model} ({skill(row.tested_skill)})"
        for row in board.models
        if (ends := row.skill_interval) and not ends[0] <= (row.skill[score] or 0) <= ends[1]
    ]
    if apart:
        yield (
            "An interval is of all the origins that a model shares with the benchmark. Skill there "
            f"is not the board's for {in_words(apart, 'and')}."
        )
    if (how := board.verdicts) and how.unsettled:
        oldest = f" The longest overdue is '{how.held_up_by}'." if how.held_up_by else ""
        unsettled = counted(how.unsettled, "unsettled origin")
        yield f"Verdicts assume the worst of {unsettled}.{oldest}"


def _of_row(model: str, claim: Claim) -> Iterator[str]:
    if why := claim.withheld:
        ahead = "ahead" if why.model == model else "behind"
        yield f"the scores are {ahead}, but {could_reverse(why)}"
    if claim.rests_on_corrections:
        yield "the verdict rests on corrections"
    if within := claim.better_within:
        verdict = "better" if within.model == model else "worse"
        yield f"the verdict is '{verdict}' on questions due within {span(within.horizon)}"


def _remedy(why: Withheld) -> str:
    if why.code == "skipped_origins":
        return "Nobody can fill the skipped origins now, so only more forecasts can outweigh them."
    if why.code == "moved_origins":
        return "Only more events that keep their times can outweigh the moved ones."
    if why.code == "picked_samples":
        return (
            "Samples can be picked to score well under the fair CRPS, so a claim must pass under "
            "the plain one too. That costs an honest model less the more samples it sends."
        )
    if why.overdue == why.count:
        return "A resolver can settle the overdue events by sending their outcomes."
    if why.overdue:
        return (
            f"A resolver can settle {why.overdue:,} of the unsettled origins, and nobody the rest."
        )
    return "The unsettled origins were voided late, known early, or still open on the final board."
