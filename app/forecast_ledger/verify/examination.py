"""Everything that `verify` and `audit` both check, as a log goes by once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from cryptography.x509 import Certificate

from forecast_ledger.ledger.appending import Appended
from forecast_ledger.proofs import timestamps
from forecast_ledger.proofs.notes import Checkpoint
from forecast_ledger.proofs.openings import Opening, Stamp
from forecast_ledger.records import limits
from forecast_ledger.records.log import Finding, Unsound
from forecast_ledger.verify.evidence import Evidence, root_of
from forecast_ledger.verify.replay import Replay


class Examination:
    """A fault in an entry ends it, since later ones would be judged by a wrong state."""

    def __init__(
        self, *, at: int, kept: Iterable[Evidence], roots: Sequence[Certificate], to_score: bool
    ) -> None:
        self.replay, self._roots = Replay(at, to_score=to_score), roots
        self._kept = sorted(kept, key=lambda item: item.position, reverse=True)
        self.problems: list[Finding] = []
        self.stamps = self._stamped_size = 0
        self.proven: dict[int, int] = {}
        """For some sizes of the log, when an authority vouches that it had reached them."""

    @contextmanager
    def noting(self, about: str = "") -> Iterator[None]:
        """Records a fault in the block, which it leaves."""
        try:
            yield
        except Unsound as unsound:
            if len(self.problems) < limits.FAULTS_SHOWN:
                self.problems.append(unsound.finding.about(about))

    def add(self, opening: Opening) -> Appended:
        appended = self.replay.add(opening)
        while self._kept and self._kept[-1].position == opening.entry.position:
            kept = self._kept.pop()
            with self.noting(kept.name):
                kept.check(self.replay.ledger, opening)
        return appended

    def add_stamp(self, stamp: Stamp) -> None:
        """A timestamp comes straight after the last entry that it covers."""
        size, stamped = self.replay.size, Checkpoint.parse(stamp.checkpoint)
        if not self._stamped_size < size == stamped.size:
            raise Unsound("bad_timestamp", f"A timestamp of {stamped.size:,} entries is misplaced.")
        if stamped.root != root_of(self.replay.ledger):
            message = f"The first {size:,} entries are not the ones that were timestamped."
            raise Unsound("fork", message)
        self.stamps, self._stamped_size = self.stamps + 1, size
        if self._roots:
            try:
                self.proven[size] = timestamps.existed_by(
                    stamp.checkpoint, stamp.reply, self._roots
                )
            except Unsound as unsound:
                message = (
                    f"After {size:,} entries: {unsound.finding.message} It was changed, or its "
                    "authority's root is not among those given."
                )
                raise Unsound("bad_timestamp", message) from None

    def finish(self) -> None:
        """Call once every entry has been added."""
        self.replay.finish()
        for name, position in {kept.name: kept.position for kept in self._kept[::-1]}.items():
            message = (
                f"It covers {position + 1:,} entries, and the log has only {self.replay.size:,}. "
                "The log's tail was cut off, or this copy of it is the older of the two."
            )
            finding = Finding(code="behind", position=self.replay.size, message=message)
            self.problems.append(finding.about(name))
