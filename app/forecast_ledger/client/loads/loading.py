"""Sends a load: checks all its parts, then stores them in order."""

from collections.abc import Callable
from dataclasses import dataclass, field

from forecast_ledger.client.errors import (
    LoadInterrupted,
    NoAnswer,
    UnexpectedReply,
)
from forecast_ledger.client.loads.parts import Part, subdivide
from forecast_ledger.client.loads.receipts import Load, Receipt, ReceiptFile
from forecast_ledger.client.transport.connection import Connection
from forecast_ledger.client.transport.parsing import parse
from forecast_ledger.records import limits
from forecast_ledger.records.batches import RowKind
from forecast_ledger.records.refusals import (
    Conflict,
    DeadlineNear,
    Forbidden,
    IdempotencyKeyReused,
    Invalid,
    Refusal,
    Unavailable,
)

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many rows or bytes are done, and of how many (0 if unknown)."""

_WORST_FIRST = (Forbidden, Invalid, Conflict)
# A server that loses its database while it commits cannot tell whether it did.
_IN_DOUBT = (NoAnswer, UnexpectedReply, Unavailable)


@dataclass
class Loader:
    connection: Connection
    path: str
    study: str
    kind: RowKind
    parts: list[Part] = field(repr=False)
    idempotency_key: str
    progress: Progress | None
    receipt_file: ReceiptFile | None
    stored: list[Receipt] = field(default_factory=list)

    def check(self, *, resuming: bool = False) -> Load:
        """Tries every part, and refuses as the server would have refused them in one request."""
        receipts, refusals = [], list[Refusal]()
        for number, part in enumerate(self.parts):
            self._report("Checking", part.start)
            try:
                receipts.append(self._try(number, resuming=resuming))
            except _WORST_FIRST as refusal:
                refusals.append(refusal)
                if not 0 < sum(len(found.faults) for found in refusals) < limits.FAULTS_SHOWN:
                    break
        for kind in _WORST_FIRST:
            if found := [refusal for refusal in refusals if isinstance(refusal, kind)]:
                listed = found if kind is Forbidden else refusals
                faults = [fault for refusal in listed for fault in refusal.faults]
                raise kind.of(faults) if faults else found[0]
        self._report("Checking", self.parts[-1].stop)
        return Load(self.study, self.kind, tuple(receipts), dry_run=True)

    def store(self) -> Load:
        """Sends the parts that have no receipt yet, each under the key that it always has."""
        while (number := len(self.stored)) < len(self.parts):
            self._report("Storing", self.parts[number].start)
            try:
                receipt = self._store(number)
                if self.receipt_file:
                    self.receipt_file.keep(receipt)
            except Refusal as refusal:
                if not (self.stored or isinstance(refusal, _IN_DOUBT)):
                    raise
                raise self._interrupted(self.parts[number], refusal) from None
            except KeyboardInterrupt as interrupt:
                summary = self._summary(self.parts[number], in_doubt=True)
                interrupt.add_note(f"{summary} {self._how_to_go_on}")
                raise
            self.stored.append(receipt)
        self._report("Storing", self.parts[-1].stop)
        return Load(self.study, self.kind, tuple(self.stored))

    def _try(self, number: int, *, resuming: bool) -> Receipt:
        try:
            return self._post(self.parts[number], None)
        except Conflict:
            if not (resuming and self.kind == "forecasts"):
                raise
        # An earlier run may have stored this part before its events closed. A closed event never
        # reopens, so sending it in earnest stores nothing: it gets that run's receipt, or fails.
        return self._store(number)

    def _store(self, number: int) -> Receipt:
        """Forecasts cannot wait for a deadline to pass, so near one a large part is subdivided.

        Its first piece keeps its key. A later run with the whole part is therefore told that the
        key is taken, and subdivides it too.
        """
        part = self.parts[number]
        key = f"{self.idempotency_key}/{part.start}" if part.start else self.idempotency_key
        try:
            return self._post(part, key)
        except (DeadlineNear, IdempotencyKeyReused):
            if self.kind != "forecasts" or part.stop - part.start <= limits.SMALL_BATCH_ROWS:
                raise
        self.parts[number : number + 1] = subdivide(part, most_rows=limits.SMALL_BATCH_ROWS)
        return self._post(self.parts[number], key)

    def _post(self, part: Part, key: str | None) -> Receipt:
        """Sends one part. With no idempotency key, it is a dry run."""
        try:
            response = self.connection.request(
                "POST",
                self.path,
                query=part.query if key else {**part.query, "dry_run": True},
                media_type=part.media_type,
                body=part.body,
                idempotency_key=key,
                urgent=self.kind == "forecasts",
            )
        except Refusal as refusal:
            if not (part.start and refusal.faults):
                raise
            faults = [fault.renumbered(part.start.__add__) for fault in refusal.faults]
            raise type(refusal).of(faults) from None
        return parse(Receipt, response.content)

    def _interrupted(self, part: Part, cause: Refusal) -> LoadInterrupted:
        interrupted = LoadInterrupted(
            self._summary(part, in_doubt=isinstance(cause, _IN_DOUBT)),
            cause,
            load=Load(self.study, self.kind, tuple(self.stored)),
            idempotency_key=self.idempotency_key,
            resume=self.store,
        )
        interrupted.add_note(self._how_to_go_on)
        return interrupted

    def _summary(self, part: Part, *, in_doubt: bool) -> str:
        if len(self.parts) == 1:
            return f"The {self.kind} may or may not have been stored."
        said = f"The first {part.start:,} of {self.parts[-1].stop:,} rows are stored"
        return said + (f", and the next {part.stop - part.start:,} may be." if in_doubt else ".")

    @property
    def _how_to_go_on(self) -> str:
        return f"Send the rows again with idempotency_key={self.idempotency_key!r} to finish."

    def _report(self, doing: str, done: int) -> None:
        if self.progress:
            self.progress(f"{doing} {self.kind}", done, self.parts[-1].stop)
