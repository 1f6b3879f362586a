"""Tells what kind of files a user has named, and reads them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from forecast_ledger.importers.documents import read_json
from forecast_ledger.importers.forecastbench import rounds
from forecast_ledger.importers.history import History
from forecast_ledger.importers.hubverse import files as hub_files
from forecast_ledger.importers.hubverse import hub
from forecast_ledger.importers.layout import Layout
from forecast_ledger.importers.table import columns, forecasts
from forecast_ledger.records.asked.file_options import Reading
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.phrases import counted, some_of
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables.formats.archives import unpacking, visible
from forecast_ledger.tables.formats.typed import read_frame
from forecast_ledger.tables.reader import read_named, read_table
from forecast_ledger.tables.stacking import stacked, table_files, with_partitions
from forecast_ledger.tables.table import folded, listed

_ANYWHERE = {"where", "model_id", "model_version", "data_version", "benchmark", "needs_outcomes"}
_OF_TABLES = set(Layout.model_fields) - {"round", "market", "output_type"}
_OF_HUBS = {*_ANYWHERE, "kind", "output_type"}
_SECOND_OBJECT = re.compile(rb"\}[ \t]*[\r\n]\s*\{")


Source = Path | Any
"""A file, a folder, `-` for standard input, or a data frame."""


def read_history(
    sources: Sequence[Source], layout: Layout, reading: Reading, progress: hub.Progress = iter
) -> History:
    """Tables of one layout, a hubverse hub, a model's hubverse files, or ForecastBench files."""
    with unpacking() as unpacked:
        history = _read(sources, layout, reading, progress, unpacked)
    if layout.model_id and history.forecasts["model"].n_unique() > 1:
        models = listed(history.forecasts["model"].unique(maintain_order=True))
        message = f"The files hold {models}, and this names one. Choose it with --models."
        raise Invalid.about("--model-id", Code.NOT_ALLOWED, message)
    if void := history.events["reason"].count():
        history.notes.append(f"Voided {counted(void, 'event')}.")
    if 0 < (count := history.events["outcome"].null_count() - void) < len(history.events):
        history.notes.append(f"There is no outcome of {counted(count, 'event')}.")
    given = {
        "model": layout.model_id,
        **layout.model_dump(include={"model_version", "data_version"}),
    }
    overrides = {name: pl.lit(value) for name, value in given.items() if value}
    return replace(history, forecasts=history.forecasts.with_columns(**overrides))


def _read(
    sources: Sequence[Source],
    layout: Layout,
    reading: Reading,
    progress: hub.Progress,
    unpacked: Callable[[Path], Path],
) -> History:
    expected = [*forecasts.expected_columns(layout), *hub_files.OUTPUT_COLUMNS[:2]]
    events = None
    if isinstance(layout.events, Path):
        events = read_named(
            unpacked(layout.events), reading.model_copy(update={"sheet": None}), expected
        )
    elif layout.events is not None:
        events = replace(read_frame(layout.events, reading), name="the frame of events")
    if not isinstance(sources[0], Path):
        _allow(layout, _OF_TABLES, "a table")
        table = read_frame(sources[0], reading)
        return forecasts.read_history(table, events, layout, "a data frame")

    paths = [unpacked(path) for path in dict.fromkeys(sources)]
    if len(paths) == 1 and hub.is_hub(paths[0]):
        _allow(layout, _OF_HUBS | {"models", "horizon", "round"}, "a hubverse hub")
        return hub.read_hub(paths[0], layout, reading, progress)
    if any(path.is_dir() for path in paths) or all(map(_is_one_object, paths)):
        documents, others = _documents(paths, reading)
        if documents:
            _allow(layout, _ANYWHERE | {"models", "market", "horizon"}, "ForecastBench files")
            history = rounds.read_history(documents, layout, reading)
            if others:
                history.notes.append(f"Left out {listed(others)}: not ForecastBench's.")
            return history

    notes: list[str] = []
    if len(paths) == 1 and paths[0].is_file():
        never_text = partial(_never_text, layout)
        tables = {paths[0]: read_table(paths[0], reading, expected, never_text=never_text)}
    else:
        files = _table_files(paths, layout, notes, unpacked)
        names = _distinct_names(files)
        tables = {
            path: replace(
                with_partitions(read_named(path, reading, expected), files[path]), name=names[path]
            )
            for path in progress(list(files))
        }
    if not layout.named and all(map(hub_files.is_model_output, tables.values())):
        _allow(layout, _OF_HUBS, "a model's hubverse files")
        return hub.read_submission({p: replace(t, name=p.name) for p, t in tables.items()}, layout)
    _allow(layout, _OF_TABLES, "a table")
    table = stacked(list(tables.values()))
    table.notes.extend(notes)
    source = some_of((path.resolve().name for path in paths[:3]), len(paths))
    return forecasts.read_history(
        table, events, layout, source if events is None else str(events.name)
    )


def _never_text(layout: Layout, header: list[str]) -> list[bool]:
    if not layout.named and set(map(folded, hub_files.OUTPUT_COLUMNS)) <= set(map(folded, header)):
        return [folded(heading) == "value" for heading in header]  # The rest name events.
    return columns.never_text(layout, header)


def _table_files(
    paths: list[Path], layout: Layout, notes: list[str], unpacked: Callable[[Path], Path]
) -> dict[Path, Path]:
    """The files that were named or are in the folders, each with its path within its folder."""
    events = layout.events.resolve() if isinstance(layout.events, Path) else None
    files = {}
    for path in paths:
        for file in table_files(path, notes) if path.is_dir() else [path]:
            if file.resolve() != events:
                plain = unpacked(file)
                within = file.relative_to(path if path.is_dir() else path.parent)
                for member in table_files(plain, notes) if plain.is_dir() else [plain]:
                    files[member] = within
    if not files:
        message = f"{paths[0].name or paths[0]} has no tables, and no hub-config/tasks.json."
        raise Invalid.about(None, Code.UNREADABLE_FILE, message)
    return files


def _distinct_names(paths: Collection[Path]) -> dict[Path, str]:
    """Each file's name, with its folder's where several have the same."""
    counts = Counter(path.name for path in paths)
    return {p: p.name if counts[p.name] == 1 else f"{p.parent.name}/{p.name}" for p in paths}


def _is_one_object(path: Path) -> bool:
    """Whether a file starts as JSON, and not as JSON Lines."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(1 << 16)
        opening = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        return opening.startswith(b"{") and not _SECOND_OBJECT.search(start)
    return False


def _documents(paths: list[Path], reading: Reading) -> tuple[dict[Path, Any], list[str]]:
    """The ForecastBench files, and the names of the other JSON files in the folders."""
    files = [f for p in paths for f in (visible(p) if p.is_dir() else [p])]
    files = [path for path in files if path in paths or path.suffix == ".json"]
    parsed = {path: read_json(path, reading) if _is_one_object(path) else None for path in files}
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
