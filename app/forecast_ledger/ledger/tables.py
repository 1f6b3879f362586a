"""A study's records as columns, in the order of the log.

Rows are numbered from 0 within their table, and refer to each other by those numbers. Each table
holds just what the rules and the analysis need; `COLUMNS` names the stored columns that is.
Times are microseconds since the Unix epoch.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from itertools import pairwise

import numpy as np
import orjson

from forecast_ledger.ledger.columns import OBJECT_BYTES, Coded, Column, Rows
from forecast_ledger.ledger.prices import Prices
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.records.times import from_micros
from forecast_ledger.scoring.arrays import run_starts

# What stands in an outcome's place. An outcome itself is 0 or 1, or the index of its label.
VOID, DISPUTED, UNRESOLVED = -1, -2, -3

NEVER = np.iinfo(np.int64).max


class LogTable(ABC):
    COLUMNS: tuple[str, ...]

    def __init__(self) -> None:
        self.position = Column(np.int32)

    def __len__(self) -> int:
        return len(self.position)

    def extend(self, rows: Rows) -> None:
        self._extend(rows)
        # Last, because a table's length promises other threads that its rows are complete.
        self.position.extend(rows["position"])

    def count_through(self, position: int) -> int:
        """How many rows the entries up to and including `position` hold."""
        return int(self.position.values.searchsorted(np.int32(position), "right"))

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """An estimate of the memory held."""

    @abstractmethod
    def _extend(self, rows: Rows) -> None: ...


class Entries(LogTable):
    COLUMNS = ("position", "recorded_at", "sent_by")

    def __init__(self) -> None:
        super().__init__()
        self.recorded_at = Column(np.int64)
        self.sent_by = Coded(str)

    @property
    def nbytes(self) -> int:
        return 16 * len(self)

    def _extend(self, rows: Rows) -> None:
        self.recorded_at.extend(rows["recorded_at"])
        self.sent_by.extend(rows["sent_by"])


class Plans(LogTable):
    COLUMNS = ("position", "locked_at", "document")

    def __init__(self) -> None:
        super().__init__()
        self.locked: list[LockedPlan] = []
        self.pool_ids: set[str] = set()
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
            self._bytes += 10 * len(document)


class Events(LogTable):
    COLUMNS = (
        *("position", "id", "closes_at", "resolves_at", "weight"),
        *("outcomes", "tags", "covariates", "fingerprint"),
    )

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.ids: list[str] = []
        self._characters = 0
        self.number_of: dict[str, int] = {}
        self.numbers = Column(np.int32)
        """0, 1, 2 and so on, for all who have something at every event to share."""
        self.closes_at = Column(np.int64)
        self.resolves_at = Column(np.int64)
        self.weight = Column(np.float64)
        self.fingerprint = Column(np.int64)
        self.labels = Coded[list[str]](
            lambda text: orjson.loads(text) if text else study.outcomes or []
        )
        self.width = Column(np.int32)
        """How many probabilities a forecast of the event holds: 1 if it is binary."""
        self._label_widths = Column(np.int32)
        self.tags = Coded[dict[str, str]](lambda text: orjson.loads(text) if text else {})
        self.covariates = Coded[dict[str, float]](lambda text: orjson.loads(text) if text else {})

    @property
    def nbytes(self) -> int:
        coded = self.labels.nbytes + self.tags.nbytes + self.covariates.nbytes
        return (44 + OBJECT_BYTES) * len(self) + self._characters + coded

    def _extend(self, rows: Rows) -> None:
        start = len(self)
        self.numbers.extend(np.arange(start, start + len(rows["id"])))
        self.closes_at.extend(rows["closes_at"])
        self.resolves_at.extend(rows["resolves_at"])
        self.weight.extend(rows["weight"])
        self.fingerprint.extend(rows["fingerprint"])
        self.tags.extend(rows["tags"])
        self.covariates.extend(rows["covariates"])
        self.labels.extend(rows["outcomes"])
        added = self.labels.distinct[len(self._label_widths) :]
        self._label_widths.extend([len(labels) or 1 for labels in added])
        self.width.extend(self._label_widths.values.take(self.labels.codes.values[start:]))
        self.ids.extend(rows["id"])
        self._characters += sum(map(len, rows["id"]))
        self.number_of.update(zip(rows["id"], range(start, len(self.ids)), strict=True))


Version = tuple[str, str, str]
"""A model, its version and its data's version."""


