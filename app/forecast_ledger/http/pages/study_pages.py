"""The pages of a study, of one of its models and of a pair."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.listings.costliest import OwnForecasts
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages import drawings
from forecast_ledger.http.pages.links import Links
from forecast_ledger.present.html.answer import may_be_luck
from forecast_ledger.present.html.board import board_values, verdict
from forecast_ledger.present.html.rendering import render
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.queries import CalibrationQuery, ComparisonQuery

_TAGS_OFFERED = 200


@dataclass(frozen=True)
class Visit:
    """What the frame of a page needs to know about its reader."""

    here: str
    """The path and query, to come back to after signing in."""
    signed_in: bool


def framed(scope: Scope, visit: Visit) -> Callable[..., str]:
    """Renders a template inside the heading that all of a study's pages share."""
    return partial(
        render, visit=visit, study=scope.snapshot.study, about=scope.header(), links=Links(scope)
    )


def study_page(scope: Scope, visit: Visit) -> str:
    snapshot, decisions = scope.snapshot, drawings.decided(scope)
    return framed(scope, visit)(
        "study",
        **board_values(leaderboard(scope)),
        decisions=decisions,
        traded=[each.rule.id for each in drawings.traded(decisions)],
        view=scope.view,
        forecast_count=snapshot.forecast_count,
        tags=_tags(scope),
    )


def model_page(scope: Scope, visit: Visit, query: CalibrationQuery) -> str:
    found, board = drawings.calibrated(scope, query), leaderboard(scope)
    own = OwnForecasts(scope, query.model)
    row = next((row for row in board.models if row.model == query.model), None)
    versions, version_count = own.versions()
    return framed(scope, visit)(
        "model",
        parameters=drawings.own_parameters(query),
        board=board,
        row=row,
        verdict=row and verdict(row),
        lucky=row and may_be_luck(board, row),
        unranked=next((row for row in board.unranked if row.model == query.model), None),
        calibration=found,
        curves=drawings.curves_by_label(found),
        costliest=own.costliest(),
        versions=versions,
        version_count=version_count,
    )


def pair_page(scope: Scope, visit: Visit, query: ComparisonQuery) -> str:
    found, board = drawings.compared(scope, query), leaderboard(scope)
    labels: list[str | None] = []
    # Murphy diagrams can be laid over each other only if they are of the same origins.
    if found.scope == "board" and found.periods:
        labels = [None]
        if not scope.snapshot.study.binary:
            first = drawings.calibrated(scope, CalibrationQuery(model=query.a))
            labels = list(drawings.curves_by_label(first))
    # Once a study is final, only one of the tests that can be asked for is the registered one.
    unregistered = scope.final and not found.diebold_mariano.confirmatory
    return framed(scope, visit)(
        "pair",
        about=scope.header() | {"exploratory": found.exploratory or unregistered},
        field=len(board.models),
        parameters=drawings.own_parameters(query),
        pair=found,
        names=[*(r.model for r in board.models), *(r.model for r in board.unranked), BENCHMARK],
        labels=labels,
    )


def _tags(scope: Scope) -> list[str]:
    """Some of the filters that would match an event."""
    tags = scope.snapshot.ledger.events.tags
    known = int(tags.codes.values[: scope.snapshot.event_count].max(initial=-1)) + 1
    some = tags.distinct[: min(known, 10 * _TAGS_OFFERED)]
    return sorted({f"{name}:{value}" for each in some for name, value in each.items()})[
        :_TAGS_OFFERED
    ]
