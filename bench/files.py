"""Whole runs of `score` and `import` against the scripts in `yardsticks/`, on the same files."""

from functools import partial
from statistics import median
from uuid import uuid4

from pytest import approx

from bench import figures, runs
from bench.shapes import SHAPES, Shape
from bench.tables import table_of
from tests.support.file_commands import scores
from tests.support.servers import ADMIN_KEY, COMMAND
from tests.support.studies import ok

ROUNDS = 3


def compare(site, largest="10M"):
    path = site.folder / "table.csv"
    for size, form in ((largest, "long"), (largest, "wide"), ("1k", "long")):
        options = write_table(path, SHAPES[size], form)
        scripts = {"polars": "0.5", "pandas": "5"} if size == largest else {"polars": "0.5"}
        ours, *others = figures.in_turns(
            ROUNDS,
            partial(_score, path, options),
            *(partial(runs.script, s, path) for s in scripts),
        )
        work = f"`score` of {size}, {form}"
        for (script, target), theirs in zip(scripts.items(), others, strict=True):
            assert scores(ours[0].printed) == approx(theirs[0].printed)
            runs.print_times(f"{work}, against {script}", ours, theirs, target=target)
        if size == largest:
            peaks = [median(run.kibibytes for run in side) / 1024 for side in (ours, others[0])]
            sizes = (f"{peak:,.0f} MiB" for peak in peaks)
            figures.print_row(
                "Its memory, against polars", *sizes, f"{peaks[1] / peaks[0]:.2f}", 0.67
            )
    _compare_many_outcomes(site.folder)
    _compare_import(site, path)


def _compare_many_outcomes(folder):
    many = SHAPES["outcomes"]
    shapes = {folder / "many.csv": many, folder / "binary.csv": Shape(many.events * many.outcomes)}
    commands = [partial(_score, path, write_table(path, shape)) for path, shape in shapes.items()]
    work = "`score` of 100,000 forecasts of 50 outcomes, against 5M binary ones"
    runs.print_times(work, *figures.in_turns(ROUNDS, *commands), target=1)


def _compare_import(site, path):
    options, server, studies = write_table(path, SHAPES["1M"], "long"), site.serve(), []

    def load():
        studies.append(uuid4().hex)
        connection = "--url", server.url, "--key", ADMIN_KEY, "--format", "json"
        return runs.run(*COMMAND, "import", studies[-1], path, "--create", *options, *connection)

    ours, theirs = figures.in_turns(ROUNDS, load, partial(runs.script, "pandas", path))
    board = ok(server.get(f"/v1/studies/{studies[-1]}/leaderboard"))
    assert scores(board) == approx(theirs[0].printed)
    runs.print_times("`import` of 1M, long, against pandas scoring it", ours, theirs, target=0.4)


def write_table(path, shape, form="wide"):
    """Saves the table, and gives the options that say how to read it."""
    table, options = table_of(shape)
    if form == "long":
        table = table.unpivot(
            index=["id", "day", "happened"], variable_name="model", value_name="p"
        )
    table.write_csv(path)
    return options


def _score(path, options):
    return runs.run(*COMMAND, "score", path, *options, "--format", "json")
