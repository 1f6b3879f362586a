"""Reads the body of a form."""

from urllib.parse import parse_qs

from fastapi import Request

from forecast_ledger.http.pages.forms.fields import Typed
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import TooLarge
from forecast_ledger.service.load.budgets import Charge

_ANONYMOUS_BYTES = 64 * 1024
_FIELDS = 2 * limits.OUTCOMES


async def posted_form(request: Request, charge: Charge | None = None) -> Typed:
    """The values that are not blank. A sender who may write has a `charge`, and may send more."""
    limit = limits.DOCUMENT_BYTES if charge else _ANONYMOUS_BYTES
    too_large, body = TooLarge("The form is too large. Go back and shorten it."), bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
        if charge:
            charge.grow_to(len(body))
    try:
        return parse_qs(body.decode("latin-1"), max_num_fields=_FIELDS)
    except ValueError:
        raise too_large from None
