"""All that differs between kinds of study."""

from forecast_ledger.kinds.binary import Binary
from forecast_ledger.kinds.categorical import Categorical, Ordinal
from forecast_ledger.kinds.kind import Kind
from forecast_ledger.kinds.point import Point
from forecast_ledger.kinds.quantile import Quantile
from forecast_ledger.kinds.sample import Sample
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.records.study_kinds import StudyKind

_KINDS: dict[StudyKind, type[Kind]] = {
    "binary": Binary,
    "categorical": Categorical,
    "ordinal": Ordinal,
    "quantile": Quantile,
    "sample": Sample,
    "point": Point,
}


def kind_of(study: Study) -> Kind:
    return _KINDS[study.kind](study)
