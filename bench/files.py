"""Whole runs of `score` and `import` against the scripts in `yardsticks/`, on the same files."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple
from uuid import uuid4

from pytest import approx

from bench import figures
from bench.shapes import SHAPES, Shape
from bench.tables import table_of
from tests.support.file_commands import scores
from tests.support.servers import ADMIN_KEY, COMMAND
from tests.support.studies import ok

ROUNDS = 3

# A process starts with its parent's peak memory as its own, so a small one stands between.
_MEASURING = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    kibibytes: float
    printed: dict


def compare(site, largest="10M"):
    path = site.folder / "table.csv"
    for size, form in ((largest, "long"), (largest, "wide"), ("1k", "long")):
        options = _write(path, SHAPES[size], form)
        scripts = {"polars": "0.5", "pandas": "5"} if size == largest else {"polars": "0.5"}
        ours, *others = figures.in_turns(
            ROUNDS, partial(_score, path, options), *(partial(_script, s, path) for s in scripts)
        )
        work = f"`score` of {size}, {form}"
        for (script, target), theirs in zip(scripts.items(), others, strict=True):
            assert scores(ours[0].printed) == approx(theirs[0].printed)
            _print_times(f"{work}, against {script}", ours, theirs, target=target)
        if size == largest:
            peaks = [median(run.kibibytes for run in runs) / 1024 for runs in (ours, others[0])]
            sizes = (f"{peak:,.0f} MiB" for peak in peaks)
            figures.print_row(
                "Its memory, against polars", *sizes, f"{peaks[1] / peaks[0]:.2f}", 0.67
            )
    _compare_many_outcomes(site.folder)
    _compare_import(site, path)


def _compare_many_outcomes(folder):
    many = SHAPES["outcomes"]
    shapes = {folder / "many.csv": many, folder / "binary.csv": Shape(many.events * many.outcomes)}
    commands = [partial(_score, path, _write(path, shape)) for path, shape in shapes.items()]
    work = "`score` of 100,000 forecasts of 50 outcomes, against 5M binary ones"
    _print_times(work, *figures.in_turns(ROUNDS, *commands), target=1)


def _compare_import(site, path):
    options, server, studies = _write(path, SHAPES["1M"], "long"), site.serve(), []

    def load():
        studies.append(uuid4().hex)
        connection = "--url", server.url, "--key", ADMIN_KEY, "--format", "json"
        return _run(*COMMAND, "import", studies[-1], path, "--create", *options, *connection)

    ours, theirs = figures.in_turns(ROUNDS, load, partial(_script, "pandas", path))
    board = ok(server.get(f"/v1/studies/{studies[-1]}/leaderboard"))
    assert scores(board) == approx(theirs[0].printed)
    _print_times("`import` of 1M, long, against pandas scoring it", ours, theirs, target=0.4)


def _write(path, shape, form="wide"):
    """Saves the table, and gives the options that say how to read it."""
    table, options = table_of(shape)
    if form == "long":
        table = table.unpivot(
            index=["id", "day", "happened"], variable_name="model", value_name="p"
        )
    table.write_csv(path)
    return options


def _score(path, options):
    return _run(*COMMAND, "score", path, *options, "--format", "json")


def _script(library, path):
    return _run(sys.executable, Path(__file__).with_name("yardsticks") / f"with_{library}.py", path)


def _run(*command):
    measuring = [sys.executable, "-S", "-c", _MEASURING, *command]
    done = subprocess.run(measuring, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Run(*map(float, done.stderr.split()[-3:]), json.loads(done.stdout))


def _print_times(work, ours, theirs, *, target):
    """The CPU time is that of the command alone, without a server's."""
    figures.print_times(
        work, *([run.seconds for run in runs] for runs in (ours, theirs)), target=target
    )
    cpu = ([run.cpu_seconds for run in runs] for runs in (ours, theirs))
    figures.print_times("Its CPU time", *cpu, target="")
