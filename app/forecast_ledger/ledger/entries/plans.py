"""Registering a study, and locking its plans."""

from hashlib import sha256
from typing import ClassVar

import orjson

from forecast_ledger.ledger.appending import Admitted, Write
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.proofs import canonical
from forecast_ledger.proofs.entries import EntryKind
from forecast_ledger.proofs.openings import array
from forecast_ledger.records import limits
from forecast_ledger.records.refusals import Conflict, Invalid, TooLarge
from forecast_ledger.records.sent.plans import ConstantBenchmark, Plan
from forecast_ledger.records.sent.studies import Study, StudyCreate


class PlanWrite(Write):
    kind: ClassVar[EntryKind] = "plan"
    size = 1

    def __init__(self, study: Study, plan: Plan, *, prefix: str = "", logged: bool = False) -> None:
        """A `logged` plan gains no defaults: it may be from before some field existed."""
        if plan.primary_score == "rps" and study.kind != "ordinal":
            message = "The ranked probability score needs an ordinal study. Choose brier or log."
            raise Invalid.about(f"{prefix}primary_score", "not_allowed", message)
        if isinstance(plan.benchmark, ConstantBenchmark):
            _check_constant(study, plan.benchmark, f"{prefix}benchmark")
        self.plan = plan
        self.document = _document(study, plan, logged=logged)

    def manifest(self) -> bytes:
        return array([self.document.encode()])

    def admit(self, ledger: Ledger, now: int) -> Admitted:
        if len(ledger.plans) >= limits.PLANS:
            raise TooLarge(f"A study has at most {limits.PLANS} plans. Register another study.")
        self._refuse_taken_ids(ledger)
        row = {"locked_at": [now], "document": [self.document]}
        return Admitted(1, sha256(self.manifest()).digest(), {"plans": row})

    def _refuse_taken_ids(self, ledger: Ledger) -> None:
        """A pool's id takes no forecasts, so a clash would let one plan starve another."""
        models = set(ledger.versions.model.code_of).union(
            *(plan.named_models for plan in ledger.plans.locked)
        )
        if taken := self.plan.pool_ids & models:
            message = f"'{min(taken)}' is one of the study's models. Give the pool another id."
            raise Conflict.about("combinations", "id_taken", message)
        if taken := self.plan.named_models & ledger.plans.pool_ids:
            message = f"'{min(taken)}' is another plan's pool. To use it, define it here too."
            raise Conflict.about("combinations", "id_taken", message)


class StudyWrite(PlanWrite):
    """A study's first entry, which is why nothing can be recorded before a plan is locked."""

    kind = "study"

    def __init__(self, registration: StudyCreate, *, logged: bool = False) -> None:
        self.study = Study(**{name: getattr(registration, name) for name in Study.model_fields})
        if self.study.binary and self.study.outcomes:
            message = "A binary study has no labels. Remove them, or set kind to categorical."
            raise Invalid.about("outcomes", "not_allowed", message)
        super().__init__(self.study, registration.plan, prefix="plan.", logged=logged)

    def manifest(self) -> bytes:
        return array([study_record(self.study, self.document)])


def study_record(study: Study, plan_document: str) -> bytes:
    """A study as the log holds it."""
    fields = {**study.model_dump(), "plan": orjson.Fragment(plan_document)}
    return canonical.encode(canonical.form(fields))


def _document(study: Study, plan: Plan, *, logged: bool) -> str:
    """The plan with its defaults written out, so that no later default can change its meaning."""
    fields = plan.model_dump(mode="json", exclude_unset=logged)
    fields["brier_scale"] = plan.brier_scale or ("half" if study.binary else "sum")
    fields["clip"] = plan.clip or canonical.NULL
    return canonical.encode(canonical.form(fields)).decode()


def _check_constant(study: Study, benchmark: ConstantBenchmark, field: str) -> None:
    wanted = "probability" if study.binary else "probabilities"
    if set(benchmark.model_dump(exclude_none=True)) != {"kind", wanted}:
        message = f"In a {study.kind} study, a constant benchmark has just `{wanted}`."
        raise Invalid.about(f"{field}.{wanted}", "missing", message)
    if study.outcomes and set(benchmark.probabilities or ()) != set(study.outcomes):
        message = "Give one probability for each of the study's outcomes, and no others."
        raise Invalid.about(f"{field}.probabilities", "unknown_label", message)
