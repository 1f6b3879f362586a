"""Every pair of ranked models, with p-values adjusted for how many pairs there are."""

import math

from forecast_ledger.analysis.board.leaderboard import board_losses
from forecast_ledger.analysis.board.verdicts import BoardTests
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.losses import ranking
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records.results.comparisons import PairRow, PairTable
from forecast_ledger.scoring.inference.model_sets import holm


def pair_table(scope: Scope, panel: Panel | None = None) -> PairTable:
    """Give the scope's `panel` if it is at hand."""
    panel, score = panel or Panel(scope), scope.plan.primary_score
    by_period, count = board_losses(panel), len(panel.ranked)
    means = {model: by_period.mean(by_period.of(model), score) for model in panel.ranked}
    ranks = ranking.ranks(means)
    listed = sorted(means, key=lambda model: (ranks.get(model, 0), model))
    places = {model: place for place, model in enumerate(listed)}
    tests = BoardTests(panel, by_period, listed[0] if ranks else None)
    found, family = tests.found, math.comb(tests.field, 2)
    adjusted = found.p_values.copy()
    adjusted[count:] = holm(found.p_values[count:], family)

    rows = []
    for place, pair in enumerate(tests.pairs[count:], count):
        a, b = sorted(pair, key=places.__getitem__)
        interval = found.interval(place)
        if interval and a != pair[0]:
            interval = -interval[1], -interval[0]
        decided = adjusted[place] <= scope.plan.alpha
        row = PairRow(
            a=a,
            b=b,
            mean_difference=ranking.difference(means[a], means[b]),
            interval=interval,
            p_value=found.p_value(place),
            adjusted_p_value=found.p_value(place, adjusted),
            better=pair[int(found.b_leads[place])] if decided else None,
            reason=found.reasons[place],
        )
        rows.append(row)
    return PairTable(
        **scope.header(),
        **tests.method.model_dump(include={"kind", "method", "confirmatory"}),
        score=score,
        family=family,
        complete=tests.method.all_pairs,
        pairs=sorted(rows, key=lambda row: (places[row.a], places[row.b])),
    )
