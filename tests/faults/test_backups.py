"""The manual's procedures, carried out while writers are at work."""

import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.faults.traffic import Traffic
from tests.support.proofs import run
from tests.support.requirements import ROOT
from tests.support.studies import forecast, ok

pytestmark = pytest.mark.slow


def test_a_backup_restores_to_a_ledger_that_goes_on(
    site, open_site, database_kind, tmp_path, request
):
    if site.is_postgres and os.environ.get("LEDGER_TEST_DATABASE_URL"):
        pytest.skip("The procedure is for a whole database, and here a test has only a schema.")
    programs = [Path(sys.executable).parent]
    if site.is_postgres:
        programs.append(request.getfixturevalue("postgres_programs"))
    scripts = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/reference/backups.md").read_text(), re.S)
    back_up, restore = scripts[2:4] if site.is_postgres else scripts[:2]

    def follow(script, at):
        path = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
        environment = at.environment(BACKUP=str(tmp_path / "backup"), PATH=path)
        done = subprocess.run(
            ["sh", "-ec", script], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    with Traffic([site.serve()]) as traffic:
        before, board = dict(traffic.acknowledged), traffic.study.board()
        assert traffic.study.get("log/checkpoint").status_code == 200
        follow(back_up, site)

    with closing(open_site(database_kind)) as elsewhere:
        follow(restore, elsewhere)
        study = traffic.study.using(server=elsewhere.serve())
        stored = {row["data_version"]: int(row["position"]) for row in study.csv("forecasts")}
        assert before.items() <= stored.items()
        assert study.board(**board["as_of"]) == board
        study.send("forecasts", forecast("e0", "m", 0.5))
        assert study.get("log/checkpoint").status_code == 200
        assert ok(study.get(""))["log"] == ok(traffic.study.get(""))["log"]


def test_a_backup_is_private_and_never_half_made(site, tmp_path):
    site.serve()
    folder, environment = tmp_path / "new" / "backup", site.environment()
    options = ["--without-database"] * site.is_postgres
    if site.is_postgres:
        assert "pg_dump" in run("backup", folder, env=environment).stderr
    (site.data_dir / "unreadable.key").mkdir()
    assert "No backup was made" in run("backup", folder, *options, env=environment).stderr
    assert list(folder.parent.iterdir()) == []

    (site.data_dir / "unreadable.key").rmdir()
    assert run("backup", folder, *options, env=environment).exit_code == 0
    assert (folder / "ledger.sqlite3").exists() != site.is_postgres
    assert {path.stat().st_mode & 0o077 for path in [folder, *folder.rglob("*")]} == {0}
    assert "exists already" in run("backup", folder, *options, env=environment).stderr
