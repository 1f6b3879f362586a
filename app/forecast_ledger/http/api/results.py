"""The leaderboard, the origins and losses behind it, comparisons and calibration."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.analysis.board.sensitivity import sensitivity
from forecast_ledger.analysis.board.slices import sliced
from forecast_ledger.analysis.calibration.decomposition import calibration
from forecast_ledger.analysis.comparison.conditional import conditional
from forecast_ledger.analysis.comparison.pair import comparison
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings import breakdown
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.api import openapi, progress, report
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import json_reply, result_reply
from forecast_ledger.present.columns import leaderboard_columns, pair_columns
from forecast_ledger.present.sections import board as boards
from forecast_ledger.present.sections import slices
from forecast_ledger.records.asked.queries import (
    CalibrationQuery,
    ComparisonQuery,
    ConditionalQuery,
    LeaderboardQuery,
    LossesQuery,
    OriginsQuery,
    PairsQuery,
    SensitivityQuery,
)
from forecast_ledger.records.results.calibrations import Calibration
from forecast_ledger.records.results.comparisons import Comparison, PairTable
from forecast_ledger.records.results.conditionals import Conditional
from forecast_ledger.records.results.leaderboards import Leaderboard
from forecast_ledger.records.results.listings import LossRow, OriginRow, ViewListing
from forecast_ledger.records.results.sensitivities import Sensitivity
from forecast_ledger.records.results.slices import SlicedLeaderboard

router = APIRouter(tags=["Results"])
router.include_router(report.router)
router.include_router(progress.router)
_TABLE = openapi.CSV | openapi.UNCHANGED
_BOARD = _TABLE.copy()
_BOARD[200] = {"content": {"text/csv": {}, "text/markdown": {}}}


@router.get(
    "/studies/{study}/leaderboard", response_model=Leaderboard | SlicedLeaderboard, responses=_BOARD
)
async def get_leaderboard(reader: Reader, query: Annotated[LeaderboardQuery, Query()]) -> Response:
    """Every ranked model and the benchmark, scored on one set of origins."""

    def reply(scope: Scope) -> Response:
        if query.by is None:
            return result_reply(
                leaderboard(scope), query.format, leaderboard_columns, boards.document
            )
        return result_reply(sliced(scope, query.by), query.format, slices.columns, slices.document)

    return await reader.result(query, reply)


@router.get("/studies/{study}/comparison", response_model=Comparison, responses=openapi.UNCHANGED)
async def get_comparison(reader: Reader, query: Annotated[ComparisonQuery, Query()]) -> Response:
    """Two models' paired differences, a fixed-sample test and an anytime-valid interval."""
    return await reader.result(query, lambda scope: json_reply(comparison(scope, query)))


@router.get("/studies/{study}/conditional", response_model=Conditional, responses=openapi.UNCHANGED)
async def get_conditional(reader: Reader, query: Annotated[ConditionalQuery, Query()]) -> Response:
    """The Giacomini-White test of two models, with coefficients that show when each wins."""
    return await reader.result(query, lambda scope: json_reply(conditional(scope, query)))


@router.get("/studies/{study}/sensitivity", response_model=Sensitivity, responses=openapi.UNCHANGED)
async def get_sensitivity(reader: Reader, query: Annotated[SensitivityQuery, Query()]) -> Response:
    """Whether the leader would change with the score, the matching or the outcomes counted."""
    return await reader.result(query, lambda scope: json_reply(sensitivity(scope)))


@router.get("/studies/{study}/calibration", response_model=Calibration, responses=openapi.UNCHANGED)
async def get_calibration(reader: Reader, query: Annotated[CalibrationQuery, Query()]) -> Response:
    """One model's score decomposed, with its reliability bins, curves and bands."""
    return await reader.result(query, lambda scope: json_reply(calibration(scope, query)))


@router.get("/studies/{study}/pairs", response_model=PairTable, responses=_TABLE)
async def get_pairs(reader: Reader, query: Annotated[PairsQuery, Query()]) -> Response:
    """Every pair of ranked models, with p-values adjusted for how many pairs there are."""
    return await reader.result(
        query, lambda scope: result_reply(pair_table(scope), query.format, pair_columns)
    )


@router.get("/studies/{study}/losses", response_model=ViewListing[LossRow], responses=openapi.CSV)
async def list_losses(reader: Reader, query: Annotated[LossesQuery, Query()]) -> Response:
    """One row for each scored origin and ranked model. Their weighted means are the board's."""
    return await reader.rows(query, lambda scope: breakdown.losses(Panel(scope), query))


@router.get(
    "/studies/{study}/origins", response_model=ViewListing[OriginRow], responses=openapi.CSV
)
async def list_origins(reader: Reader, query: Annotated[OriginsQuery, Query()]) -> Response:
    """What became of each origin, and who is missing there."""
    return await reader.rows(query, lambda scope: breakdown.origins(Panel(scope), query))
