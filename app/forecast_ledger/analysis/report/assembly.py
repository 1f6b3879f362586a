"""Puts a report together. It is a function of a scope and of what the caller supplies."""

from collections.abc import Sequence
from itertools import product

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.analysis.board.sensitivity import sensitivity
from forecast_ledger.analysis.calibration.decomposition import calibration
from forecast_ledger.analysis.comparison.conditional import conditional
from forecast_ledger.analysis.comparison.pair import comparison
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.report import methods, sample
from forecast_ledger.analysis.report.cuts import Cuts
from forecast_ledger.analysis.report.events import EventTexts, events
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.analysis.trading.decisions import decisions
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked.queries import (
    CalibrationQuery,
    ComparisonQuery,
    ConditionalQuery,
)
from forecast_ledger.records.results.calibrations import Calibration
from forecast_ledger.records.results.common import AsOf, Result
from forecast_ledger.records.results.comparisons import PairTable
from forecast_ledger.records.results.conditionals import Conditional
from forecast_ledger.records.results.leaderboards import Leaderboard
from forecast_ledger.records.results.reports import PlanTried, Report, Reproduction
from forecast_ledger.records.sent.plans import LockedPlan

RANKED_SHOWN, UNRANKED_SHOWN, PAIRS_SHOWN, MODELS_EXAMINED = 250, 100, 100, 5
_BYTES_PER_CHARACTER = 8


def report(
    scope: Scope,
    reproduction: Reproduction,
    texts: EventTexts | None = None,
    *,
    verdicts: bool = True,
) -> Report:
    """Without `verdicts`, as when it is not known when outcomes fell due, nothing is tested."""
    found = scope.remembered(
        ("report", verdicts, texts is None),
        lambda: _compute(scope, reproduction, texts, verdicts),
        size=lambda made: _BYTES_PER_CHARACTER * len(made.model_dump_json()),
    )
    parts = {name: _as_of(part, scope.snapshot.moment) for name, part in found}
    update = {"as_of": scope.snapshot.moment, "reproduction": reproduction}
    return found.model_copy(update=parts | update)


def _as_of(part: object, moment: AsOf) -> object:
    """Within one phase, results differ only in the instant that they state."""
    if isinstance(part, list):
        return [_as_of(item, moment) for item in part]
    return part.model_copy(update={"as_of": moment}) if isinstance(part, Result) else part


def _compute(
    scope: Scope, reproduction: Reproduction, texts: EventTexts | None, verdicts: bool
) -> Report:
    snapshot, panel, cuts = scope.snapshot, Panel(scope), Cuts()
    board = leaderboard(scope, verdicts=verdicts)
    ranked = [row.model for row in board.models]
    scored = [row.model for row in board.models if row.rank]
    tested = scored if verdicts else []
    rivals = [(tested[0], rival) for rival in [*panel.benchmarks, *tested[1:2]]] if tested else []
    return Report(
        **scope.header(),
        definition=snapshot.study,
        registered_at=snapshot.plans[0].locked_at,
        plans=list(map(_plan_tried, snapshot.plans)),
        models_tried=_models_tried(snapshot),
        benchmark_method=methods.benchmark_method(panel),
        leaderboard=_shortened(board, cuts),
        gaps=sample.gaps(panel, cuts),
        events=events(snapshot, texts or EventTexts.absent(snapshot), cuts),
        provenance=sample.provenance(panel, ranked, cuts),
        weights=sample.weights(panel),
        clipping=methods.clipping(board),
        overlap=board.verdicts and methods.overlap(panel, board.verdicts),
        calibration=_calibration(panel, scored, cuts),
        comparisons=[comparison(scope, ComparisonQuery(a=a, b=b), panel) for a, b in rivals],
        pairs=_pairs(panel, cuts) if len(tested) > 1 else None,
        conditional=_conditional(panel, tested, cuts) if scope.plan.covariates else [],
        sensitivity=sensitivity(scope, panel),
        decisions=decisions(scope) if scope.plan.decision_rules else None,
        reproduction=reproduction,
        cuts=cuts.made,
    )


def _plan_tried(plan: LockedPlan) -> PlanTried:
    shared = {name: value for name, value in plan if name in PlanTried.model_fields}
    return PlanTried(**shared, roster_size=plan.models and len({*plan.models, *plan.pool_ids}))


def _models_tried(snapshot: Snapshot) -> int:
    named = (plan.named_models | plan.pool_ids for plan in snapshot.plans)
    return len(set(snapshot.models).union(*named))


def _shortened(board: Leaderboard, cuts: Cuts) -> Leaderboard:
    ranked = cuts.first("leaderboard.models", board.models, RANKED_SHOWN, "leaderboard")
    unranked = cuts.first("leaderboard.unranked", board.unranked, UNRANKED_SHOWN, "leaderboard")
    return board.model_copy(update={"models": ranked, "unranked": unranked})


def _calibration(panel: Panel, scored: Sequence[str], cuts: Cuts) -> list[Calibration]:
    models = cuts.first("calibration", scored, MODELS_EXAMINED, "calibration")
    return [
        calibration(panel.scope, CalibrationQuery(model=name), panel, curves=name == models[0])
        for name in ([*models, *panel.benchmarks] if models else [])
    ]


def _pairs(panel: Panel, cuts: Cuts) -> PairTable:
    table = pair_table(panel.scope, panel)
    shown = cuts.first("pairs", table.pairs, PAIRS_SHOWN, "pairs")
    return table.model_copy(update={"pairs": shown})


def _conditional(panel: Panel, tested: Sequence[str], cuts: Cuts) -> list[Conditional]:
    models = cuts.first("conditional", tested, MODELS_EXAMINED, "conditional")
    pairs = list(product(models, panel.benchmarks))
    pairs += [(models[0], rival) for rival in models[1:2]]
    return [conditional(panel.scope, ConditionalQuery(a=a, b=b), panel) for a, b in pairs]
