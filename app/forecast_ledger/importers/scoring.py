"""`forecast_ledger.score`: a leaderboard from files or a data frame, with no server."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, PrivateAttr

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.client import replies
from forecast_ledger.importers.admission import snapshot_of
from forecast_ledger.importers.history import History
from forecast_ledger.importers.hubverse.hub import Progress
from forecast_ledger.importers.options import (
    NAMES,
    Options,
    naming_options,
    read_history,
    registration,
)
from forecast_ledger.importers.table.advice import Unsettled
from forecast_ledger.present.document import Document
from forecast_ledger.present.sections.board import document as board_document
from forecast_ledger.present.terminal import printable, text
from forecast_ledger.records.asked.queries import CalibrationQuery, ComparisonQuery, View
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import BENCHMARK
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.reports import Reproduction
from forecast_ledger.records.times import format_instant, to_micros
from forecast_ledger.records.validation import validate

Reply = TypeVar("Reply", bound=BaseModel)

_REPEATABLE = ("where", "void", "missing", "round", "columns")
_CROWD, _FEW_EVENTS = 20, 10
_NO_HORIZON = "For verdicts, say when outcomes fell due: --horizon, such as P1D, or --resolves."
_GAPS = "To rank models with gaps, lower --min-coverage, and perhaps add --matching pairwise."
_UNTIMED_OUTCOMES = (
    "The files do not say when outcomes became known, so forecasts are scored until the close. If "
    "some came sooner, send the history to a study, with each resolution's `known_at`."
)


class ScoredFiles(replies.Leaderboard):
    """The client's leaderboard, with the study behind it kept in memory."""

    _scope: Scope = PrivateAttr()
    _notes: list[str] = PrivateAttr()

    @property
    def notes(self) -> list[str]:
        """What was assumed or left out in reading the files."""
        return self._notes

    @property
    def scope(self) -> Scope:
        return self._scope

    def document(self) -> Document:
        """Every ranked model, but only the first of a crowd that is not ranked."""
        crowded = len(self.unranked) > _CROWD
        whole = board_document(self, most=max(len(self.models), _CROWD) if crowded else None)
        return replace(whole, withheld=None)  # No server holds the origins to list.

    def __str__(self) -> str:
        return "\n".join([text(self.document()), "", *map(printable, self.notes)]).rstrip()

    def _repr_html_(self) -> str:
        """For a notebook."""
        from forecast_ledger.present.html.rendering import render

        return render("notebook", document=self.document(), notes=self.notes, links=None)

    def compare(self, a: str, b: str = BENCHMARK, **options: Any) -> replies.Comparison:
        """Whether one model is better than another, with the options of `Client.compare`."""
        from forecast_ledger.analysis.comparison.pair import comparison

        if self.verdicts is None:  # A test has to allow for outcomes that overlap.
            raise Invalid.about(None, Code.MISSING, _NO_HORIZON)
        query = validate(ComparisonQuery, {"a": a, "b": b, **options})
        return _as(replies.Comparison, comparison(Scope.of(self._scope.snapshot, query), query))

    def calibration(self, model: str, **options: Any) -> replies.Calibration:
        """Whether a model's probabilities mean what they say, as `Client.calibration` gives it."""
        from forecast_ledger.analysis.calibration.decomposition import calibration

        query = validate(CalibrationQuery, {"model": model, **options})
        return _as(replies.Calibration, calibration(Scope.of(self._scope.snapshot, query), query))

    def report(self, command: str | None = None) -> replies.Report:
        """The board, and all that is needed to judge it. It cites `command` as its source."""
        from forecast_ledger.analysis.report.assembly import report

        commands = [command] if command else []
        reproduction = Reproduction(checkpoint=None, verifier_key=None, commands=commands)
        return _as(replies.Report, report(self._scope, reproduction, verdicts=bool(self.verdicts)))


