"""A leaderboard, and what became of its origins."""

import math
from collections.abc import Callable, Iterator

from forecast_ledger.present import claims, words
from forecast_ledger.present.charts.charts import LINES
from forecast_ledger.present.document import (
    Bar,
    Block,
    Cell,
    Chart,
    Charts,
    Column,
    Document,
    Facts,
    Link,
    Paragraph,
    Row,
    Section,
    Table,
)
from forecast_ledger.present.numbers import (
    count,
    interval,
    number,
    p_value,
    ranks,
    share,
    skill,
    span,
    stated,
)
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.phrases import counted, level, some_of
from forecast_ledger.records.results.leaderboards import BenchmarkRow, Leaderboard, ModelRow
from forecast_ledger.records.scores import SCORES

_FURTHEST = 1.0
"""Skill below -100% runs off the scale, so that one wild model does not flatten the rest."""


def document(board: Leaderboard, *, most: int | None = None, unlisted: int = 0) -> Document:
    """A board, showing up to `most` models. `unlisted` more are missing from `board` itself."""
    rows, ranked = board.models[:most], any(row.rank for row in board.models)
    warnings = (each.message for each in board.warnings if each.message != board.unknown_filter)
    blocks: list[Block] = [Paragraph(message, "caveat") for message in warnings]
    if ranked or any(row.advantage_interval for row in rows):
        blocks.append(Table.of(_rows(board, rows, unlisted), "board"))
        if len(rows) < (total := len(board.models) + unlisted):
            blocks.append(Paragraph(f"These are the first {len(rows)} of {total:,} models."))
        blocks += [Paragraph(note, "note") for note in _notes(board)]
    elif rows:
        entered = some_of((row.model for row in rows), len(board.models))
        blocks.append(Paragraph(f"Entered so far: {entered}."))
    if board.origins["total"]:
        blocks.append(Paragraph(_accounted(board), "note"))
    blocks += [_unranked(board, most, folded=ranked), _progress(board)]
    answer = claims.of_board(board, unlisted)
    return Document("Leaderboard", blocks, board, answer, claims.holding_up(board))


def origins(board: Leaderboard) -> Table:
    counts: dict[str, int] = {str(state): amount for state, amount in board.origins.items()}
    rows = (
        {
            "State": Cell(state.capitalize(), meaning + _excluded(board) * (state == "excluded")),
            "Origins": Cell(count(counts[state]), bar=Bar(counts[state] / counts["total"])),
        }
        for state, meaning in words.STATES.items()
        if counts[state]
    )
    return Table.of(rows, "states")


def tests(board: Leaderboard) -> Table:
    """What the board has no room for: skill under every score, and the p-values behind it."""
    return Table.of(
        {
            "Model": row.model,
            **{f"{SCORES[score].heading} skill": skill(own) for score, own in row.skill.items()},
            "p": p_value(row.p_value),
            "Adjusted p": p_value(row.adjusted_p_value),
        }
        for row in board.models
        if row.rank
    )


def figures(board: Leaderboard, row: ModelRow) -> Facts:
    """One model's row, for its own page."""
    score, could = board.plan.primary_score, ranks(row.rank_interval)
    reference = f"benchmark {number(board.benchmark.scores[score])}" * board.plan.has_benchmark
    items = {}
    if row.relative_skill is not None:
        reference = f"on its {counted(row.origins, 'origin')}"
        items["Relative skill"] = Cell(number(row.relative_skill, ".3f"), "lower is better")
    items |= {
        SCORES[score].heading: Cell(number(row.scores[score]), reference),
        "Skill": Cell(skill(row.skill[score]), interval(row.skill_interval, skill)),
        "Rank": Cell(
            count(row.rank), f"could be {could}" if could not in ("", str(row.rank)) else ""
        ),
        "Coverage": Cell(share(row.coverage), f"{row.missing:,} missing"),
    }
    return Facts.of(items.items(), "tiles")


def leaders(board: Leaderboard) -> list[str]:
    """The models whose skill over time is drawn."""
    skills = {row.model: row.skill[board.plan.primary_score] for row in board.models}
    return [name for name, s in skills.items() if s is not None and math.isfinite(s)][:LINES]


def _rows(board: Leaderboard, rows: list[ModelRow], unlisted: int) -> Iterator[Row]:
    primary, reference = board.plan.primary_score, board.benchmark
    model, plot = Column("Model", look="name"), Column("", look="plot")
    coverage, root = Column("Coverage", look="coverage"), Column("RMSE", look="optional")
    ranking = None if board.plan.matching == "pairwise" else primary
    scores = {
        score: Column(SCORES[score].heading, look="score" if score == ranking else "optional")
        for score in sorted(reference.scores, key=lambda score: score != primary)
    }
    place, contenders = _scale(board, rows), claims.contenders(board, unlisted)
    for row in rows:
        verdict, own = claims.against_benchmark(row), row.skill[primary]
        ends = row.skill_interval and (place(row.skill_interval[0]), place(row.skill_interval[1]))
        bar = Bar(None if own is None else place(own), ends, place(0))
        versus = Link("pair", {"a": BENCHMARK, "b": row.model})
        yield {
            Column("Rank", "Range", "rank"): Cell(count(row.rank), ranks(row.rank_interval)),
            model: Cell(row.model, contenders.get(row.model, ""), link=_page(row.model)),
            **_relative(board, row),
            **{column: number(row.scores[score]) for score, column in scores.items()},
            root: number(row.root_mean_squared_error),
            Column("Skill", f"{level(board.plan.alpha)} interval", "skill"): Cell(
                skill(own), interval(row.skill_interval, skill)
            ),
            plot: Cell(tone=verdict, bar=bar if board.plan.has_benchmark else None),
            Column("vs benchmark", look="verdict"): Cell(verdict or "", tone=verdict, link=versus),
            coverage: Cell(
                share(row.coverage), words.tally({"filled": row.filled, "clipped": row.clipped})
            ),
        }
    if not board.plan.has_benchmark:
        return
    gaps = words.tally({"missing": reference.missing, "clipped": reference.clipped})
    yield {
        model: Cell(BENCHMARK, link=_page(BENCHMARK)),
        **_relative(board, reference),
        **{column: number(reference.scores[score]) for score, column in scores.items()},
        root: number(reference.root_mean_squared_error),
        plot: Cell(bar=Bar(place(0), zero=place(0))),
        coverage: Cell(note=gaps),
    }


