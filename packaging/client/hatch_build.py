"""Gives the light client the same files as the full package, from the repository around it.

The two then differ only in their dependencies, so installing one over the other mixes no code.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_SOURCES = {"app/forecast_ledger": "forecast_ledger", "migrations": "forecast_ledger/migrations"}


class SharedSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        if not (here / "forecast_ledger").exists():  # An sdist already holds its copy.
            for source, target in _SOURCES.items():
                build_data["force_include"][str(here.parents[1] / source)] = target
