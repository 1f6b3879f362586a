"""Takes one model's score apart, to show whether its forecasts mean what they say."""

from collections.abc import Sequence
from typing import Any, TypeVar

from forecast_ledger.analysis.calibration.curves import Reliability, Setting
from forecast_ledger.analysis.calibration.one_vs_rest import Class, classes_of, require_label
from forecast_ledger.analysis.calibration.quantities import of_quantities
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses.by_period import PeriodLosses
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.kinds.quantity_kind import QuantityKind
from forecast_ledger.records.asked.queries import CalibrationQuery
from forecast_ledger.records.results.calibrations import Calibration, ClassCalibration, Corp, Murphy
from forecast_ledger.records.scores import Score
from forecast_ledger.scoring.calibration.reliability import CorpParts, MurphyParts
from forecast_ledger.scoring.rules.brier import Brier

CLASSES_DRAWN = 12
_DRAWN_OUTCOMES = 60_000_000

Parts = TypeVar("Parts", Corp, Murphy)


def calibration(
    scope: Scope, query: CalibrationQuery, panel: Panel | None = None, *, curves: bool = True
) -> Calibration:
    """Give the scope's `panel` if it is at hand. The curves' random draws take most of the time."""
    panel, snapshot, plan = (panel or Panel(scope)).unaveraged(), scope.snapshot, scope.plan
    panel.forecasters.require(query.model, "model")
    by_label = snapshot.study.outcome_form == "label"
    score = panel.scorer.chosen(query.score or ("brier" if by_label else None))
    require_label(snapshot, query.outcome)
    fills = plan.matching == "benchmark_fill" and panel.missing(query.model) > 0
    board = query.scope == "board" if query.scope else not fills
    origins, on_board = panel.sample(query.model, board=board)
    by_period = PeriodLosses(panel, origins, [score])
    summed, periods = by_period.of(query.model), by_period.periods
    if isinstance(snapshot.kind, QuantityKind):
        found = of_quantities(panel, snapshot.kind, by_period, query)
    else:
        found = _of_probabilities(panel, by_period, query, score, curves=curves)
    return Calibration(
        **scope.header(),
        model=query.model,
        score=score,
        scope="board" if on_board else "own",
        binning=query.binning,
        origins=by_period.count,
        filled=summed.filled,
        periods=len(periods),
        overlap=periods.overlap,
        mean_score=by_period.mean(summed, score),
        **found,
    )


def _of_probabilities(
    panel: Panel, by_period: PeriodLosses, query: CalibrationQuery, score: Score, *, curves: bool
) -> dict[str, Any]:
    binary, plan, periods = panel.scope.snapshot.study.binary, panel.scope.plan, by_period.periods
    loss = (panel.scorer.rules[score] if binary and score != "brier" else Brier("half")).loss
    setting = Setting(
        plan, loss, query.binning, query.bins or plan.bins, len(periods), periods.overlap
    )
    classes = list(classes_of(panel, by_period, query.model, score)) if len(periods) else []
    drawn = {each.label for each in classes if query.outcome in (None, each.label)}
    drawn = drawn if curves and len(drawn) <= CLASSES_DRAWN else set()
    budgets = {label: _DRAWN_OUTCOMES // len(drawn) for label in drawn}
    parts = [_decompose(c, by_period, setting, score, budgets.get(c.label, 0)) for c in classes]

    splits = {"corp": binary or score == "brier", "murphy": score == "brier"}
    reasons = {name: "not_decomposable" for name, applies in splits.items() if not applies}
    if not classes:
        reasons = dict.fromkeys(["mean_score", "corp", "murphy", "curves"], "no_data")
    elif not curves:
        reasons["curves" if binary else "classes.curves"] = "not_requested"
    elif not drawn and query.outcome is None:
        reasons["classes.curves"] = "too_many_classes"
    if any(part.curves and part.curves.bins is None for part in parts):
        reasons["curves.bins"] = "too_many_bins"
    for part in parts:
        part.corp = part.corp if splits["corp"] else None
    return {
        "corp": _total([part.corp for part in parts if part.corp]),
        "murphy": _total([part.murphy for part in parts if part.murphy]),
        "curves": parts[0].curves if binary and parts else None,
        "classes": [] if binary else parts,
        "reasons": reasons,
    }


def _decompose(
    one: Class, by_period: PeriodLosses, setting: Setting, score: Score, budget: int
) -> ClassCalibration:
    """One class's calibration. With no `budget` for random draws, it has no curves."""
    found = Reliability(one.cases, setting)
    share = found.levels.total / float(by_period.weights.sum())

    def scaled(parts: CorpParts | MurphyParts) -> dict[str, float]:
        return {name: share * value for name, value in parts._asdict().items()}

    return ClassCalibration(
        outcome=one.label,
        origins=len(one.cases.weights),
        corp=Corp(**scaled(found.corp(setting.plan.clip if score == "log" else None))),
        murphy=Murphy(**scaled(found.murphy())) if score == "brier" else None,
        curves=found.curves(budget) if budget else None,
    )


def _total(parts: Sequence[Parts]) -> Parts | None:
    if not parts:
        return None
    kind = type(parts[0])
    return kind(**{name: sum(getattr(part, name) for part in parts) for name in kind.model_fields})
