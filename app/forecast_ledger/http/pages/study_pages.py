"""The pages of a study, of one of its models and of a pair."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.listings.costliest import OwnForecasts
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages import drawings
from forecast_ledger.http.pages.links import Links
from forecast_ledger.present import claims
from forecast_ledger.present.document import Block, Section
from forecast_ledger.present.html.rendering import ROWS, render
from forecast_ledger.present.sections import board as boards
from forecast_ledger.present.sections import calibration, comparisons, study, trading
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.queries import CalibrationQuery, ComparisonQuery
from forecast_ledger.records.results.common import Result

_TAGS_OFFERED = 200


@dataclass(frozen=True)
class Visit:
    """What the frame of a page needs to know about its reader."""

    here: str
    """The path and query, to come back to after signing in."""
    signed_in: bool


def framed(scope: Scope, visit: Visit) -> Callable[..., str]:
    """Renders a template inside the heading that all of a study's pages share."""
    links = Links(scope)
    return partial(
        render,
        visit=visit,
        study=scope.snapshot.study,
        about=Result.model_construct(**scope.header()),
        links=links,
        source=lambda chart: links.chart(chart.link.name, **chart.link.parameters),
    )


def study_page(scope: Scope, visit: Visit) -> str:
    board = leaderboard(scope)
    rules = [trading.document(drawings.decided(scope))] if scope.plan.decision_rules else []
    return framed(scope, visit)(
        "study",
        board=board,
        document=boards.document(board, most=ROWS),
        decisions=[Section(each.title, each.blocks) for each in rules],
        origins=boards.origins(board),
        plan=study.plan_in_brief(board),
        view=scope.view,
        forecast_count=scope.snapshot.forecast_count,
        tags=_tags(scope),
    )


def model_page(scope: Scope, visit: Visit, query: CalibrationQuery) -> str:
    found, board = drawings.calibrated(scope, query), leaderboard(scope)
    own, parameters = OwnForecasts(scope, query.model), drawings.own_parameters(query)
    rows = [row for row in board.models if row.model == query.model]
    blocks: list[Block] = [boards.figures(board, row) for row in rows if row.rank]
    if found.periods:
        title = "Do its probabilities mean what they say?"
        blocks.append(Section(title, calibration.document(found, parameters).blocks))
    versions, version_count = own.versions()
    return framed(scope, visit)(
        "model",
        parameters=parameters,
        model=query.model,
        ranked=bool(rows),
        claim=claims.of_model(board, found),
        blocks=blocks,
        costliest=own.costliest(),
        versions=versions,
        version_count=version_count,
    )


def pair_page(scope: Scope, visit: Visit, query: ComparisonQuery) -> str:
    found, board = drawings.compared(scope, query), leaderboard(scope)
    parameters = drawings.own_parameters(query)
    labels: list[str | None] = []
    # Murphy diagrams can be laid over each other only if they are of the same origins.
    if found.scope == "board" and found.periods:
        labels = [None]
        if not scope.snapshot.study.binary:
            first = drawings.calibrated(scope, CalibrationQuery(model=query.a))
            labels = list(calibration.curves_by_label(first))
    document = comparisons.comparison(found, parameters, labels)
    return framed(scope, visit)(
        "pair",
        about=document.about and document.about.model_copy(update={"as_of": scope.snapshot.moment}),
        document=document,
        parameters=parameters,
        names=[*(r.model for r in board.models), *(r.model for r in board.unranked), BENCHMARK],
    )


def _tags(scope: Scope) -> list[str]:
    """Some of the filters that would match an event."""
    tags = scope.snapshot.ledger.events.tags
    known = int(tags.codes.values[: scope.snapshot.event_count].max(initial=-1)) + 1
    some = tags.distinct[: min(known, 10 * _TAGS_OFFERED)]
    return sorted({f"{name}:{value}" for each in some for name, value in each.items()})[
        :_TAGS_OFFERED
    ]
