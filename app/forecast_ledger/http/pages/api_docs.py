"""The HTTP interface, browsable: a page made from the OpenAPI document."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Request, Response

from forecast_ledger.http import access
from forecast_ledger.http.pages.browsers import html_reply, visit_of
from forecast_ledger.http.reading import in_turn
from forecast_ledger.present.html.rendering import render

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def api_docs(request: Request) -> Response:
    await access.reading_key(request)  # So that the page offers to sign out.

    def reply() -> Response:
        document = request.app.openapi()
        subjects: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                subject = operation.get("tags", ["Other"])[0]
                subjects[subject].append({**operation, "method": method.upper(), "path": path})
        return html_reply(render("api", visit=visit_of(request), api=document, subjects=subjects))

    return await in_turn(request, reply)
