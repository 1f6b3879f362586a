"""A result's claims, in words. The analysis decides them, and no other module words them."""

from collections.abc import Iterator
from typing import Literal

from forecast_ledger.present import qualifications, words
from forecast_ledger.present.document import Answer
from forecast_ledger.present.numbers import number, share, span
from forecast_ledger.records.phrases import counted, in_words
from forecast_ledger.records.results.calibrations import Calibration
from forecast_ledger.records.results.claims import Claim, Withheld
from forecast_ledger.records.results.comparisons import Anytime, Comparison, DieboldMariano
from forecast_ledger.records.results.conditionals import Conditional
from forecast_ledger.records.results.leaderboards import Leaderboard, ModelRow
from forecast_ledger.records.scores import SCORES

Verdict = Literal["better", "worse", "unclear"]

_SHOWN: dict[Verdict | None, str] = {
    "better": " and is shown to beat the benchmark",
    "worse": " and is shown to be worse than the benchmark",
    "unclear": " and is not shown to differ from the benchmark",
    None: "",
}
_NAMES_LISTED = 8


def against_benchmark(row: ModelRow) -> Verdict | None:
    """A model's badge. Like the interval beside it, it allows for the size of the field."""
    if row.advantage_interval is None:
        return None
    if row.beats_benchmark:
        return "better"
    return "worse" if row.advantage_interval[1] < 0 else "unclear"


def contenders(board: Leaderboard, unlisted: int = 0) -> dict[str, str]:
    """The badges of the models that could be the best. A report leaves some `unlisted`."""
    possible = [row for row in board.models if row.possibly_best is not False]
    alone = len(possible) == 1 and (not unlisted or possible[0].rank_interval == (1, 1))
    badge = "best" if alone else "possibly best"
    return {row.model: badge for row in possible if row.possibly_best and len(board.models) > 1}


def of_board(board: Leaderboard, unlisted: int = 0) -> Answer:
    """What a board comes to, or what happens next if it has nothing to say."""
    if any(row.rank for row in board.models):
        headline, detail = _headline(board, unlisted), _lead(board)
        skills = (row.skill[board.plan.primary_score] for row in board.models)
        if len(board.models) > 1 and all((skill or 0) < 0 for skill in skills):
            headline += " Every model trails the benchmark."
        if how := board.verdicts:
            headline = " ".join([headline, *qualifications.of_headline(how)])
            detail = " ".join([detail, *qualifications.of_detail(how, how.method)])
    else:
        headline, detail = _waiting(board)
    if beating := [row.model for row in board.models if against_benchmark(row) == "better"]:
        among = f", of the first {len(board.models):,}" if unlisted else ""
        names = in_words(beating, "and", most=_NAMES_LISTED)
        detail += f" Shown to beat the benchmark{among}: {names}."
    elif any(row.advantage_interval for row in board.models):
        detail += f" No model{' listed' if unlisted else ''} is shown to beat the benchmark."
    return Answer(headline, detail)


def holding_up(board: Leaderboard) -> Withheld | None:
    """Why the headline is withheld. That of a lone model is its verdict against the benchmark."""
    alone = board.models[0].against_benchmark if len(board.models) == 1 else None
    return next((c.withheld for c in (board.verdicts, alone) if c and c.withheld), None)


def reservations(board: Leaderboard) -> Iterator[str]:
    """Which verdicts are missing or qualified, and why."""
    lacking: dict[str, list[str]] = {}
    for row in board.models:
        reasons = (row.reasons.get(name) for name in ("possibly_best", "advantage_interval"))
        reason = next(
            (each for each in reasons if each not in (None, "not_applicable", "no_benchmark")), None
        )
        if reason and row.model != board.plan.benchmark_model:
            lacking.setdefault(reason, []).append(row.model)
    for reason, models in lacking.items():
        why = words.why(reason, board.verdicts.kind) if board.verdicts else words.why(reason)
        yield f"No verdict for {in_words(models, 'or', most=_NAMES_LISTED)}: {why}."
    yield from qualifications.against_benchmark(board)


