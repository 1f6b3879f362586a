"""The sections that say who did best, and how sure that is."""

from collections.abc import Iterator

from forecast_ledger.present.document import Block, Paragraph, TableBlock
from forecast_ledger.present.numbers import count, interval, names, number, p_value, stated
from forecast_ledger.present.reasons import why
from forecast_ledger.records.phrases import level
from forecast_ledger.records.results.calibrations import Calibration
from forecast_ledger.records.results.conditionals import Conditional
from forecast_ledger.records.results.leaderboards import ModelRow, Verdicts
from forecast_ledger.records.results.reports import Report
from forecast_ledger.records.scores import SCORE_HEADINGS


def scores(report: Report) -> Iterator[Block]:
    board = report.leaderboard
    ordered = sorted(board.benchmark.scores, key=lambda score: score != report.plan.primary_score)

    def figures(row: ModelRow) -> dict[str, str]:
        cells: dict[str, str] = {"Model": row.model, "Rank": count(row.rank)}
        for score in ordered:
            name = SCORE_HEADINGS[score]
            cells[name] = number(row.scores[score])
            cells[f"Benchmark's {name}"] = number(board.benchmark.scores[score])
            cells[f"{name} skill"] = number(row.skill[score], "+.1%")
        return cells

    yield Paragraph(report.benchmark_method)
    if not any(row.rank for row in board.models):
        yield Paragraph("No ranked model has a score.")
        return
    yield Paragraph(
        "The models and the benchmark are scored on the same origins. Skill is 1 less the model's "
        "score over the benchmark's, and is blank where the benchmark's is 0 or infinite."
    )
    yield TableBlock.of(map(figures, board.models))


def comparisons(report: Report) -> Iterator[Block]:
    board, sure = report.leaderboard, f"{level(report.plan.alpha)} interval"
    if board.verdicts is None:
        yield Paragraph("Nothing is tested, because it is not known when the outcomes fell due.")
    if board.verdicts is None or not report.comparisons:
        return
    yield Paragraph(_basis(board.verdicts))
    yield TableBlock.of(
        {
            "Model": row.model,
            f"Skill, {sure}": interval(row.skill_interval, "+.1%"),
            "p against the benchmark": p_value(row.p_value),
            "Adjusted p": p_value(row.adjusted_p_value),
            "Could rank": " to ".join(map(str, dict.fromkeys(row.rank_interval or ()))),
            "Possibly best": stated(row.possibly_best),
            "No test, because": why(row.reasons.get("advantage_interval"), board.verdicts.kind),
        }
        for row in board.models
    )
    yield Paragraph(
        "A difference is the loss of A less that of B, so a negative one favours A. The leader's "
        "own comparisons do not allow for its having been picked as the leader. Adjusted p-values "
        "do, by Holm's method. A Diebold-Mariano test is confirmatory only on a final board."
    )
    yield TableBlock.of(
        {
            "A": each.a,
            "B": each.b,
            "Difference": number(each.mean_difference, "+.4f"),
            f"Diebold-Mariano {sure}": interval(each.diebold_mariano.interval),
            "p": p_value(each.diebold_mariano.p_value),
            f"Anytime-valid {sure}": interval(each.anytime.interval),
            "Verdict": each.verdict,
        }
        for each in report.comparisons
    )
    if report.pairs:
        which = "Every pair" if report.pairs.complete else "The leader with each other model"
        yield Paragraph(f"{which}, adjusted for a family of {report.pairs.family:,}:")
        yield TableBlock.of(
            {
                "A": pair.a,
                "B": pair.b,
                "Difference": number(pair.mean_difference, "+.4f"),
                sure: interval(pair.interval),
                "p": p_value(pair.p_value),
                "Adjusted p": p_value(pair.adjusted_p_value),
                "Shown to be better": pair.better or "",
                "No test, because": why(pair.reason, board.verdicts.kind),
            }
            for pair in report.pairs.pairs
        )


