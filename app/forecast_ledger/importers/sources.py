"""Tells what kind of files a user has named, and reads them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from forecast_ledger.importers.documents import read_json
from forecast_ledger.importers.forecastbench import rounds
from forecast_ledger.importers.history import History
from forecast_ledger.importers.hubverse import files as hub_files
from forecast_ledger.importers.hubverse import hub
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table import forecasts
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.file_options import Reading
from forecast_ledger.records.phrases import counted
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables.reader import read_named, read_table
from forecast_ledger.tables.table import listed

_ANYWHERE = {"where", "model_id", "model_version", "data_version", "benchmark"}
_SECOND_OBJECT = re.compile(rb"\}[ \t]*[\r\n]\s*\{")


def read_history(
    paths: Sequence[Path], layout: Layout, reading: Reading, progress: hub.Progress = iter
) -> History:
    """A table, a hubverse hub, a model's hubverse files, or ForecastBench files or their folder."""
    history = _read(list(dict.fromkeys(paths)), layout, reading, progress)
    if layout.model_id and history.forecasts["model"].n_unique() > 1:
        models = listed(history.forecasts["model"].unique(maintain_order=True))
        message = f"The files hold {models}, and this names one. Choose it with --models."
        raise Invalid.about("--model-id", Code.NOT_ALLOWED, message)
    if 0 < (count := history.events["outcome"].null_count()) < len(history.events):
        history.notes.append(f"There is no outcome of {counted(count, 'event')}.")
    given = {
        "model": layout.model_id,
        **layout.model_dump(include={"model_version", "data_version"}),
    }
    overrides = {name: pl.lit(value) for name, value in given.items() if value}
    return replace(history, forecasts=history.forecasts.with_columns(**overrides))


def _read(paths: list[Path], layout: Layout, reading: Reading, progress: hub.Progress) -> History:
    if len(paths) == 1 and hub.is_hub(paths[0]):
        _allow(layout, _ANYWHERE | {"models", "horizon", "round"}, "a hubverse hub")
        return hub.read_hub(paths[0], layout, reading, progress)
    if any(path.is_dir() for path in paths) or all(map(_is_one_object, paths)):
        documents, others = _documents(paths, reading)
        if documents:
            _allow(layout, _ANYWHERE | {"models", "market", "horizon"}, "ForecastBench files")
            history = rounds.read_history(documents, layout, reading)
            if others:
                history.notes.append(f"Left out {listed(others)}: not ForecastBench's.")
            return history
        if folder := next(filter(Path.is_dir, paths), None):
            message = f"{folder} has no hub-config/tasks.json, and no ForecastBench files."
            raise Invalid.about(None, Code.UNREADABLE_FILE, message)

    expected = [*forecasts.expected_columns(layout), *hub_files.OUTPUT_COLUMNS[:2]]
    if len(paths) == 1:
        table = read_table(paths[0], reading, expected)
        if layout.columns or not hub_files.is_model_output(table):
            _allow(layout, set(Layout.model_fields) - {"round", "market"}, "a table")
            return forecasts.read_history(table, layout, paths[0])
        read = {paths[0]: replace(table, name=paths[0].name)}
    else:
        read = {path: read_named(path, reading, expected) for path in progress(paths)}
    if not all(map(hub_files.is_model_output, read.values())):
        message = "Name one table at a time. Only hubverse and ForecastBench files go together."
        raise Invalid.about(None, Code.NOT_ALLOWED, message)
    _allow(layout, _ANYWHERE, "a model's hubverse files")
    return hub.read_submission(read, layout)


def _is_one_object(path: Path) -> bool:
    """Whether a file starts as JSON, and not as JSON Lines."""
    if not path.is_file():
        return False  # A pipe can be read only once.
    with suppress(OSError), path.open("rb") as file:
        start = file.read(1 << 16)
        opening = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        return opening.startswith(b"{") and not _SECOND_OBJECT.search(start)
    return False


def _documents(paths: list[Path], reading: Reading) -> tuple[dict[Path, Any], list[str]]:
    """The ForecastBench files, and the names of the other JSON files in the folders."""
    files = [f for p in paths for f in (sorted(p.rglob("*.json")) if p.is_dir() else [p])]
    parsed = {path: read_json(path, reading) for path in files}
    ours = {path: one for path, one in parsed.items() if rounds.is_forecastbench(one)}
    others = [path for path in parsed if path not in ours]
    if ours and (named := [path.name for path in others if path in paths]):
        message = f"{listed(named)} has no list of questions, forecasts or resolutions."
        raise Invalid.about(None, Code.UNREADABLE_FILE, message)
    return ours, [path.name for path in others]


def _allow(layout: Layout, options: set[str], what: str) -> None:
    """An option that would do nothing is refused, since the user expects it to do something."""
    if idle := sorted(layout.model_fields_set - options):
        flag = "--" + idle[0].replace("_", "-")
        raise Invalid.about(flag, Code.NOT_ALLOWED, f"This does not apply to {what}. Leave it out.")
