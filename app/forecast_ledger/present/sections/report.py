"""A report: the other results in order, with what they rest on and how to check them."""

from collections.abc import Iterable, Iterator

from forecast_ledger.present.document import Block, Code, Document, Paragraph, Section, Table
from forecast_ledger.present.numbers import count, moment, stated
from forecast_ledger.present.sections import (
    board,
    calibration,
    comparisons,
    evidence,
    quantities,
    sensitivity,
    study,
    trading,
)
from forecast_ledger.present.words import forecaster, names
from forecast_ledger.records.results.reports import Report

_DECLARED = {
    True: "The organiser declares that the forecasts are out of sample. Nothing here proves it.",
    False: "The organiser declares that the forecasts are not out of sample.",
    None: "The organiser has not declared the forecasts to be out of sample.",
}


def document(report: Report) -> Document:
    """A section with nothing to say is not shown."""
    unlisted = sum(cut.total - cut.shown for cut in report.cuts if cut.part == "leaderboard.models")
    scores = board.document(report.leaderboard, unlisted=unlisted)
    outline: dict[str, Iterable[Block]] = {
        "Leaderboard": scores.blocks,
        "About this report": _about(report),
        "Comparisons": _comparisons(report),
        "When each model wins": _conditional(report),
        "Sensitivity": sensitivity.document(report.sensitivity).blocks,
        "Calibration": _calibration(report),
        "Decision rules": trading.document(report.decisions).blocks if report.decisions else (),
        "Every origin": evidence.origins(report),
        "Versions, keys and ages": evidence.provenance(report),
        "Weights": evidence.weights(report),
        "Clipping": evidence.clipping(report),
        "Overlap": evidence.overlap(report),
        "Events and their rules": study.events(report),
        "The plan": study.conventions(report),
        "Plans and models tried": study.tried(report),
        "What is left out": _cuts(report),
        "Verifying this report": _verifying(report),
    }
    sections = [Section(title, list(blocks)) for title, blocks in outline.items()]
    withheld = scores.withheld if report.reproduction.checkpoint else None
    return Document(report.definition.title, sections, report, scores.answer, withheld)


def _about(report: Report) -> Iterator[Block]:
    yield Paragraph(
        f"Study {report.study}, under plan {report.plan.number} of {report.plans_tried}, as of "
        f"entry {report.as_of.position} at {stated(report.as_of.at)}."
    )
    yield Paragraph(report.definition.description or "")
    if not report.pre_registered:
        declared = _DECLARED[report.definition.out_of_sample]
        yield Paragraph(f"This is history, and its times are taken on trust. {declared}", "caveat")
    elif report.final_at:
        status = "has been final since" if report.final else "is due to be final on"
        yield Paragraph(f"The result {status} {moment(report.final_at)}.")
    yield Paragraph(report.benchmark_method)


def _comparisons(report: Report) -> Iterator[Block]:
    """The report's comparisons. With labels there is no Murphy diagram: each would need one."""
    if report.leaderboard.verdicts is None:
        yield Paragraph("Nothing is tested, because it is not known when the outcomes fell due.")
    if report.plan.has_benchmark:
        yield Section("Each model against the benchmark", [board.tests(report.leaderboard)])
    for pair in report.comparisons:
        found = comparisons.comparison(pair, labels=[None] if report.definition.binary else [])
        said = Paragraph(" ".join(found.answer or ()))
        title = f"{forecaster(pair.a)} against {forecaster(pair.b)}, as a pair alone"
        yield Section(title, [said, *found.blocks])
    if report.pairs and report.pairs.pairs:
        yield Section("Pairs, allowing for the field", comparisons.pairs(report.pairs).blocks)


def _conditional(report: Report) -> Iterator[Block]:
    if report.conditional:
        yield Paragraph(
            f"The Giacomini-White test asks whether a constant and {names(report.plan.covariates)} "
            "predict the difference in loss, for the forecasts as they were issued. It does not "
            "say which model is better overall."
        )
    for test in report.conditional:
        title = f"{forecaster(test.a)} against {forecaster(test.b)}"
        yield Section(title, comparisons.conditional(test).blocks)


def _calibration(report: Report) -> Iterator[Block]:
    for leader in report.calibration[:1]:
        yield Paragraph("All of this describes the sample, and confirms nothing.")
        if report.definition.outcome_form == "number":
            yield from quantities.overview(report.calibration)
            drawn = quantities.diagnostics(leader, tested=report.overlap is not None)
        else:
            yield calibration.decompositions(report.calibration)
            yield Paragraph(
                "Reliability and resolution are the binned counterparts of miscalibration and "
                "discrimination.",
                "note",
            )
            drawn = calibration.reliability(leader, tested=report.overlap is not None)
        yield Section(f"What {forecaster(leader.model)} forecast, and what happened", list(drawn))


def _cuts(report: Report) -> Iterator[Block]:
    if report.cuts:
        yield Paragraph("A report is kept short. The counts above cover everything.")
        served = report.reproduction.checkpoint is not None
        yield Table.of(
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
