"""A report's sections in order, with the first and the last: what it found, and how to check it."""

from collections.abc import Iterator

from forecast_ledger.present.document import Block, Code, Document, Paragraph, Section, TableBlock
from forecast_ledger.present.numbers import count, names, number, stated
from forecast_ledger.present.sections import design, evidence, results, trading
from forecast_ledger.records.phrases import counted, level
from forecast_ledger.records.results.reports import Report
from forecast_ledger.records.scores import SCORE_WORDS

_DECLARED = {
    True: "The organiser declares that the forecasts are out of sample. Nothing here proves it.",
    False: "The organiser declares that the forecasts are not out of sample.",
    None: "The organiser has not declared the forecasts to be out of sample.",
}


def document(report: Report) -> Document:
    """A section with nothing to say is left out."""
    outline = [
        ("summary", "Summary", _summary),
        ("scores", "Scores", results.scores),
        ("comparisons", "Comparisons", results.comparisons),
        ("conditional", "When each model wins", results.conditional),
        ("sensitivity", "Sensitivity", results.sensitivity),
        ("calibration", "Calibration", results.calibration),
        ("decisions", "Decision rules", trading.decisions),
        ("origins", "Every origin", evidence.origins),
        ("forecasts", "Versions, keys and ages", evidence.provenance),
        ("weights", "Weights", evidence.weights),
        ("clipping", "Clipping", evidence.clipping),
        ("overlap", "Overlap", evidence.overlap),
        ("events", "Events and their rules", design.events),
        ("plan", "The plan", design.plan),
        ("tried", "Plans and models tried", design.tried),
        ("cuts", "What is left out", _cuts),
        ("verifying", "Verifying this report", _verifying),
    ]
    sections = [
        Section(id, title, [block for block in write(report) if getattr(block, "rows", True)])
        for id, title, write in outline
    ]
    return Document(report.definition.title, [section for section in sections if section.blocks])


def _summary(report: Report) -> Iterator[Block]:
    plan, board = report.plan, report.leaderboard
    yield Paragraph(
        f"Study {report.study}, under plan {plan.number} of {report.plans_tried}, as of entry "
        f"{report.as_of.position} at {stated(report.as_of.at)}."
    )
    if report.definition.description:
        yield Paragraph(report.definition.description)
    yield from _standing(report)
    yield Paragraph(" ".join(_findings(report)))
    yield from (Paragraph(caveat.message, warning=True) for caveat in board.warnings)


def _standing(report: Report) -> Iterator[Paragraph]:
    """How much the result can be relied on."""
    if not report.pre_registered:
        declared = _DECLARED[report.definition.out_of_sample]
        text = f"Not pre-registered: this is history, and its times are taken on trust. {declared}"
        yield Paragraph(text, warning=True)
    elif report.final:
        yield Paragraph(f"The study is pre-registered, and final since {stated(report.final_at)}.")
    else:
        until = f" It is due to be final at {stated(report.final_at)}." if report.final_at else ""
        yield Paragraph(f"The study is pre-registered. This result is not final.{until}")
    if report.exploratory:
        filters = {
            name: part for name, part in report.filters.items() if name not in report.what_if
        }
        text = "Exploratory: this view was not registered in advance, so it confirms nothing."
        for name, change in report.what_if.items():
            used, locked = (stated(value) or "none" for value in (change.used, change.locked))
            text += f" What if {name} were ({used}), where the plan locked ({locked})?"
        yield Paragraph(text + (f" Filters: {stated(filters)}." if filters else ""), warning=True)


def _findings(report: Report) -> Iterator[str]:
    board, lead = report.leaderboard, report.sensitivity.board
    total = counted(board.origins["total"], "origin")
    yield f"The board scores {board.origins['scored']:,} of {total}."
    if not lead.leaders:
        yield "No model leads."
        return
    yield (
        f"{names(lead.leaders, lead.leader_count)} {'leads' if lead.leader_count == 1 else 'lead'} "
        f"on {SCORE_WORDS[lead.score]} with {number(lead.best_score)}, where the benchmark has "
        f"{number(board.benchmark.scores[lead.score])}. Lower is better."
    )
    # These allow for the leader having been picked from a field, which a lone comparison does not.
    if (adjusted := board.models[0].adjusted_p_value) is not None:
        beats = board.models[0].beats_benchmark and adjusted <= report.plan.alpha
        shown = "is shown" if beats else "is not shown"
        model = names([board.models[0].model])
        yield f"Allowing for the size of the field, {model} {shown} to beat the benchmark."
    best = [row.model for row in board.models if row.possibly_best]
    if best and len(board.models) > 1 and not any(c.part.endswith(".models") for c in report.cuts):
        sure = level(report.plan.set_alpha)
        which = names(best) if len(best) == 1 else f"among {names(best)}"
        yield f"With {sure} confidence, the best of those with a verdict is {which}."
    if report.sensitivity.robust is not None:
        some = "none" if report.sensitivity.robust else "some"
        yield f"The lead changes in {some} of the checks of sensitivity."


def _cuts(report: Report) -> Iterator[Block]:
    if report.cuts:
        yield Paragraph("A report is kept short. The counts above cover everything.")
        served = report.reproduction.checkpoint is not None
        yield TableBlock.of(
            {
                "Part": cut.part,
                "Shown": count(cut.shown),
                "Of": count(cut.total),
                "The rest is at": f"/v1/studies/{report.study}/{cut.rest}" if served else "",
            }
            for cut in report.cuts
        )


def _verifying(report: Report) -> Iterator[Block]:
    reproduction = report.reproduction
    if reproduction.checkpoint:
        yield Paragraph(
            f"This signed checkpoint covers every entry that the report uses. Save it as "
            f"{report.study}.checkpoint."
        )
        yield Code(reproduction.checkpoint)
        yield Paragraph(
            "These commands fetch the log, check it against the checkpoint, and recompute the "
            "board offline. Compare the key with one that you already trust."
        )
    else:
        yield Paragraph("There is no log to verify. This computes the report again from its files.")
    yield Code("\n".join(reproduction.commands))
