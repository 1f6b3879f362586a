"""Appending to a study: the one operation behind every route and form that does."""

from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar

from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.ledger.entries.plans import PlanWrite
from forecast_ledger.ledger.entries.write import BatchWrite, Write
from forecast_ledger.records import limits
from forecast_ledger.records.batches import BatchOptions
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Conflict, Fault, Invalid, Refusal
from forecast_ledger.records.sent.keys import Key
from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.validation import validate
from forecast_ledger.service import permissions
from forecast_ledger.service.batches import batch_write, number_among_all, without_rows
from forecast_ledger.service.context import Effort, Service
from forecast_ledger.service.parsing import Parts
from forecast_ledger.store.append.committing import Submission
from forecast_ledger.store.append.idempotency import Accepted, IdempotencyRecord
from forecast_ledger.store.append.open_study import OpenStudy, Outdated

Parsed = TypeVar("Parsed")

_NO_OPTIONS = BatchOptions()


@dataclass(slots=True)
class StudyWriter:
    """A key that may add one type of entry to a study."""

    service: Service
    opened: OpenStudy
    key: Key
    entry_type: type[Write]

    @classmethod
    async def open(cls, service: Service, key: Key, study: str, entry_type: type[Write]) -> Self:
        opened = await permissions.visible_study(service, key, study)
        permissions.require_role(opened, key, entry_type.role, to=entry_type.action)
        return cls(service, opened, key, entry_type)

    async def submit(
        self,
        body: bytes,
        parse: Callable[[], object],
        *,
        options: BatchOptions | None = None,
        idempotency_key: str | None = None,
    ) -> Accepted:
        """Returns once the records are durable.

        `parse` gives them, and may run on another thread. `body` is the bytes that they came from,
        which say how long that takes and whether a retry is the same request.
        """
        effort, options = Effort.of(body), options or _NO_OPTIONS

        def make(without: Collection[int | None] = ()) -> Submission:
            """Builds the submission. With some rows left out, it is a dry run."""
            parsed = without_rows(parse, without) if without else parse()
            if effort is Effort.BULK and isinstance(parsed, Parts):
                parsed = Parts(self.service.parsing.between(parsed.lists))
            write, attempt = self._write(parsed, options), None
            if idempotency_key:
                attempt = IdempotencyRecord.of(
                    sent_by=self.key.id, path=write.kind, idempotency_key=idempotency_key, body=body
                )
            return Submission(write, self.key.id, options.dry_run or bool(without), attempt)

        try:
            return await self._carry_out(effort, make)
        except Invalid as refusal:
            others = await self._other_faults(effort, make, refusal.faults)
            if not others:
                raise
            raise Invalid.of(sorted(refusal.faults + others, key=lambda f: f.row or 0)) from None

    async def _other_faults(
        self, effort: Effort, make: Callable[..., Submission], found: list[Fault]
    ) -> list[Fault]:
        """What only the study's lock can show of a batch's other rows, such as that one is late."""
        at_fault = {fault.row for fault in found}
        if None in at_fault or not 0 < len(found) < limits.FAULTS_SHOWN:
            return []
        try:
            await self._carry_out(effort, partial(make, at_fault))
        except (Invalid, Conflict) as refusal:
            number = partial(number_among_all, left_out=at_fault)
            more = [fault.renumbered(number) for fault in refusal.faults if fault.row is not None]
            if more and isinstance(refusal, Invalid):
                more += await self._other_faults(effort, make, found + more)
            return more
        except Refusal:
            pass  # The faults that are known still stand.
        return []

    async def _carry_out(self, effort: Effort, make: Callable[[], Submission]) -> Accepted:
        opened = self.opened
        if not opened.ledger.head.size:
            await opened.head()
        while True:
            ledger = opened.ledger
            submission = await self.parse(effort, make)
            try:
                with nullcontext() if effort is Effort.BULK else self.service.writers:
                    return await opened.submit(submission, checked_against=ledger)
            except Outdated:
                continue

    async def parse(self, effort: Effort, make: Callable[[], Parsed]) -> Parsed:
        """Runs `make`, and again if it missed events that another process has registered."""
        known_events = len(self.opened.ledger.events)
        try:
            return await self.service.parse(effort, make)
        except Invalid as refusal:
            unknown = any(fault.code == Code.UNKNOWN_EVENT for fault in refusal.faults)
            if not unknown or (await self.opened.head()).rows["events"] == known_events:
                raise
        return await self.service.parse(effort, make)

    def _write(self, parsed: object, options: BatchOptions) -> Write:
        ledger, entry_type = self.opened.ledger, self.entry_type
        write: Write
        if issubclass(entry_type, BatchWrite):
            write = batch_write(entry_type, ledger, parsed, self.key.models)
        else:
            write = PlanWrite(ledger.study, validate(Plan, parsed))
        if options.late == "skip":
            if not isinstance(write, ForecastWrite):
                raise Invalid.about("late", Code.NOT_ALLOWED, "Only forecasts take it. Remove it.")
            write.skips_late = True
        return write
