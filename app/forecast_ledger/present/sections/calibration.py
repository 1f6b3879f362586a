"""Whether a model's forecasts mean what they say."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from forecast_ledger.present import words
from forecast_ledger.present.charts import charts
from forecast_ledger.present.document import (
    Block,
    Cell,
    Chart,
    Charts,
    Document,
    Facts,
    Link,
    Paragraph,
    Section,
    Table,
)
from forecast_ledger.present.numbers import count, interval, number, p_value, share
from forecast_ledger.present.sections import quantities
from forecast_ledger.records.phrases import counted, level
from forecast_ledger.records.results.calibrations import Calibration, Curves
from forecast_ledger.records.scores import PROBABILITY_SCORES, SCORES

_MISSING = {"corp": "decomposition", "classes.curves": "tables", "curves.bins": "bins"}


def document(found: Calibration, query: Mapping[str, object] = {}) -> Document:
    """`query` asks for it again."""
    whose = "the board's" if found.scope == "board" else "all that it forecast"
    notes = [
        f"This describes {counted(found.origins, 'origin')} ({whose}), and confirms nothing.",
        *["It is of the first forecast of each event."] * found.plan.time_averaged,
        *(
            f"No {_MISSING[n]}: {words.why(why)}."
            for n, why in found.reasons.items()
            if n in _MISSING
        ),
    ]
    if found.score in PROBABILITY_SCORES:
        figures, drawn = _parts(found), reliability(found, query)
    else:
        figures, drawn = quantities.figures(found), quantities.diagnostics(found, query)
    blocks = [Paragraph(" ".join(notes), "note"), Facts.of(figures.items(), "tiles"), *drawn]
    return Document(f"Calibration of {found.model}", blocks, found)


def decompositions(models: Sequence[Calibration]) -> Table:
    """Each model's score in parts, with Murphy's binned counterparts of the parts."""
    return Table.of(
        {
            "Model": each.model,
            **{name: cell.text for name, cell in _parts(each).items()},
            "Reliability": number(each.murphy.reliability if each.murphy else None),
            "Resolution": number(each.murphy.resolution if each.murphy else None),
        }
        for each in models
    )


def reliability(
    found: Calibration, query: Mapping[str, object] = {}, *, tested: bool = True
) -> Iterator[Block]:
    """The diagrams and their bins. Intervals and tests need to know when outcomes fell due."""
    by_label = curves_by_label(found)
    about = "Reliability diagram. The table of bins has its figures."
    guide = (
        "The line is how often things happened at each forecast. If the model is calibrated, it "
        f"keeps near the diagonal and mostly inside the shaded {level(found.plan.set_alpha)} band. "
        "Circles are bins. Their size, and the grey bars, show how many forecasts each holds."
    )
    diagrams = [
        Chart(
            Link("reliability", {**query, "label": label}),
            about,
            label,
            note="" if label else guide,
            draw=partial(charts.reliability, curves),
        )
        for label, curves in by_label.items()
    ]
    yield Charts(diagrams, "" if None in by_label else guide)
    for label, curves in by_label.items():
        table = Table.of(
            {
                "Forecasts": interval((each.lower, each.upper), share),
                "Count": count(each.count),
                "Mean forecast": share(each.mean_forecast),
                "Happened": share(each.frequency),
                f"{level(found.plan.alpha)} interval": interval(
                    each.interval if tested else None, share
                ),
            }
            for each in curves.bins or ()
            if each.count
        )
        title = "The bins and their counts" if label is None else f"Outcome {label}"
        yield Section(title, [table, Paragraph(_tests(curves) * tested, "note")], folded=True)


def curves_by_label(found: Calibration) -> dict[str | None, Curves]:
    """A binary study's one set of curves has no label."""
    every = [(None, found.curves), *((each.outcome, each.curves) for each in found.classes)]
    return {label: curves for label, curves in every if curves}


def _parts(found: Calibration) -> dict[str, Cell]:
    corp = dict(found.corp or {})
    return {
        SCORES[found.score].heading: Cell(number(found.mean_score)),
        "= miscalibration": Cell(number(corp.get("mcb")), "what recalibrating would gain"),
        "- discrimination": Cell(number(corp.get("dsc")), "gained by telling events apart"),
        "+ uncertainty": Cell(number(corp.get("unc")), "the score of the best constant"),
    }


def _tests(curves: Curves) -> str:
    band, test = curves.band, curves.test
    said = (
        f"The chance that a calibrated model looks this miscalibrated is {p_value(band.p_value)}."
    )
    if band.conservative:
        said += " That errs high, and the band is cautious, as events may share their luck."
    if test.reason:
        return f"{said} There is no test of level and slope: {words.why(test.reason)}."
    return f"{said} The test of level and slope has a p-value of {p_value(test.p_value)}."
