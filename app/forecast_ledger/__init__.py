"""A pre-registered, append-only ledger that compares probability forecasts fairly."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecast_ledger.client import Client, LoadInterrupted, Refusal

__all__ = ["Client", "LoadInterrupted", "Refusal"]

if not TYPE_CHECKING:
    # The server and the command line import this package too, and should not pay for the client.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("forecast_ledger.client"), name)
