"""`export`, `verify` and `audit` of 1M forecasts, against pandas scoring as many from a file."""

from functools import partial

from pytest import approx

from bench import figures, runs
from bench.files import write_table
from bench.shapes import SHAPES, Loaded
from tests.support.file_commands import scores
from tests.support.proofs import key_of
from tests.support.servers import ADMIN_KEY, COMMAND

ROUNDS = 3
TARGETS = {"export": 1, "verify": 0.77, "audit": 0.5}


def compare(site):
    study = Loaded(site.serve(), SHAPES["1M"]).study
    table, export = site.folder / "table.csv", site.folder / "export.jsonl"
    write_table(table, SHAPES["1M"], "long")
    environment = site.environment(LEDGER_URL=study.server.url, LEDGER_KEY=ADMIN_KEY)
    command = partial(runs.run, *COMMAND, environment=environment)
    *ours, theirs = figures.in_turns(
        ROUNDS,
        partial(command, "export", study.id, export, "--force"),
        partial(command, "verify", export, "--key", key_of(study), "--format", "json"),
        partial(command, "audit", "--format", "json"),
        partial(runs.script, "pandas", table),
    )
    assert scores(ours[1][0].printed["leaderboard"]) == approx(scores(study.board()))
    for (name, target), own in zip(TARGETS.items(), ours, strict=True):
        work = f"`{name}` of 1M, against pandas scoring as many"
        figures.print_times(
            work, *([run.seconds for run in side] for side in (own, theirs)), target=target
        )
