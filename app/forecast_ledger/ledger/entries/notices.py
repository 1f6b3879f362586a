"""Publishing, retitling and abandoning a study."""

from __future__ import annotations

from typing import TYPE_CHECKING

from forecast_ledger.ledger.columns import OBJECT_BYTES, Rows
from forecast_ledger.ledger.entries.open_write import OpenWrite
from forecast_ledger.ledger.tables import LogTable
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Conflict
from forecast_ledger.records.sent.notices import Notice
from forecast_ledger.records.sent.studies import Study

if TYPE_CHECKING:
    from forecast_ledger.ledger.state import Ledger


class Notices(LogTable):
    COLUMNS = ("position", "kind", "title", "description")

    def __init__(self, registered: Study) -> None:
        super().__init__()
        self._studies = [registered]
        """The study as registered, and after each notice."""
        self._characters = 0
        self.abandoned: int | None = None
        """The position at which the study was given up."""

    @property
    def nbytes(self) -> int:
        return 8 * OBJECT_BYTES * len(self) + self._characters

    def study_as_of(self, position: int | None = None) -> Study:
        return self._studies[-1 if position is None else self.count_through(position)]

    def _extend(self, rows: Rows) -> None:
        for position, kind, *texts in zip(*(rows[name] for name in self.COLUMNS), strict=True):
            self._studies.append(after_notice(self._studies[-1], kind, *texts))
            self._characters += sum(map(len, filter(None, texts)))
            if kind == "abandon":
                self.abandoned = int(position)


class NoticeWrite(OpenWrite):
    kind = table = "notices"
    record, role, action = Notice, "organiser", "post notices"

    def _new_rows(self, ledger: Ledger, now: int) -> list[int]:
        rows, study = self.rows, ledger.notices.study_as_of()
        is_abandoned = ledger.notices.abandoned is not None
        notices = enumerate(zip(rows["kind"], rows["title"], rows["description"], strict=True))
        new = [
            row
            for row, (kind, *texts) in notices
            if (kind == "abandon" and not is_abandoned)
            or after_notice(study, kind, *texts) != study
        ]
        # An abandoned study may still be published, so that giving up need not hide a result.
        if is_abandoned and any(rows["kind"][row] != "publish" for row in new):
            raise abandoned()
        return new


def abandoned() -> Conflict:
    message = "The study was abandoned, and takes no more writes. Register another."
    return Conflict.about(None, Code.ABANDONED, message)


def after_notice(study: Study, kind: str, title: str | None, description: str | None) -> Study:
    changes = {
        "title": title or study.title,
        "description": description or study.description,
        "visibility": "public" if kind == "publish" else study.visibility,
    }
    return study.model_copy(update=changes)