def of_model(board: Leaderboard, found: Calibration) -> str:
    """Where one model stands."""
    row = next((row for row in board.models if row.model == found.model), None)
    if row and row.rank:
        verdict = against_benchmark(row)
        said = f"It ranks {row.rank} of {len(board.models):,}{_SHOWN[verdict]}."
        alone = (row.p_value or 1) < board.plan.alpha and (row.tested_skill or 0) > 0
        luck = " Tested alone it passes, but in a field of this size that may be luck."
        return said + luck * (alone and verdict == "unclear")
    if found.model == board.plan.benchmark_model:
        return "Its forecasts are the benchmark."
    if unranked := next((row for row in board.unranked if row.model == found.model), None):
        return (
            f"{words.UNRANKED[unranked.reason]}, so it is not ranked. These figures are for its "
            "own origins, and cannot be set beside the board's."
        )
    if not found.origins:
        return "None of its forecasts is scored yet. They appear once their events are resolved."
    if not found.periods:
        return "Its scored origins all have a weight of 0, so it has no mean loss."
    return f"It is {words.benchmark(board.plan)}."


def deciding_test(pair: Comparison) -> Anytime | DieboldMariano:
    """The sequence while the sample can still grow, and the test for one look after that."""
    if pair.pre_registered and not pair.final:
        return pair.anytime
    return pair.diebold_mariano.fallback or pair.diebold_mariano


def of_pair(pair: Comparison) -> Answer:
    kind = "anytime" if pair.pre_registered and not pair.final else "fixed_sample"
    headline = [_pair_headline(pair, kind), *qualifications.of_headline(pair)]
    detail = [*_pair_sample(pair), *qualifications.of_detail(pair, pair.anytime.method)]
    if pair.better:
        detail.append(
            "This verdict does not allow for the other pairs that could have been chosen."
        )
        if not pair.plan.has_benchmark:
            detail.append("With no benchmark to fill gaps, it holds only where both forecast.")
    return Answer(" ".join(headline), " ".join(detail))


def _pair_headline(pair: Comparison, kind: str) -> str:
    a, b, live = words.forecaster(pair.a), words.forecaster(pair.b), kind == "anytime"
    if pair.better:
        loser = a if pair.better == pair.b else b
        return f"{words.subject(pair.better)} is better than {loser}{' so far' * live}."
    if pair.withheld:
        return qualifications.withheld(pair.withheld)
    if pair.untested == "identical":
        others = abs(pair.mean_difference or 0) > 0
        return f"{words.subject(pair.b)} and {a} tie{' on the origins tested' * others}."
    if pair.untested and not (live and pair.untested == "insufficient_data"):
        return f"No verdict on {b} against {a}: {words.why(pair.untested, kind)}."
    return f"{_cannot_tell(live).capitalize()} {b} from {a}."


def _pair_sample(pair: Comparison) -> Iterator[str]:
    shared = pair.scope == "pair" or pair.plan.matching == "pairwise"
    yield (
        f"They are compared by {SCORES[pair.score].phrase} on {counted(pair.origins, 'origin')}"
        f"{' that the two share' * shared}, in "
        f"{counted(pair.periods, 'period')}."
    )
    for name, filled in [(pair.a, pair.filled_a), (pair.b, pair.filled_b)]:
        if filled:
            yield f"At {filled:,} of them, {name} has the benchmark's forecast for want of its own."
    if pair.tested_origins not in (0, pair.origins):
        unsettled = f", counting {pair.unsettled:,} unsettled" if pair.unsettled else ""
        yield f"The difference is tested on {counted(pair.tested_origins, 'origin')}{unsettled}."
    yield f"A difference above 0 favours {words.forecaster(pair.b)}."


def of_conditional(test: Conditional) -> str:
    if test.reason:
        return f"There is no test, because {words.why(test.reason, 'conditional')}."
    pair = f"'{test.a}' and '{test.b}'"
    if test.withheld:
        doubt = qualifications.could_reverse(test.withheld)
        return f"Given the covariates, {pair} seem to differ, but {doubt}."
    if not test.differ:
        return f"Given the covariates, {pair} are not shown to differ."
    switches = [
        f" The fit favours '{slope.better_when_low}' when '{slope.covariate}' is below "
        f"{slope.break_even:.6g}, and '{slope.better_when_high}' above that."
        for slope in test.slopes
        if slope.break_even is not None
        and slope.interval
        and not slope.interval[0] <= 0 <= slope.interval[1]
    ]
    return f"Given the covariates, {pair} are shown to differ.{''.join(switches)}"


