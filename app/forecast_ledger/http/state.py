"""Finds the process's service from a request, and whom the request counts against."""

from starlette.requests import HTTPConnection

from forecast_ledger.service.context import Service
from forecast_ledger.service.load.budgets import Holder


def service_of(request: HTTPConnection) -> Service:
    service: Service = request.scope["state"]["service"]
    return service


def holder_of(request: HTTPConnection) -> Holder:
    """Call it once the request has been routed and its key checked."""
    return Holder(request.path_params.get("study"), request.scope.get("key_id"))