def _basis(verdicts: Verdicts) -> str:
    holds = "however often they are read" if verdicts.kind == "anytime" else "for one look"
    return (
        f"The verdicts rest on {verdicts.periods:,} periods and hold {holds}"
        f"{', approximately' if verdicts.approximate else ''}. "
        f"They are {'' if verdicts.confirmatory else 'not '}confirmatory."
    )


def conditional(report: Report) -> Iterator[Block]:
    if not report.conditional:
        return
    yield Paragraph(
        f"The Giacomini-White test asks whether a constant and {names(report.plan.covariates)} "
        "predict the loss of A less that of B, for the forecasts as they were issued. It holds for "
        "one look at one pair, and does not say which model is better overall."
    )
    yield TableBlock.of(
        {
            "A": test.a,
            "B": test.b,
            "Origins": count(test.origins),
            "Lacking a covariate": count(test.dropped or None),
            "F": number(test.statistic, ".3f"),
            "p": p_value(test.p_value),
            "Confirmatory": stated(test.confirmatory),
            "Verdict": test.verdict,
        }
        for test in report.conditional
    )
    yield TableBlock.of(row for test in report.conditional for row in _coefficients(test))


def _coefficients(test: Conditional) -> Iterator[dict[str, str]]:
    for term in [test.intercept, *test.slopes] if test.intercept else []:
        yield {
            "A": test.a,
            "B": test.b,
            "Term": getattr(term, "covariate", "(constant)"),
            "Coefficient": number(term.estimate, "+.4g"),
            f"{level(test.plan.alpha)} interval": interval(term.interval, "+.4g"),
            "Favoured when low": getattr(term, "better_when_low", None) or "",
            "Favoured when high": getattr(term, "better_when_high", None) or "",
            "Break-even": number(getattr(term, "break_even", None), ".6g"),
        }


def sensitivity(report: Report) -> Iterator[Block]:
    found = report.sensitivity
    if not any(lead.leaders for lead in [found.board, *found.variations]):
        return
    yield Paragraph("Each row applies the plan again, with one change. None of them is a test.")
    yield TableBlock.of(
        {
            "Variation": each.description,
            "Origins affected": count(each.affected),
            "Scored": count(each.scored),
            "Leader": names(each.leaders, each.leader_count) or "none",
            "Its score": number(each.best_score),
            "Lead changes": stated(each.leader_changes),
            "Rank of the board's leader": count(each.rank_of_leader),
        }
        for each in found.variations
    )


def calibration(report: Report) -> Iterator[Block]:
    if not report.calibration:
        return
    leader = report.calibration[0]
    yield Paragraph(
        "A score is its miscalibration, less its discrimination, plus the outcomes' uncertainty. "
        "Reliability and resolution are the binned counterparts of the first two. All of this "
        "describes the sample, and confirms nothing."
    )
    yield TableBlock.of(
        {
            "Model": each.model,
            SCORE_HEADINGS[each.score]: number(each.mean_score),
            "Miscalibration": number(each.corp.mcb if each.corp else None),
            "Discrimination": number(each.corp.dsc if each.corp else None),
            "Uncertainty": number(each.corp.unc if each.corp else None),
            "Reliability": number(each.murphy.reliability if each.murphy else None),
            "Resolution": number(each.murphy.resolution if each.murphy else None),
        }
        for each in report.calibration
    )
    if bins := list(_bins(leader, tested=report.overlap is not None)):
        yield Paragraph(f"What '{leader.model}' forecast, and how often it happened:")
        yield TableBlock.of(bins)


def _bins(found: Calibration, *, tested: bool) -> Iterator[dict[str, str]]:
    drawn = [(None, found.curves), *((each.outcome, each.curves) for each in found.classes)]
    for outcome, curves in drawn:
        for one in (each for each in (curves and curves.bins) or [] if each.count):
            yield {
                "Outcome": outcome or "",
                "Forecasts": f"{one.lower:.3g} to {one.upper:.3g}",
                "Count": count(one.count),
                "Mean forecast": number(one.mean_forecast, ".3f"),
                "Frequency": number(one.frequency, ".3f"),
                f"{level(found.plan.alpha)} interval": interval(
                    one.interval if tested else None, ".3f"
                ),
            }
