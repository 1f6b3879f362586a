"""What a plan's decision rules earned, and their trades."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from forecast_ledger.analysis.listings.trades import trades
from forecast_ledger.analysis.trading.decisions import decisions
from forecast_ledger.http.api import openapi
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import result_reply
from forecast_ledger.present.columns import decision_columns
from forecast_ledger.records.results.decisions import (
    Decisions,
    DecisionsQuery,
    TradeRow,
    TradesQuery,
)
from forecast_ledger.records.results.listings import ViewListing

router = APIRouter(responses=openapi.CSV)


@router.get("/studies/{study}/decisions", response_model=Decisions, responses=openapi.UNCHANGED)
async def get_decisions(reader: Reader, query: Annotated[DecisionsQuery, Query()]) -> Response:
    """Each decision rule's trades, gross, costs, net with its interval, and drawdown."""
    return await reader.result(
        query, lambda scope: result_reply(decisions(scope), query.format, decision_columns)
    )


@router.get("/studies/{study}/trades", response_model=ViewListing[TradeRow])
async def list_trades(reader: Reader, query: Annotated[TradesQuery, Query()]) -> Response:
    """One row for each trade of each rule. Their sums are the rule's totals."""
    return await reader.rows(query, lambda scope: trades(scope, query))
