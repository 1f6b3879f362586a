"""Registering a study, and locking its plans."""

from __future__ import annotations

from hashlib import sha256
from typing import TYPE_CHECKING, ClassVar

import orjson
from pydantic import BaseModel

from forecast_ledger.kinds import kind_of
from forecast_ledger.kinds.kind import Kind
from forecast_ledger.ledger import regrets
from forecast_ledger.ledger.columns import Rows
from forecast_ledger.ledger.entries.rows import IdLookup
from forecast_ledger.ledger.entries.write import Admitted, Write
from forecast_ledger.ledger.tables import LogTable
from forecast_ledger.proofs import canonical
from forecast_ledger.proofs.entries import EntryKind
from forecast_ledger.proofs.openings import array
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Conflict, TooLarge
from forecast_ledger.records.sent.plans import LockedPlan, Plan
from forecast_ledger.records.sent.studies import Study, StudyCreate
from forecast_ledger.records.times import from_micros

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger


class Plans(LogTable):
    COLUMNS = ("position", "locked_at", "document")

    def __init__(self) -> None:
        super().__init__()
        self.locked: list[LockedPlan] = []
        self.pool_ids: set[str] = set()
        self.named_models: set[str] = set()
        self.spellings: dict[str, str] = {}
        """One of the named models for each id in lower case."""
        self.open_to_all = False
        """Some plan has no roster."""
        self._bytes = 0

    @property
    def nbytes(self) -> int:
        return self._bytes

    def _extend(self, rows: Rows) -> None:
        for position, at, document in zip(*(rows[name] for name in self.COLUMNS), strict=True):
            plan = LockedPlan(
                **orjson.loads(document),
                number=len(self.locked) + 1,
                position=int(position),
                locked_at=from_micros(at),
            )
            self.locked.append(plan)
            self.pool_ids |= plan.pool_ids
            self.named_models |= plan.named_models
            self.spellings |= {model.casefold(): model for model in sorted(plan.named_models)}
            self.open_to_all |= plan.models is None
            self._bytes += 10 * len(document)


class PlanWrite(Write):
    kind: ClassVar[EntryKind] = "plan"
    record: ClassVar[type[BaseModel]] = Plan
    table, role, action, size = "plans", "organiser", "lock plans", 1

    def __init__(self, study: Study, plan: Plan, *, prefix: str = "", logged: bool = False) -> None:
        """A `logged` plan gains no defaults: it may be from before some field existed."""
        kind = kind_of(study)
        kind.check_plan(plan, prefix)
        self.plan = plan
        self.document = _document(kind, plan, logged=logged)

    def manifest(self) -> bytes:
        return array([self.document.encode()])

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        if len(ledger.plans) >= limits.PLANS:
            raise TooLarge(f"A study has at most {limits.PLANS} plans. Register another study.")
        self._refuse_taken_ids(ledger)
        row = {"locked_at": [now], "document": [self.document]}
        notes = list(regrets.of_plan(ledger, self.plan, now))
        return Admitted(1, sha256(self.manifest()).digest(), {"plans": row}, notes=notes)

    @classmethod
    def logged(cls, ids: IdLookup, rows: Rows) -> list[bytes]:
        return [rows["document"][0].encode()]

    def _refuse_taken_ids(self, ledger: Ledger) -> None:
        """A pool's id takes no forecasts, so a clash would let one plan starve another."""
        models = ledger.plans.named_models.union(ledger.versions.model.code_of)
        if taken := self.plan.pool_ids & models:
            message = f"'{min(taken)}' is one of the study's models. Give the pool another id."
            raise Conflict.about("combinations", Code.ID_TAKEN, message)
        if taken := self.plan.named_models & ledger.plans.pool_ids:
            message = f"'{min(taken)}' is another plan's pool. To use it, define it here too."
            raise Conflict.about("combinations", Code.ID_TAKEN, message)


class StudyWrite(PlanWrite):
    """A study's first entry, which is why nothing can be recorded before a plan is locked."""

    kind, record = "study", StudyCreate

    def __init__(self, registration: StudyCreate, *, logged: bool = False) -> None:
        self.study = Study(**{name: getattr(registration, name) for name in Study.model_fields})
        kind_of(self.study).check_study()
        super().__init__(self.study, registration.plan, prefix="plan.", logged=logged)

    def repeats(self, study: Study, locked: LockedPlan) -> bool:
        """Whether it asks for what is registered, perhaps by a release that had fewer fields."""
        kind, sent = kind_of(study), self.plan
        if "unsettled" not in locked.model_fields_set and "anytime" not in sent.model_fields_set:
            sent = sent.model_copy(update={"anytime": "range_adaptive"})  # The default of 0.1.0.
        stored = Plan.model_construct(**{name: getattr(locked, name) for name in Plan.model_fields})
        documents = {_document(kind, plan, logged=False) for plan in (sent, stored)}
        return study.model_dump() == self.study.model_dump() and len(documents) == 1

    def manifest(self) -> bytes:
        return array([_study_record(self.study, self.document)])

    @classmethod
    def logged(cls, ids: IdLookup, rows: Rows) -> list[bytes]:
        return [_study_record(ids.study, rows["document"][0])]


def _study_record(study: Study, plan_document: str) -> bytes:
    fields = {**study.model_dump(), "plan": orjson.Fragment(plan_document)}
    return canonical.encode(canonical.form(fields))


def _document(kind: Kind, plan: Plan, *, logged: bool) -> str:
    """The plan with its defaults written out, so that no later default can change its meaning."""
    fields = plan.model_dump(mode="json", exclude_unset=logged, exclude={*kind.unused_conventions})
    for name, value in kind.conventions(plan).items():
        fields[name] = canonical.NULL if value is None else value
    return canonical.encode(canonical.form(fields)).decode()
