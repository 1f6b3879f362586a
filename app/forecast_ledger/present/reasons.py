"""Why a figure is missing, in the words that printed results, reports and pages all use."""

_REASONS = {
    "no_data": "nothing has been scored",
    "infinite_loss": "a loss is infinite",
    "identical": "the losses are identical",
    "insufficient_data": "too few periods",
    "zero_variance": "the difference never varies",
    "negative_variance": "the estimate of the variance is negative",
    "unbounded_loss": "log loss with no clip has no bound",
    "overlap_exceeded": "more periods overlap than the plan allows",
    "zero_reference_loss": "the benchmark's loss is 0",
    "not_decomposable": "this score does not split that way",
    "too_many_classes": "there are too many labels, so ask for one outcome",
    "too_many_bins": "there are too many to list",
    "not_requested": "it is not known when outcomes fell due",
}
_BY_KIND = {
    # An anytime verdict waits for a whole period, though the board scores each origin at once.
    ("anytime", "no_data"): "no period has closed with all its outcomes in",
    ("profit", "no_data"): "no period has ended and settled",
    ("profit", "identical"): "the trades are the same",
}


def why(reason: str | None, kind: str = "fixed_sample") -> str:
    """`kind` is the kind of verdict that is missing, or `profit`."""
    if reason is None:
        return ""
    return _BY_KIND.get((kind, reason)) or _REASONS.get(reason) or reason.replace("_", " ")
