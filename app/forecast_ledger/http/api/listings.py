"""Listing what was recorded: one route for each type of entry that is sent in batches."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from forecast_ledger.analysis.listings import announced, recorded
from forecast_ledger.http.api import decisions, openapi
from forecast_ledger.http.reading import Reader
from forecast_ledger.http.replies import Cursor, listing_reply
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.records.asked.selection import Selection
from forecast_ledger.records.batches import BATCHES, Batch
from forecast_ledger.records.results.listings import Listing
from forecast_ledger.service.reads import StudyReader

router = APIRouter(tags=["Listings"], responses=openapi.CSV)
router.include_router(decisions.router)


def _selector(name: str, reader: StudyReader) -> Callable[..., Selection]:
    selectors: dict[str, Callable[..., Selection]] = {
        "events": partial(recorded.events, revoked=reader.revoked_keys),
        "forecasts": partial(recorded.forecasts, reader=reader.key.id if reader.key else None),
        "resolutions": recorded.resolutions,
        "amendments": announced.amendments,
        "models": announced.models,
        "notices": announced.notices,
    }
    return selectors[name]


def _add_route(batch: Batch) -> None:
    async def listing(reader: Reader, query: Any) -> Response:
        def reply(snapshot: Snapshot) -> Response:
            selection = _selector(batch.name, reader)(snapshot, query, reader.fetch)
            moment, labels = snapshot.moment, {"pre_registered": snapshot.study.live}
            return listing_reply(reader.request, query, selection, as_of=moment, labels=labels)

        return await reader.analyse(Cursor.of(query).pin(query), reply)

    listing.__annotations__["query"] = Annotated[batch.query, Query()]
    router.get(
        f"/studies/{{study}}/{batch.name}",
        name=f"list_{batch.name}",
        description=batch.listing,
        response_model=Listing.__class_getitem__(batch.listed),
    )(listing)


for _batch in BATCHES.values():
    _add_route(_batch)
