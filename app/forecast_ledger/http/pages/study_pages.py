"""The pages of a study, of one of its models and of a pair."""

import numpy as np

from forecast_ledger.analysis.board.changes import changes
from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.slices import sliced
from forecast_ledger.analysis.listings import announced, event_states
from forecast_ledger.analysis.listings.costliest import OwnForecasts
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.http.pages import drawings, tags
from forecast_ledger.http.pages.events.listing import owed_at
from forecast_ledger.http.pages.forms.view import view_form
from forecast_ledger.http.pages.frame import StudyVisit, framed
from forecast_ledger.http.pages.rows import last_rows
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.present import claims
from forecast_ledger.present.document import Block, Paragraph, Section
from forecast_ledger.present.html.rendering import ROWS
from forecast_ledger.present.sections import board as boards
from forecast_ledger.present.sections import calibration, comparisons, grid, slices, study, trading
from forecast_ledger.present.sections import changes as changes_section
from forecast_ledger.records.asked.queries import CalibrationQuery, ComparisonQuery
from forecast_ledger.records.batches import ModelsQuery, NoticesQuery
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.results.changes import ChangesQuery
from forecast_ledger.records.results.leaderboards import Leaderboard
from forecast_ledger.records.times import NEVER, from_micros

_NOTICES, _CHANGES, _SLICE_ROWS = 20, 25, 25


def study_page(scope: Scope, visit: StudyVisit, by: str | None = None) -> str:
    board = leaderboard(scope)
    rules = [trading.document(drawings.decided(scope))] if scope.plan.decision_rules else []
    notices = announced.notices(scope.snapshot, NoticesQuery(), visit.fetch)
    return framed(scope, visit)(
        "study",
        board=board,
        document=boards.document(board, most=ROWS),
        decisions=[Section(each.title, each.blocks) for each in rules],
        origins=boards.origins(board),
        plan=study.plan_in_brief(board),
        view=scope.view,
        form=view_form(scope),
        forecast_count=scope.snapshot.forecast_count,
        score_parts=drawings.parts_section(scope, board),
        pairs=[grid.section(drawings.paired(scope), board)] if len(board.models) > 2 else [],
        changes=_changes(scope, board),
        by=by,
        tag_names=tags.sliceable(scope.snapshot),
        slices=_slices(scope, by) if by else [],
        notices=last_rows(notices, _NOTICES)[::-1],
        **_to_do(scope.snapshot, visit),
    )


def model_page(scope: Scope, visit: StudyVisit, query: CalibrationQuery) -> str:
    found, board = drawings.calibrated(scope, query), leaderboard(scope)
    own, parameters = OwnForecasts(scope, query.model), drawings.own_parameters(query)
    rows = [row for row in board.models if row.model == query.model]
    blocks: list[Block] = [boards.figures(board, row) for row in rows if row.rank]
    if found.periods:
        title = "Do its forecasts mean what they say?"
        blocks.append(Section(title, calibration.document(found, parameters).blocks))
    versions, version_count = own.versions()
    entrant = announced.models(scope.snapshot, ModelsQuery(model=query.model), visit.fetch)
    return framed(scope, visit)(
        "model",
        parameters=parameters,
        model=query.model,
        ranked=bool(rows),
        claim=claims.of_model(board, found),
        blocks=blocks,
        costliest=own.costliest(visit.fetch),
        entrant=next(iter(last_rows(entrant)), None),
        versions=versions,
        version_count=version_count,
    )


def pair_page(scope: Scope, visit: StudyVisit, query: ComparisonQuery) -> str:
    found, board = drawings.compared(scope, query), leaderboard(scope)
    parameters = drawings.own_parameters(query)
    labels: list[str | None] = []
    # Murphy diagrams can be laid over each other only if they are of the same origins.
    if found.scope == "board" and found.periods:
        labels = [None]
        if not scope.snapshot.study.binary:
            first = drawings.calibrated(scope, CalibrationQuery(model=query.a))
            labels = list(calibration.curves_by_label(first))
    names = [*(row.model for row in board.models), *(row.model for row in board.unranked)]
    document = comparisons.comparison(found, parameters, labels)
    return framed(scope, visit)(
        "pair",
        about=document.about and document.about.model_copy(update={"as_of": scope.snapshot.moment}),
        document=document,
        parameters=parameters,
        names=[*names, BENCHMARK] if scope.plan.has_benchmark else names,
    )


def _changes(scope: Scope, board: Leaderboard) -> list[Block]:
    """What moved a live board in the week up to its last entry."""
    if not (board.pre_registered and board.origins["scored"]):
        return []
    found = changes_section.document(changes(scope, ChangesQuery()), most=_CHANGES)
    said = [Paragraph(text) for text in found.answer or ()]
    return [Section(found.title, [*said, Section("Model by model", found.blocks, folded=True)])]


def _slices(scope: Scope, by: str) -> list[Block]:
    found = sliced(scope, by)
    return [*slices.summary(found).blocks, *slices.boards(found, most=_SLICE_ROWS)]


def _to_do(snapshot: Snapshot, visit: StudyVisit) -> dict[str, object]:
    """How many outcomes are overdue or disputed, and what the reader's models owe."""
    owed = owed_at(snapshot, visit)
    owed = owed[owed != NEVER]
    return {
        "overdue": int(np.count_nonzero(event_states.overdue(snapshot))),
        "disputed": int(np.count_nonzero(event_states.in_state(snapshot, "disputed"))),
        "owed": len(owed),
        "owed_by": from_micros(owed.min()) if len(owed) else None,
    }