def finding(claim: Claim, reason: str | None, kind: str) -> str:
    """One test of a pair, in a cell."""
    if claim.better is not None:
        corrected = ", as corrected" * claim.rests_on_corrections
        return f"{words.forecaster(claim.better)} is better{corrected}"
    if within := claim.better_within:
        return f"{words.forecaster(within.model)} is better within {span(within.horizon)}"
    if claim.withheld:
        return f"withheld: {qualifications.could_reverse(claim.withheld)}"
    return f"none: {words.why(reason, kind)}" if reason else "no clear difference"


def basis(kind: str, *, confirmatory: bool, approximate: bool = False, periods: int = 0) -> str:
    """How far a reader can rely on verdicts of this kind."""
    rest = f"rest on {counted(periods, 'period')} and " if periods else ""
    holds = "however often you look" if kind == "anytime" else "for one look"
    status = "" if confirmatory else " They are not confirmatory."
    return f"Verdicts {rest}hold {holds}.{status}{' The guarantee is approximate.' * approximate}"


def _cannot_tell(live: bool) -> str:
    return "too early to tell" if live else "the data cannot tell"


def _headline(board: Leaderboard, unlisted: int) -> str:
    leader, others = board.models[0], board.models[1:]
    live = board.verdicts is not None and board.verdicts.kind == "anytime"
    cannot, so_far = _cannot_tell(live), " so far" * live
    if why := holding_up(board):
        return qualifications.withheld(why)
    if tied := [row.model for row in others if row.rank == 1]:
        return f"{in_words([leader.model, *tied], 'and')} tie for the lead."
    if not others:
        return (
            f"{leader.model} "
            + {
                "better": f"beats the benchmark{so_far}.",
                "worse": f"is worse than the benchmark{so_far}.",
                "unclear": f"stands alone; {cannot} it from the benchmark.",
                None: "is the only ranked model, and has no verdict.",
            }[against_benchmark(leader)]
        )
    if leader.possibly_best is None:
        if live and leader.reasons["possibly_best"] == "insufficient_data":
            return f"{leader.model} leads, but that may be luck: it is too early for a verdict."
        return f"{leader.model} leads, but that may be luck: there is no verdict."
    rivals = [row.model for row in others if row.possibly_best]
    if not leader.possibly_best:
        # A pair's own origins can tell another story than the board's.
        favoured = f"the verdicts favour {in_words(rivals, 'or')}" if rivals else None
        return f"{leader.model} leads, but {favoured or 'it has been shown to be worse'}."
    if rivals:
        return f"{leader.model} leads; {cannot} it from {in_words(rivals, 'or')}."
    if untested := [row.model for row in others if row.possibly_best is None]:
        return f"{leader.model} leads, but there is no verdict on {in_words(untested, 'or')}."
    if contenders(board, unlisted)[leader.model] != "best":
        return f"{leader.model} leads, and is shown to be better than the others listed."
    left_out = any(row.model != board.plan.benchmark_model for row in board.unranked)
    return f"{leader.model} is the best {'ranked ' if left_out else ''}model{so_far}."


def _lead(board: Leaderboard) -> str:
    leader, score = board.models[0], board.plan.primary_score
    if leader.relative_skill is not None:
        scale = f", where 1 is that of the benchmark, {words.benchmark(board.plan)}"
        return (
            f"The lowest relative skill is {number(leader.relative_skill, '.3f')}, from "
            f"{counted(leader.origins, 'origin')}{scale * (board.benchmark.relative_skill == 1)}."
        )
    skill, benchmark = leader.skill[score], f"that of the benchmark, {words.benchmark(board.plan)}"
    if skill is None or not -1e6 < skill <= 1:
        level = f"is {number(leader.scores[score])}"
    elif abs(skill) < 1e-12:
        level = f"equals {benchmark}"
    else:
        level = f"is {share(abs(skill))} {'below' if skill > 0 else 'above'} {benchmark}"
    return f"Over {counted(board.origins['scored'], 'origin')}, the lowest mean loss {level}."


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
            f"Forecasting has closed for {counted(waiting, 'event')}. Each is scored once its "
            "outcome is due and the resolver has sent it.",
        )
    if origins["open"]:
        sealed = "Forecasts are sealed" if board.pre_registered else "Nothing is scored"
        return Answer(
            f"{sealed} until their events close.",
            f"Models can still forecast {counted(origins['open'], 'event')}. The board begins when "
            "the first of them has closed and its outcome is in.",
        )
    return Answer(
        "No origin counts in this view.",
        "Every one is void, or left out by the plan or the filters.",
    )
