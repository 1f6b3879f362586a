"""The kinds of study. What differs between them is in `kinds/`."""

from typing import Literal

StudyKind = Literal["binary", "categorical", "ordinal"]
