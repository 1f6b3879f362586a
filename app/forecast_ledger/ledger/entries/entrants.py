"""Describing models, and retiring them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from forecast_ledger.ledger.columns import OBJECT_BYTES, Coded, Rows
from forecast_ledger.ledger.entries.open_write import OpenWrite
from forecast_ledger.ledger.tables import LogTable
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Conflict, Faults, TooLarge
from forecast_ledger.records.sent.entrants import Entrant

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger


class Entrants(LogTable):
    """Descriptions and addresses stay in the database."""

    COLUMNS = ("position", "model", "owner", "retired", "fingerprint")

    def __init__(self) -> None:
        super().__init__()
        self.model = Coded(str)
        self.fingerprints: dict[str, int] = {}
        """That of each model's latest row."""
        self.owners: dict[str, tuple[str, int]] = {}
        """Each with the position at which it was first stated."""
        self.retired: dict[str, int] = {}
        """The position at which each retired model did so."""

    @property
    def nbytes(self) -> int:
        return 3 * self.model.nbytes + OBJECT_BYTES * len(self.owners)

    def _extend(self, rows: Rows) -> None:
        self.model.extend(rows["model"])
        columns = (rows[name] for name in self.COLUMNS)
        for position, model, owner, retired, fingerprint in zip(*columns, strict=True):
            self.fingerprints[model] = fingerprint
            if owner:
                self.owners.setdefault(model, (owner, int(position)))
            if retired:
                self.retired.setdefault(model, int(position))


class EntrantWrite(OpenWrite):
    kind = table = "models"
    record, role, action = Entrant, "model", "describe or retire models"

    def _new_rows(self, ledger: Ledger, now: int) -> list[int]:
        rows, stored, faults, new = self.rows, ledger.models, Faults(Conflict), []
        if len(stored.fingerprints.keys() | rows["model"]) > limits.ROSTER:
            raise too_many_models()
        for row, (model, owner) in enumerate(zip(rows["model"], rows["owner"], strict=True)):
            if model in ledger.plans.pool_ids:
                add_pool_id(faults, row, model)
            if owner and model in stored.owners and (first := stored.owners[model][0]) != owner:
                message = f"The owner of '{model}' is '{first}', and cannot change. Leave it out."
                faults.add(row, "owner", Code.ALREADY_DEFINED, message)
            if stored.fingerprints.get(model) != rows["fingerprint"][row]:
                new.append(row)
        faults.refuse_if_any()
        return new


def too_many_models() -> TooLarge:
    return TooLarge(f"A study has at most {limits.ROSTER:,} models. Check the model ids.")


def add_pool_id(faults: Faults, row: int, model: str) -> None:
    message = f"'{model}' is a pool that a plan computes. Use another model id."
    faults.add(row, "model", Code.ID_TAKEN, message)
