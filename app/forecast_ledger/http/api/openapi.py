"""The OpenAPI document, with the request bodies that FastAPI cannot see for itself."""

import threading
from functools import cache
from typing import Any

import orjson
from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from forecast_ledger.http.api.examples import add_examples
from forecast_ledger.http.middleware.sub_path import prefix_of
from forecast_ledger.http.reading import in_turn
from forecast_ledger.http.replies import JsonReply
from forecast_ledger.ledger.entries.registry import ENTRY_TYPES
from forecast_ledger.records import limits
from forecast_ledger.records.asked.file_options import CellOptions
from forecast_ledger.records.batches import BatchOptions
from forecast_ledger.records.refusals import Problem
from forecast_ledger.records.sent.keys import KeyCreate

router = APIRouter(include_in_schema=False)

_REFERENCE = "#/components/schemas/{model}"
_UNSEEN: tuple[type[BaseModel], ...] = (
    KeyCreate,
    Problem,
    *(entry_type.record for entry_type in ENTRY_TYPES.values()),
)


def _in_query(record: type[BaseModel], name: str, preface: str = "") -> dict[str, Any]:
    """A field of a record, as a query parameter."""
    field = record.model_json_schema()["properties"][name]
    description, schema = preface + field["description"], field.get("anyOf", [field])[0]
    return {"name": name, "in": "query", "description": description, "schema": schema}


STUDY = {"name": "study", "in": "path", "required": True, "schema": {"type": "string"}}
DRY_RUN, LATE = (_in_query(BatchOptions, name) for name in ("dry_run", "late"))
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A retry with the same key and body gets the first reply and adds nothing.",
    "schema": {"type": "string", "minLength": 1, "maxLength": limits.IDEMPOTENCY_KEY_LENGTH},
}
CELL_OPTIONS = [
    _in_query(CellOptions, name, "Only with a CSV body. ") for name in CellOptions.model_fields
]
CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}
UNCHANGED: dict[int | str, dict[str, Any]] = {
    304: {"description": "The result is the one named in `If-None-Match`, but for `as_of.at`."}
}


def json_body(record: type[BaseModel], example: object, *, many: bool = False) -> dict[str, Any]:
    schema: dict[str, Any] = {"$ref": _REFERENCE.format(model=record.__name__)}
    if many:
        schema = {"anyOf": [schema, {"type": "array", "items": schema, "maxItems": limits.ROWS}]}
    content = {"application/json": {"schema": schema, "example": example}}
    if many:
        about = "A header that names the fields, and a record on each row."
        content["text/csv"] = {"schema": {"type": "string", "description": about}}
    return {"requestBody": {"required": True, "content": content}}


@router.get("/openapi.json")
async def get_openapi(request: Request) -> Response:
    """The OpenAPI document, with the path that a proxy serves the ledger under."""
    servers = {"servers": [{"url": prefix}]} if (prefix := prefix_of(request)) else {}
    return await in_turn(request, lambda: JsonReply(orjson.dumps(request.app.openapi() | servers)))


def install(app: FastAPI) -> None:
    generate, building = app.openapi, threading.Lock()

    @cache
    def complete() -> dict[str, Any]:
        document = generate()
        _, unseen = models_json_schema(
            [(record, "validation") for record in _UNSEEN], ref_template=_REFERENCE
        )
        unseen["$defs"]["Forecast"]["required"].remove("model")
        components = document["components"]
        components["schemas"].update(unseen["$defs"])
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}, {}]
        add_examples(document["paths"])
        return document

    def built_once() -> dict[str, Any]:
        with building:
            return complete()

    app.openapi = built_once  # type: ignore[method-assign]
