"""Every limit on what a request may hold. `docs/reference/limits.md` lists them for users."""

from typing import NamedTuple


class Shares(NamedTuple):
    """How much of something a server process holds in all, for one study, and for one key."""

    process: int
    study: int
    key: int
    little: int
    """A key that holds no more than this is let in even when others have filled the rest."""


HEAD_BYTES = 64 * 1024
BODY_BYTES = 64 * 1024 * 1024
BODY_DEPTH = 8
BODY_VALUES = 8_000_000
CSV_BYTES = 16 * 1024 * 1024
CSV_VALUES = 2_000_000
BODY_CONTAINERS = 1_000_000
ROWS = 100_000
RECORD_BYTES = 4 * 1024 * 1024
ENTRY_BYTES = 128 * 1024 * 1024
SMALL_BATCH_ROWS = 5_000
PROMPT_BODY_BYTES = 1024 * 1024
ROW_VALUES = 50_000
DOCUMENT_BYTES = 1024 * 1024
IDEMPOTENCY_KEY_LENGTH = 255
READS = Shares(process=1_024, study=512, key=256, little=4)
HELD_BYTES = Shares(process=256 << 20, study=160 << 20, key=96 << 20, little=1 << 20)
AT_ONCE_PER_KEY = 2
AT_ONCE_PER_STUDY = 3
DOWNLOADS = 8
KEYLESS_DOWNLOADS = 5
DOWNLOAD_WAIT_SECONDS = 5
STALL_SECONDS = 60
STALL_BYTES = 64 * 1024
PIPELINED_REQUESTS = 128

NAME_LENGTH = 500
TEXT_LENGTH = 20_000
URL_LENGTH = 2_000
OUTCOMES = 1_000
LEVELS = 199
SAMPLES = 10_000
QUANTITY = 1e100
TAGS = 50
COVARIATES = 50
AMENDMENTS = 100
MAGNITUDE = 1e12

PLANS = 100
ROSTER = 10_000
LEAD_TIMES = 100
TAG_VALUES = 1_000
SLICES = 100
COMBINATIONS = 50
DECISION_RULES = 50
DURATION_DAYS = 36_500
FIRST_YEAR = 1000
LAST_YEAR = 8999

PAGE = 10_000
PAGE_BYTES = 16 * 1024 * 1024
FAULTS_SHOWN = 100
