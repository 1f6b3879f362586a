"""What the ledger answers about a study's log, and what checking one finds."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from forecast_ledger.records.fields import Reply
from forecast_ledger.records.refusals import Refusal
from forecast_ledger.records.times import ReplyInstant


class CannotSign(Refusal):
    """The server lacks the ledger's key, or its database has lost entries that it has signed."""

    status, code = 409, "cannot_sign"


class LogIdentity(Reply):
    """What a reader must keep in order to check the log later."""

    origin: str = Field(description="The log's name: the first line of its checkpoints.")
    verifier_key: str = Field(description="The public key, as `verify --key` takes it.")
    abandoned: list[str] = Field(
        [], description="The last checkpoint of each earlier log that lost entries, oldest first."
    )


class Timestamping(Reply):
    enabled: bool = Field(description="This server has a timestamp authority.")
    size: int = Field(description="How many entries the latest timestamp covers.")
    stamped_at: ReplyInstant | None = Field(
        description="When those entries are proven to exist by."
    )
    problem: str | None = Field(description="Why the last request to the authority failed.")


class LogStatus(LogIdentity):
    """How far a study's log has come, and whether it is being signed and timestamped."""

    size: int
    signing_problem: str | None = Field(description="Why this server cannot sign the log.")
    timestamps: Timestamping


class ProofQuery(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    size: int | None = Field(None, ge=1, description="By default, the log's size now.")


class InclusionQuery(ProofQuery):
    position: int = Field(ge=0)


class InclusionProof(Reply):
    """That an entry is in the tree of a given size."""

    position: int
    size: int
    entry: str = Field(description="The entry's exact text.")
    hashes: list[str] = Field(description="In base64, lowest in the tree first.")


class ConsistencyQuery(ProofQuery):
    old: int = Field(ge=1, description="The size of the earlier tree.")


class ConsistencyProof(Reply):
    """That the tree of a given size starts with an earlier one."""

    old: int
    size: int
    hashes: list[str] = Field(description="In base64, lowest in the tree first.")


FindingCode = Literal[
    "malformed",
    "truncated",
    "bad_signature",
    "out_of_order",
    "entry_altered",
    "rows_altered",
    "time_backwards",
    "rule_broken",
    "unopened",
    "bad_instant",
    "wrong_root",
    "fork",
    "behind",
    "receipt_mismatch",
    "bad_timestamp",
    "derived_altered",
    "stray_rows",
    "wrong_key",
]


class Finding(Reply):
    """Something that is wrong with a log."""

    code: FindingCode
    position: int | None = Field(description="The first entry at fault, where that can be told.")
    message: str

    def __str__(self) -> str:
        place = "" if self.position is None else f"Entry {self.position}: "
        # A message may quote a hostile file, and is shown in a terminal.
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in self.message)
        return f"{place}{shown} ({self.code})"

    def about(self, name: str) -> "Finding":
        return self.model_copy(update={"message": f"{name}: {self.message}"}) if name else self


class Unsound(Exception):
    """A log, or a proof about one, does not hold."""

    def __init__(self, code: FindingCode, message: str, position: int | None = None) -> None:
        self.finding = Finding(code=code, position=position, message=message)
        super().__init__(str(self.finding))