def _relative(board: Leaderboard, row: ModelRow | BenchmarkRow) -> Row:
    if board.plan.matching != "pairwise":
        return {}
    figure = Cell(number(row.relative_skill, ".3f"), count(row.origins))
    return {Column("Relative skill", "Origins", "score"): figure}


def _scale(board: Leaderboard, rows: list[ModelRow]) -> Callable[[float], float]:
    """Places every skill and interval on one scale."""
    spread = [0.0]
    for row in rows:
        spread += [row.skill[board.plan.primary_score] or 0, *(row.skill_interval or ())]
    low, high = max(min(spread), -_FURTHEST), min(max(spread), _FURTHEST)
    return lambda value: 0.03 + 0.94 * (min(max(value, low), high) - low) / (high - low or 1)


def _notes(board: Leaderboard) -> Iterator[str]:
    plan, how = board.plan, board.verdicts
    clip = f", with log loss clipped at {stated(plan.clip)}" if plan.clip else ""
    relative = "relative skill on " * (plan.matching == "pairwise")
    score = SCORES[plan.primary_score].phrase + words.TRANSFORMS[plan.transform]
    if plan.has_benchmark:
        yield (
            f"Ranked by {relative}{score} against {words.benchmark(plan)}{clip}. Lower is better. "
            "Skill is the share of the benchmark's loss that a model avoids."
        )
    else:
        yield f"Ranked by {relative}{score}. Lower is better. With no benchmark there is no skill."
    if board.benchmark.clipped or any(row.clipped for row in board.models):
        yield words.held(plan)
    if board.pairs_left_out:
        yield (
            f"Relative skill leaves out {counted(board.pairs_left_out, 'pair')} with no shared "
            "origin, or with a ratio of losses that is 0 or infinite."
        )
    yield " ".join(claims.reservations(board))
    if how and any(row.rank_interval or row.advantage_interval for row in board.models):
        basis = claims.basis(
            how.kind,
            confirmatory=how.confirmatory,
            approximate=how.approximate,
            periods=how.periods,
        )
        overlap = f", and up to {how.overlap:,} overlap" if how.overlap > 1 else ""
        sure = f"Claims about rank hold at {level(plan.rank_alpha)}."
        yield f"{basis} A period is {span(plan.period)}{overlap}. {sure}"
    if several := [f"{owner} ({n:,})" for owner, n in board.models_tried.items() if n > 1]:
        yield f"Owners who tried several models: {some_of(several[:10], len(several))}."
    if retired := [row.model for row in (*board.models, *board.unranked) if row.retired_at]:
        yield f"Retired: {some_of(retired[:10], len(retired))}."


def _accounted(board: Leaderboard) -> str:
    counts, others = board.origins, words.tally(board.origins, "scored")
    total = counted(counts["total"], "origin") + (f" ({others})" if others else "")
    return f"Scored {counts['scored']:,} of {total}.{_excluded(board)}"


def _excluded(board: Leaderboard) -> str:
    reasons = words.tally({words.EXCLUSIONS[why]: n for why, n in board.excluded_by.items()})
    return f" Excluded: {reasons}." if reasons else ""


def _unranked(board: Leaderboard, most: int | None, *, folded: bool) -> Section:
    rows = [row for row in board.unranked if row.model != board.plan.benchmark_model]
    table = Table.of(
        {
            "Model": Cell(row.model, link=_page(row.model)),
            "Why": words.UNRANKED[row.reason],
            "Coverage": share(row.coverage),
            "Missing": count(row.missing),
        }
        for row in rows[:most]
    )
    listed = f"{len(rows[:most]):,} of " * (len(rows[:most]) < len(rows))
    title = f"Not ranked: {listed}{counted(len(rows), 'model')}" if most else "Not ranked"
    return Section(title, [table], folded)


def _progress(board: Leaderboard) -> Section:
    drawn = leaders(board)
    which = f", for the first {len(drawn)} models" if len(board.models) > len(drawn) else ""
    chart = Chart(
        Link("skill"),
        "Skill so far against time. Each line ends at the model's skill on the leaderboard.",
        legend=drawn,
        note=f"Skill on all the origins up to each date{which}. Above 0% is better than the "
        "benchmark. Early swings beyond the scale are not drawn.",
    )
    return Section("Skill over time", [Charts([chart] if drawn else [])])


def _page(model: str) -> Link:
    return Link("model", {"model": model})
