"""The commented TOML file that a study starts from."""

from pathlib import Path
from string import Template

from forecast_ledger.records.study_kinds import OUTCOME_FORMS, StudyKind

_OUTCOMES = """\
# The labels, from lowest to highest if ordinal. Leave this out if each event lists its own.
outcomes = ["low", "middle", "high"]
"""
_UNIT = '# unit = "admissions"\n'
_LEVELS = """\
# Every forecast gives its quantiles at just these levels.
levels = [0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975]
"""
_OF_PROBABILITIES = """\
# brier, log, or in an ordinal study rps. It decides the ranks; the others are shown too.
primary_score = "$score"

# What a model has to beat. The other kinds are:
#   { kind = "constant", probability = 0.3 }   (with labels: probabilities = { low = 0.3, ... })
#   { kind = "base_rate", window = 365, by = "site" }   (window and by are optional)
#   { kind = "model", model = "climatology" }
benchmark = { kind = "uniform" }

# For log loss, the outcome's probability is held within [clip, 1 - clip].
# With clip = "none", a forecast of 0 for what happens has infinite loss.
clip = 1e-6
"""
_OF_QUANTITIES = """\
# It decides the ranks. For quantiles: wis. For points: squared_error or absolute_error.
# For samples: crps, or fair_crps if you can trust them to be independent draws.
primary_score = "$score"

# What a model has to beat: here, the latest outcome. Add by = "place" to follow each value of a
# tag apart. The other kinds are:
#   { kind = "constant", value = 0 }   (or quantiles = { "0.5" = 20, ... }, or samples = [...])
#   { kind = "base_rate", window = 52, by = "place" }   (window and by are optional)
#   { kind = "model", model = "climatology" }
benchmark = { kind = "persistence" }

# log1p or sqrt keeps large places from deciding the board. Negative values then count as 0.
# transform = "log1p"

# A forecast or an outcome beyond these ends counts as the nearer one, which bounds every loss.
# range = [0, 100000]
"""
_BY_KIND: dict[StudyKind, tuple[str, str]] = {
    "binary": ("", "brier"),
    "categorical": (_OUTCOMES, "brier"),
    "ordinal": (_OUTCOMES, "rps"),
    "quantile": (_LEVELS + _UNIT, "wis"),
    "sample": (_UNIT, "crps"),
    "point": (_UNIT, "squared_error"),
}
"""What else defines such a study, and its score."""


def starter(id: str, kind: StudyKind, *, retrospective: bool) -> str:
    (definition, score), numeric = _BY_KIND[kind], OUTCOME_FORMS[kind] == "number"
    if score == "crps" and retrospective:
        score = "fair_crps"  # Only in a live contest could anyone pick samples to exploit it.
    return Template(Path(__file__).with_name("starter.toml").read_text("utf-8")).substitute(
        id=id,
        kind=kind,
        definition=definition,
        mode="retrospective" if retrospective else "live",
        scoring=Template(_OF_QUANTITIES if numeric else _OF_PROBABILITIES).substitute(score=score),
        pools="linear or, but for samples, median" if numeric else "linear or log_odds",
    )
