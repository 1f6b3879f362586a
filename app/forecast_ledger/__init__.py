"""A pre-registered, append-only ledger that compares probability forecasts fairly."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecast_ledger.client import Client, LoadInterrupted, Refusal
    from forecast_ledger.importers.scoring import score as score

# `score` is left out, since `import *` must also work where only the client is installed.
__all__ = ["Client", "LoadInterrupted", "Refusal"]

_HOMES = {**dict.fromkeys(__all__, "client"), "score": "importers.scoring"}

if not TYPE_CHECKING:
    # The server and the command line import this package too, and should not pay for these.
    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
