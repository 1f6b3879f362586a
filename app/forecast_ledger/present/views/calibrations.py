"""A model's calibration as text."""

from collections.abc import Iterator

from forecast_ledger.present.reasons import why
from forecast_ledger.present.terminal import cell, facts, fixed, grid, interval
from forecast_ledger.present.views.heading import heading, moment
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.results.calibrations import Calibration, Curves
from forecast_ledger.records.scores import SCORE_NAMES

_PARTS = {"corp": "decomposition", "classes.curves": "tables", "curves.bins": "bins"}


def calibration_text(found: Calibration) -> str:
    parts: list[tuple[str, object]] = [
        (f"Mean {SCORE_NAMES[found.score]}", fixed(found.mean_score))
    ]
    if corp := found.corp:
        parts += [
            ("= miscalibration", f"{fixed(corp.mcb)}  what recalibrating would gain"),
            ("- discrimination", f"{fixed(corp.dsc)}  what it knows beyond the base rate"),
            ("+ uncertainty", f"{fixed(corp.unc)}  the score of the best constant forecast"),
        ]
    sections = [heading(found, f"Calibration of {found.model}"), facts(parts)]
    for label, curves in _labelled_curves(found):
        title = [] if label is None else [f"Outcome {cell(label)}:"]
        sections.append("\n".join([*title, *_reliability(curves)]))
    scope = "the board's" if found.scope == "board" else "all that it forecast"
    missing = found.reasons.items()
    notes = [
        *(f"No {_PARTS[name]}: {why(reason)}." for name, reason in missing if name in _PARTS),
        f"This describes {counted(found.origins, 'origin')} ({scope}), and is not confirmatory.",
        moment(found),
    ]
    return "\n\n".join([*sections, "\n".join(notes)])


def reliability_rows(found: Calibration) -> list[dict[str, object]]:
    """One row for each bin of each outcome."""
    return [
        {"model": found.model, "outcome": label, **row.model_dump()}
        for label, curves in _labelled_curves(found)
        for row in curves.bins or ()
    ]


def _labelled_curves(found: Calibration) -> list[tuple[str | None, Curves]]:
    every = [(None, found.curves), *((part.outcome, part.curves) for part in found.classes)]
    return [(label, curves) for label, curves in every if curves]


def _reliability(curves: Curves) -> Iterator[str]:
    if bins := [row for row in curves.bins or () if row.count]:
        yield grid(
            {
                "forecasts": [interval((row.lower, row.upper), ".3g") for row in bins],
                "count": [row.count for row in bins],
                "mean forecast": [fixed(row.mean_forecast, ".3f") for row in bins],
                "happened": [fixed(row.frequency, ".3f") for row in bins],
                "interval": [interval(row.interval, ".3f") for row in bins],
            }
        )
    chance = fixed(curves.band.p_value, ".3g")
    yield f"A calibrated model would look at least this miscalibrated with p = {chance}."
    if curves.band.conservative:
        test = curves.test
        sharper = f"none: {why(test.reason)}" if test.reason else f"p = {test.p_value:.3g}"
        yield f"That errs high, as events share luck. Test of level and slope, {sharper}."