class Versions(LogTable):
    """Each distinct version is held once, so that a forecast's row is only numbers."""

    COLUMNS = ("position", "model", "model_version", "data_version")

    def __init__(self) -> None:
        super().__init__()
        self.all: list[Version] = []
        self.number_of: dict[Version, int] = {}
        self.model = Coded(str)
        self.model_version = Coded(str)

    @property
    def nbytes(self) -> int:
        return 3 * OBJECT_BYTES * len(self) + self.model.nbytes + self.model_version.nbytes

    def _extend(self, rows: Rows) -> None:
        added = list(zip(rows["model"], rows["model_version"], rows["data_version"], strict=True))
        self.model.extend(rows["model"])
        self.model_version.extend(rows["model_version"])
        self.all.extend(added)
        self.number_of.update(zip(added, range(len(self), len(self.all)), strict=True))


class Forecasts(LogTable):
    COLUMNS: tuple[str, ...] = ("position", "event", "version", "probability", "probabilities")

    def __init__(self, study: Study, events: Events, versions: Versions) -> None:
        super().__init__()
        self._binary, self._events, self._versions = study.binary, events, versions
        self.event = Column(np.int32)
        self.version = Column(np.int32)
        self.issued_at = Column(np.int64)
        """Empty in a live study, where a forecast is issued when its entry is recorded."""
        if not study.live:
            self.COLUMNS += ("issued_at",)
        self.probabilities = Column(np.float64)
        """All the probabilities, end to end: as sent, or as prices imply them."""
        self.prices = Prices()
        self.start = Column(np.int64)
        """Where each forecast's probabilities start. Empty if binary: that is its number."""
        self.of_model = defaultdict[str, Column[np.int32]](lambda: Column(np.int32))

    @property
    def nbytes(self) -> int:
        wide = len(self.issued_at) + len(self.probabilities) + len(self.start)
        return 16 * len(self) + 8 * wide + self.prices.nbytes

    def _extend(self, rows: Rows) -> None:
        first = len(self)
        self.event.extend(rows["event"])
        self.version.extend(rows["version"])
        if "issued_at" in self.COLUMNS:
            self.issued_at.extend(rows["issued_at"])
        if self._binary:
            self._extend_binary(first, rows)
        else:
            self._extend_by_label(first, rows["probabilities"])
        self._index_by_model(first)

    def _extend_binary(self, first: int, rows: Rows) -> None:
        self.probabilities.extend(rows["probability"])
        if any(texts := rows.get("probabilities", ())):
            for places, implied in self.prices.extend(first, texts):
                self.probabilities.values[first + places] = implied[:, 0]

    def _extend_by_label(self, first: int, texts: list[str]) -> None:
        widths = self._events.width.values[self.event.values[first:]]
        starts = len(self.probabilities) + np.cumsum(widths) - widths
        self.start.extend(starts)
        joined = ",".join(text[1:-1] for text in texts)
        if priced := ":" in joined:
            joined = ",".join(
                ",".join("0" * width) if text[0] == "{" else text[1:-1]
                for text, width in zip(texts, widths.tolist(), strict=True)
            )
        self.probabilities.extend(orjson.loads(f"[{joined}]"))
        for places, implied in self.prices.extend(first, texts) if priced else ():
            self.probabilities.values[starts[places, None] + np.arange(implied.shape[1])] = implied

    def _index_by_model(self, first: int) -> None:
        models = self._versions.model
        # Sixteen bits hold every model a study may have, and numpy sorts them in linear time.
        codes = models.codes.values.take(self.version.values[first:]).astype(np.uint16)
        order = codes.argsort(kind="stable")
        codes, numbers = codes.take(order), order.astype(np.int32) + first
        for start, stop in pairwise([*run_starts(codes).tolist(), len(codes)]):
            self.of_model[models.distinct[codes[start]]].extend(numbers[start:stop])


class Resolutions(LogTable):
    COLUMNS = ("position", "event", "status", "outcome", "known_at", "fingerprint")

    def __init__(self) -> None:
        super().__init__()
        self.event = Column(np.int32)
        self.outcome = Column(np.int16)
        self.known_at = Column(np.int64)
        self.fingerprint = Column(np.int64)
        self.latest: dict[int, int] = {}
        """The latest resolution of each event that has one."""

    @property
    def nbytes(self) -> int:
        return (26 + OBJECT_BYTES // 2) * len(self)

    def _extend(self, rows: Rows) -> None:
        first = len(self)
        in_place = {"void": VOID, "disputed": DISPUTED}
        stated = zip(rows["status"], rows["outcome"], strict=True)
        self.outcome.extend([in_place.get(status, outcome) for status, outcome in stated])
        self.known_at.extend([NEVER if at is None else at for at in rows["known_at"]])
        self.fingerprint.extend(rows["fingerprint"])
        self.event.extend(rows["event"])
        events = self.event.values[first:].tolist()
        self.latest.update(zip(events, range(first, len(self.event)), strict=True))
