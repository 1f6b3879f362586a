"""Studies, plans and keys."""

import re
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from forecast_ledger.client import replies
from forecast_ledger.client.errors import NoAnswer
from forecast_ledger.client.session import Session, document, segment, study_path
from forecast_ledger.client.tables import Table
from forecast_ledger.client.transport.parsing import parse
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.receipts import Receipt
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.sent.keys import Key, Role
from forecast_ledger.records.sent.plans import LockedPlan, Plan
from forecast_ledger.records.sent.studies import StudyCreate, StudySummary

_KEY_LENGTH = 200  # It leaves room under the server's limit for the number of a part.


class Organising(Session):
    def register_study(self, study: Mapping[str, Any] | StudyCreate) -> replies.Registered:
        """Registers a study and locks its first plan. The same study again changes nothing."""
        response = self._connection.request("POST", "/v1/studies", body=document(study))
        return parse(replies.Registered, response.content)

    def get_study(self, study: str) -> replies.Study:
        """A study's definition, its plans and how much it holds."""
        return self._get(replies.Study, study_path(study))

    def list_studies(self, *, limit: int | None = None) -> Table[StudySummary]:
        """The studies that the key may see, oldest first."""
        return self._list(StudySummary, "/v1/studies", limit)

    def lock_plan(
        self, study: str, plan: Mapping[str, Any] | Plan, *, idempotency_key: str | None = None
    ) -> replies.Locked:
        """Locks a further plan, for good. In a live study it counts only origins from now on."""
        key = request_key(idempotency_key)
        try:
            response = self._connection.request(
                "POST", study_path(study, "plans"), body=document(plan), idempotency_key=key
            )
        except NoAnswer as lost:
            advice = f"The plan may be locked. To be sure, send it with the idempotency key {key}."
            raise NoAnswer(f"{lost.detail} {advice}") from None
        return parse(replies.Locked, response.content)

    def check_plan(self, study: str, plan: Mapping[str, Any] | Plan) -> list[str]:
        """Raises what `lock_plan` would, or else returns its `notes`. It locks nothing."""
        path = study_path(study, "plans")
        reply = self._connection.request("POST", path, query={"dry_run": True}, body=document(plan))
        return parse(Receipt, reply.content).notes

    def list_plans(self, study: str) -> Table[LockedPlan]:
        return self._list(LockedPlan, study_path(study, "plans"))

    def make_key(
        self,
        role: Role,
        study: str | None = None,
        *,
        models: str | Sequence[str] | None = None,
        label: str | None = None,
    ) -> replies.KeyIssued:
        """A new key, whose secret is given this once."""
        models = [models] if isinstance(models, str) else models
        body = document({"role": role, "study": study, "models": models, "label": label})
        try:
            response = self._connection.request(
                "POST", "/v1/keys", body=body, idempotency_key=request_key(None)
            )
        except NoAnswer as lost:
            advice = "A key may have been made. List the keys, revoke it, and make another."
            raise NoAnswer(f"{lost.detail} {advice}") from None
        return parse(replies.KeyIssued, response.content)

    def list_keys(self, study: str | None = None, *, limit: int | None = None) -> Table[Key]:
        """The keys that this key manages, without their secrets."""
        return self._list(Key, "/v1/keys", limit, study=study)

    def revoke_key(self, id: str) -> None:
        """Revokes a key at once, by its id. What it sent stays."""
        self._connection.request("DELETE", f"/v1/keys/{segment('id', id)}")

    def check_health(self) -> None:
        """Raises unless the server and its database both answer."""
        self._connection.request("GET", "/healthz")


def request_key(given: str | None) -> str:
    """The idempotency key of one call, which all its tries share."""
    if given is not None and not re.fullmatch(rf"[!-~]{{1,{_KEY_LENGTH}}}", given):
        message = f"Give 1 to {_KEY_LENGTH} ASCII characters, with no spaces."
        raise Invalid.about("idempotency_key", Code.INVALID_TEXT, message)
    return given or uuid.uuid4().hex
