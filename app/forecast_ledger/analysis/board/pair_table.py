"""Every pair of ranked models, with p-values adjusted for how many pairs there are."""

from forecast_ledger.analysis.board.board_tests import BoardTests
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.inference.design import registered_method
from forecast_ledger.analysis.losses import ranking
from forecast_ledger.analysis.losses.standings import board_standings
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.results.comparisons import PairRow, PairTable


def pair_table(scope: Scope, panel: Panel | None = None) -> PairTable:
    """Give the scope's `panel` if it is at hand."""
    panel, score = panel or Panel(scope), scope.plan.primary_score
    ranks = ranking.ranks(board_standings(panel).order(score))
    listed = sorted(panel.ranked, key=lambda model: (ranks.get(model, 0), model))
    places = {model: place for place, model in enumerate(listed)}
    tests = BoardTests(panel, listed[0] if ranks else None)
    claims, found = tests.claims, tests.claims.found

    rows = []
    for place, pair in enumerate(claims.pairs[tests.count :], tests.count):
        a, b = sorted(pair, key=places.__getitem__)
        estimate, interval = found.estimate(place), found.interval(place)
        if a != pair[0]:
            estimate, interval = estimate and -estimate, interval and (-interval[1], -interval[0])
        row = PairRow(
            **dict(claims.claim(place)),
            a=a,
            b=b,
            mean_difference=estimate,
            interval=interval,
            p_value=found.p_value(place),
            adjusted_p_value=claims.adjusted_p_value(place),
            reason=found.reason(place),
        )
        rows.append(row)
    return PairTable(
        **scope.header(),
        kind="fixed_sample" if scope.fixed else "anytime",
        method=registered_method(scope),
        confirmatory=scope.primary,
        score=score,
        family=tests.family,
        complete=tests.complete,
        pairs=sorted(rows, key=lambda row: (places[row.a], places[row.b])),
    )
