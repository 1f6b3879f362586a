"""Random studies, full of gaps, voids, ties and infinite losses, at any moment of their lives."""

from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from forecast_ledger.analysis.report.assembly import report
from forecast_ledger.http.pages import study_pages
from forecast_ledger.http.pages.frame import StudyVisit
from forecast_ledger.http.pages.report import report_page
from forecast_ledger.records.asked.queries import CalibrationQuery, ComparisonQuery
from forecast_ledger.records.results.reports import Reproduction
from tests.analysis.test_any_study import scope_at
from tests.support.simulated.random_studies import HOURS, RandomStudy


def blank_texts(table, columns, rows):
    """These studies are in memory alone, which holds no questions."""
    return {column: [""] * len(rows) for column in columns}


VISIT = StudyVisit("/", None, blank_texts, revoked=lambda snapshot: ())
NO_LOG = Reproduction(checkpoint=None, verifier_key=None, commands=[])


@settings(max_examples=settings().max_examples // 8)
@given(st.integers(0, 10**9), st.sampled_from([9.5, 18.5, HOURS + 9]))
def test_every_page_says_what_kind_of_view_it_is_and_shows_no_nan(seed, hours):
    scope = scope_at(RandomStudy(Random(seed)), hours)
    model = [*scope.snapshot.models, "@benchmark"][0]
    for page in (
        study_pages.study_page(scope, VISIT),
        study_pages.model_page(scope, VISIT, CalibrationQuery(model=model)),
        study_pages.pair_page(scope, VISIT, ComparisonQuery(a="@benchmark", b=model)),
        report_page(scope, report(scope, NO_LOG)),
    ):
        assert ('class="stamp retrospective"' in page) != scope.snapshot.study.live
        assert "nan%" not in page
        assert ">nan<" not in page
