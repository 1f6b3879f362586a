"""The charts of a scope, and the results behind them, each cached until the study changes."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from pydantic import BaseModel

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.analysis.board.skill_over_time import skill_over_time
from forecast_ledger.analysis.calibration.decomposition import calibration
from forecast_ledger.analysis.comparison.pair import comparison
from forecast_ledger.analysis.forecasts.scorer import Scorer
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.analysis.trading.decisions import decisions
from forecast_ledger.present.charts import charts
from forecast_ledger.present.charts import quantities as quantity_charts
from forecast_ledger.present.document import Block, Charts, Section
from forecast_ledger.present.sections import quantities
from forecast_ledger.present.sections.board import leaders
from forecast_ledger.present.sections.calibration import curves_by_label
from forecast_ledger.present.sections.trading import traded
from forecast_ledger.records.asked.queries import CalibrationQuery, ComparisonQuery, View
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.refusals import NotFound
from forecast_ledger.records.results.calibrations import Calibration, Curves
from forecast_ledger.records.results.comparisons import Comparison, PairTable
from forecast_ledger.records.results.decisions import Decisions
from forecast_ledger.records.results.leaderboards import Leaderboard
from forecast_ledger.scoring.rules.weighted_interval import WeightedInterval

Value = TypeVar("Value", str, Calibration, Comparison, Decisions, PairTable)

_NOTHING = "There is nothing to draw in this view."
_OBJECT_BYTES_PER_CHARACTER = 8
_BARS = 9


def own_parameters(query: View) -> dict[str, object]:
    """What a query asks for beyond its view."""
    return query.model_dump(mode="json", exclude=set(View.model_fields), exclude_defaults=True)


def calibrated(scope: Scope, query: CalibrationQuery) -> Calibration:
    name = ("calibration", *own_parameters(query).items())
    return _remembered(scope, name, lambda: calibration(scope, query))


def compared(scope: Scope, query: ComparisonQuery) -> Comparison:
    name = ("comparison", *own_parameters(query).items())
    return _remembered(scope, name, lambda: comparison(scope, query))


def paired(scope: Scope) -> PairTable:
    return _remembered(scope, "pairs", lambda: pair_table(scope))


def decided(scope: Scope) -> Decisions:
    return _remembered(scope, "decisions", lambda: decisions(scope))


def skill(scope: Scope, *, verdicts: bool = True) -> str:
    def draw() -> str:
        if not (models := leaders(leaderboard(scope, verdicts=verdicts))):
            raise NotFound(_NOTHING)
        return charts.skill(skill_over_time(scope, models))

    return _remembered(scope, "skill", draw)


def net(scope: Scope) -> str:
    if not (rules := traded(decided(scope))):
        raise NotFound(_NOTHING)
    return _remembered(scope, "net", lambda: charts.net(rules))


def reliability(scope: Scope, query: CalibrationQuery, label: str | None) -> str:
    name = ("reliability", label, *own_parameters(query).items())
    return _remembered(scope, name, lambda: charts.reliability(_curves(scope, query, label)))


def diagram(scope: Scope, query: CalibrationQuery, name: str) -> str:
    """One of those of a model's forecasts of a quantity."""
    chart = quantities.diagrams(calibrated(scope, query)).get(name)
    if chart is None or chart.draw is None:
        raise NotFound(_NOTHING)
    return _remembered(scope, ("diagram", name, *own_parameters(query).items()), chart.draw)


def score_parts(scope: Scope) -> str:
    def draw() -> str:
        names = [row.model for row in leaderboard(scope).models[:_BARS] if row.rank]
        names += [BENCHMARK] * scope.plan.has_benchmark
        found = [calibrated(scope, CalibrationQuery(model=name, scope="board")) for name in names]
        if not (by_name := quantities.parts_by_name(found)):
            raise NotFound(_NOTHING)
        return quantity_charts.parts(by_name)

    return _remembered(scope, "parts", draw)


def parts_section(scope: Scope, board: Leaderboard) -> list[Block]:
    rule = Scorer(scope.snapshot.kind, scope.plan).rules[scope.plan.primary_score]
    has_parts = isinstance(rule, WeightedInterval) and rule.symmetric
    if not (has_parts and any(row.rank for row in board.models)):
        return []
    return [Section("Where the loss comes from", [Charts([quantities.parts_chart()])])]


def running_total(scope: Scope, query: ComparisonQuery) -> str:
    name = ("running total", *own_parameters(query).items())
    return _remembered(scope, name, lambda: charts.running_total(compared(scope, query)))


def running_mean(scope: Scope, query: ComparisonQuery) -> str:
    if not compared(scope, query).anytime.curve:
        raise NotFound(_NOTHING)
    name = ("running mean", *own_parameters(query).items())
    return _remembered(scope, name, lambda: charts.running_mean(compared(scope, query)))


def murphy(scope: Scope, pair: tuple[str, str], label: str | None) -> str:
    def draw() -> str:
        return charts.murphy(
            [_curves(scope, CalibrationQuery(model=m, scope="board"), label) for m in pair]
        )

    return _remembered(scope, ("murphy", pair, label), draw)


def _curves(scope: Scope, query: CalibrationQuery, label: str | None) -> Curves:
    curves = curves_by_label(calibrated(scope, query)).get(label)
    if curves is None:
        raise NotFound(_NOTHING)
    return curves


def _remembered(scope: Scope, name: Hashable, compute: Callable[[], Value]) -> Value:
    return scope.remembered(("page", name), compute, size=_size)


def _size(value: str | BaseModel) -> int:
    if isinstance(value, str):
        return len(value)
    return _OBJECT_BYTES_PER_CHARACTER * len(value.model_dump_json())
