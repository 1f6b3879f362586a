"""A listing, with all its pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Generic, Self, TypeVar, overload

from pydantic import BaseModel

from forecast_ledger.client.frames import TIME_COLUMNS, Tabular, as_times
from forecast_ledger.client.transport.parsing import build
from forecast_ledger.present import terminal
from forecast_ledger.present.columns import repeated
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.results.common import AsOf
from forecast_ledger.records.results.decisions import TradeRow
from forecast_ledger.records.results.listings import LossRow
from forecast_ledger.records.scores import PROBABILITY_SCORES, SCORES
from forecast_ledger.records.sent.amendments import AmendmentRead
from forecast_ledger.records.sent.events import EventRead
from forecast_ledger.records.sent.forecasts import ForecastRead
from forecast_ledger.records.sent.notices import NoticeRead
from forecast_ledger.records.sent.plans import LockedPlan
from forecast_ledger.records.sent.prices import PRICE_FIELDS
from forecast_ledger.records.sent.quantities import QUANTITY_FIELDS
from forecast_ledger.records.sent.resolutions import ResolutionRead
from forecast_ledger.records.sent.studies import StudySummary

Item = TypeVar("Item", bound=BaseModel)

_ROWS_IN_REPR = 30
_PROSE, _PROSE_LENGTH = ("question", "source", "reason", "note", "description"), 80
_NUMBERS = tuple(SCORES)
_SELDOM_SENT = (
    *PRICE_FIELDS,
    *QUANTITY_FIELDS,
    "withdrawn",
    "unit",
    *(s for s in SCORES if s not in PROBABILITY_SCORES),
)
_SHOWN: dict[type[BaseModel], str] = {
    StudySummary: "id title kind mode visibility registered_at",
    LockedPlan: "number primary_score benchmark clip matching lead_times locked_at",
    EventRead: "id state due_at closes_at resolves_at outcome question",
    ForecastRead: "event model probability probabilities quantiles value odds bid ask withdrawn "
    "sealed model_version data_version issued_at",
    AmendmentRead: "event closes_at resolves_at question note reason recorded_at",
    NoticeRead: "kind title description reason recorded_at",
    TradeRow: "rule event origin label side price probability state outcome net",
    ResolutionRead: "event status outcome standing source reason recorded_at",
    LossRow: f"event origin model probability probabilities value outcome {' '.join(SCORES)}",
}
"""The columns worth printing. Frames, CSV and JSON have them all."""


@dataclass(repr=False)
class Table(Tabular, Sequence[Item], Generic[Item]):
    """A sequence of records that prints as a table and turns into a frame.

    It is held by column, and a record is built when it is asked for, so that a million rows can
    become a frame without a million objects.
    """

    kind: type[Item]
    about: dict[str, Any] = field(default_factory=dict)
    """What the server said of the whole listing: `as_of`, `pre_registered` and the like."""
    complete: bool = True
    """False if a `limit` cut it short."""
    _columns: Columns = field(default_factory=dict)

    def __post_init__(self) -> None:
        usual = (name for name in self.kind.model_fields if name not in _SELDOM_SENT)
        self._columns = self._columns or {name: [] for name in usual}

    def add_page(self, rows: list[dict[str, Any]]) -> None:
        # Most studies have none of these, so each gets a column only once a row has it.
        for name in [name for name in _SELDOM_SENT if name in self.kind.model_fields]:
            if name not in self._columns and any(name in row for row in rows):
                self._columns[name] = [None] * len(self)
        for name, column in self._columns.items():
            values = [row.get(name) for row in rows]
            if name in _NUMBERS:
                values = [float(value) if type(value) is str else value for value in values]
            column += values

    @property
    def as_of(self) -> AsOf | None:
        """The moment that every page was as of. Only listings of a study's log have one."""
        return build(AsOf, self.about["as_of"]) if "as_of" in self.about else None

    def where(self, kept: Sequence[bool]) -> Self:
        """The rows for which `kept` is true."""
        columns = {name: list(compress(column, kept)) for name, column in self._columns.items()}
        return replace(self, _columns=columns)

    def to_columns(self) -> Columns:
        return dict(self._columns)

    def to_labelled_columns(self) -> Columns:
        """The columns, plus one for each flag such as `exploratory`, so that a file has it."""
        flags = {name: value for name, value in self.about.items() if isinstance(value, bool)}
        return self._columns | repeated(flags, len(self))

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Item | Self:
        chosen = {name: column[index] for name, column in self._columns.items()}
        if isinstance(index, slice):
            return replace(self, _columns=chosen)
        return build(self.kind, chosen)

    def __str__(self) -> str:
        return self.to_text(_ROWS_IN_REPR)

    __repr__ = __str__

    def to_text(self, most_rows: int | None = None) -> str:
        """The main columns, leaving out those that are empty."""
        shown = {}
        for name in _SHOWN.get(self.kind, " ".join(self._columns)).split():
            values = self._columns.get(name, [])[:most_rows]
            if name in _PROSE:
                values = [
                    v if len(v or "") <= _PROSE_LENGTH else f"{v[:_PROSE_LENGTH]}..."
                    for v in values
                ]
            if any(value is not None for value in values):
                shown[name] = as_times(values) if name in TIME_COLUMNS else values
        said = counted(len(self), "row") + ("" if self.complete else ", and there are more")
        if most_rows is not None and len(self) > most_rows:
            said += f"; the first {most_rows} are shown"
        if self.about.get("pre_registered") is False:
            said += ". Not pre-registered"
        if self.about.get("exploratory"):
            said += ". Exploratory"
        return f"{terminal.grid(shown)}\n\n{said}." if shown else f"{said}."
