"""The kinds of study. What differs between them is in `kinds/`."""

from typing import Literal

StudyKind = Literal["binary", "categorical", "ordinal", "quantile", "sample", "point"]
OutcomeForm = Literal["yes_or_no", "label", "number"]

OUTCOME_FORMS: dict[StudyKind, OutcomeForm] = {
    "binary": "yes_or_no",
    "categorical": "label",
    "ordinal": "label",
    "quantile": "number",
    "sample": "number",
    "point": "number",
}
"""All that a reader of tables needs to know of a kind. The client has no `kinds/` to ask."""
