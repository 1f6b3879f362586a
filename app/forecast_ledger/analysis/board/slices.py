"""A board for each value of a tag. They share one level, so slicing finds no winner by luck."""

from dataclasses import replace

import numpy as np

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.sample import tags
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.records import limits
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.slices import Slice, SlicedLeaderboard


def sliced(scope: Scope, by: str) -> SlicedLeaderboard:
    """The slices of a tag that the plan lists are as confirmatory as the whole board is."""
    snapshot, plan, view = scope.snapshot, scope.plan, scope.view
    in_plan = tags.tagged(snapshot, plan.where or {})
    shown = in_plan & tags.tagged(snapshot, tags.parsed(view.tag))
    values, planned = tags.values_of(snapshot, by, shown), by in plan.slices
    if not (values or planned):
        message = f"No event in this view has a tag called '{by}'. Check its name."
        raise Invalid.about("by", Code.UNKNOWN_CHOICE, message)
    if len(values) > limits.SLICES:
        message = (
            f"'{by}' has {len(values):,} values, and at most {limits.SLICES} get a board. "
            "Choose some with `tag`."
        )
        raise Invalid.about("by", Code.TOO_LONG, message)

    # A reader can look at every tag that the plan lists, so all their values are one family.
    names = plan.slices if planned else [by]
    family = sum(len(tags.values_of(snapshot, name, in_plan)) for name in names)
    others = [each for each in view.tag if each.partition(":")[0] != by]

    def of(value: str) -> Scope:
        narrowed = view.model_copy(update={"tag": [*others, f"{by}:{value}"]})
        exploratory = scope.exploratory or not planned
        return replace(scope, view=narrowed, exploratory=exploratory, family=family)

    return SlicedLeaderboard(
        **dict(leaderboard(scope)),
        by=by,
        slices=[Slice(value=value, board=leaderboard(of(value))) for value in values],
        family=family,
        untagged=int(np.count_nonzero(shown & ~tags.tagged(snapshot, {by: values}))),
    )
