"""What `verify` and `audit` report."""

from pydantic import Field

from forecast_ledger.records.fields import Reply
from forecast_ledger.records.log import Finding
from forecast_ledger.records.results.common import Caveat
from forecast_ledger.records.results.decisions import Decisions
from forecast_ledger.records.results.leaderboards import Leaderboard
from forecast_ledger.records.times import ReplyInstant


class Exported(Reply):
    """What an intact export holds."""

    study: str
    origin: str
    size: int
    root: str
    at: ReplyInstant = Field(description="The instant that the export is signed as being of.")
    opened: int = Field(description="Forecasts whose rows are in the export.")
    sealed: int = Field(description="Forecasts whose events were still open at that instant.")
    kept: list[str] = Field(description="The checkpoints and receipts that the log agrees with.")


class Timeliness(Reply):
    """What outside timestamps prove about the board's forecasts."""

    timestamps: int
    checked: bool = Field(description="An authority's root was given.")
    scored: int
    proven: int = Field(description="Scored forecasts that existed by the origin they count at.")


class Verification(Reply):
    """An export with a problem gets no board."""

    ok: bool
    problems: list[Finding]
    warnings: list[Caveat] = Field(default_factory=list)
    export: Exported | None = None
    timeliness: Timeliness | None = None
    leaderboard: Leaderboard | None = None
    decisions: Decisions | None = Field(None, description="If the plan has decision rules.")


class StudyAudit(Reply):
    study: str
    ok: bool
    problems: list[Finding]
    size: int = Field(description="How many entries were replayed.")
    signed: int = Field(description="How many of them a checkpoint outside the database covers.")
    timestamps: int


class Audit(Reply):
    ok: bool
    problems: list[Finding] = Field(description="Those that belong to no one study.")
    studies: list[StudyAudit]
