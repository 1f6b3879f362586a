"""Finds the process's service from a request."""

from fastapi import Request

from forecast_ledger.service.context import Service


def service_of(request: Request) -> Service:
    service: Service = request.scope["state"]["service"]
    return service