def score(
    data: Any, /, *, at: datetime | str | None = None, progress: Progress = iter, **options: Any
) -> ScoredFiles:
    """Ranks the models in a pandas or polars frame, or in a path or a list of paths.

    The keywords are the options of `forecast-ledger score`, with underscores for hyphens:

        board = score("rain.csv", outcome="mm > 0.2", models=["emos", "raw"], horizon="P1D")
        board.compare("emos", "raw")

    `events` is a path or a frame, and `columns` may be a dict of lists. `progress` wraps the list
    of files as they are read, as `tqdm` does. Raises `Refusal`, which says what to change.
    """
    with naming_options():
        instant = validate(View, {"at": at}).at
    options = {"timezone": "UTC", **_as_given(options), "needs_outcomes": True}
    history, plan = read_history(_sources(data), options, progress)
    _require_scorable(history)
    notes = history.notes
    if history.at and not instant:
        notes.append(f"Scored as of {format_instant(history.at)}, when the files' outcomes end.")
    study = registration("files", history, plan)
    snapshot = snapshot_of(history, study, at=to_micros(instant) if instant else history.at)
    if early := int((history.resolved["resolves_at"] > snapshot.at).sum()):
        outcomes = counted(early, "outcome")
        notes.append(f"Not scored: {outcomes} not yet due. To score as of a later time, use --at.")

    scope = Scope.of(snapshot, View())
    board = _as(ScoredFiles, leaderboard(scope, verdicts=history.has_horizon))
    board._scope, board._notes = scope, notes
    sparse = sum(row.reason == "low_coverage" for row in board.unranked)
    unmatched = board.origins["unmatched"] and not board.origins["scored"]
    if (sparse > _CROWD and not board.models) or (unmatched and len(board.models) > _CROWD):
        raise _too_sparse(board, len(board.models) + sparse)
    notes += [_NO_HORIZON] * (not history.has_horizon) + [_GAPS] * bool(sparse)
    notes += [_UNTIMED_OUTCOMES] * study.plan.time_averaged
    return board


def _too_sparse(board: ScoredFiles, count: int) -> Invalid:
    """Advises a coverage at which one lucky answer cannot top the board."""
    events = board.origins["scored"] + board.origins["unmatched"]
    shares = sorted(
        [m.coverage or 0 for m in board.models] + [m.coverage or 0 for m in board.unranked]
    )
    least = min((_FEW_EVENTS - 0.5) / max(events, 1), 0.95 * shares[-_CROWD])
    options = {"matching": "pairwise", "min_coverage": f"{least:.2g}"}
    message = (
        f"The {count:,} models share too few events to be compared on one sample. To compare each "
        f"two on the events that they share, add --matching pairwise --min-coverage {least:.2g}"
    )
    return Unsettled.with_options(Code.NOT_RANKED, message, options)


def _as(reply: type[Reply], result: BaseModel) -> Reply:
    return reply.model_construct(**dict(result))


def _sources(data: Any) -> list[Any]:
    paths = data if isinstance(data, list | tuple) else [data]
    if paths and all(isinstance(path, str | PathLike) for path in paths):
        return [Path(path).expanduser() for path in paths]
    return [data]


def _as_given(options: Options) -> Options:
    """The keywords as the command would have passed them."""
    if unknown := sorted(options.keys() - NAMES):
        raise TypeError(f"score() has no option {unknown[0]!r}. It has {', '.join(sorted(NAMES))}.")
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & _REPEATABLE:
        value = given[name]
        if not isinstance(value, dict):
            several = isinstance(value, Iterable) and not isinstance(value, str)
            given[name] = list(map(str, value if several else [value]))
    if "events" in given:
        [given["events"]] = _sources(given["events"])
    return given


def _require_scorable(history: History) -> None:
    if history.forecasts.is_empty():
        message = " ".join(["The files hold no forecast to score.", *history.notes])
        raise Invalid.about(None, Code.NO_PROBABILITIES, message)
    if not history.events["outcome"].count():
        advice = "For a hub, name its folder; for ForecastBench, add the resolution set."
        message = " ".join(["The files hold no outcome.", *history.notes, advice])
        raise Invalid.about(None, Code.MISSING, message)
