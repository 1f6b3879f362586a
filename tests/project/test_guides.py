"""The examples in the README and the guides, run as they are written."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from pytest import approx

from tests.support.requirements import ROOT, lacking
from tests.support.servers import COMMAND, on_sqlite_only
from tests.support.studies import DAY, Study, event, forecast


def follow(page, study, monkeypatch, **names):
    monkeypatch.setenv("LEDGER_URL", study.server.url)
    monkeypatch.setenv("LEDGER_KEY", study.key)
    monkeypatch.delenv("LEDGER_RECEIPTS", raising=False)
    for block in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S):
        exec(block, names)


@on_sqlite_only
def test_a_model_and_a_resolver_follow_their_guides(site, monkeypatch):
    study = Study(site.serve(), id="rain")
    study.send("events", *(event(id, study.start + DAY) for id in ("2027-07-01", "2027-07-02")))
    model = study.acting_as("model", models=["emos"])
    for _ in range(2):
        follow("docs/guide/forecaster.md", model, monkeypatch, predict=lambda event: 0.8)
    study.travel_to(study.start + 3 * DAY)
    follow(
        "docs/guide/resolver.md",
        study.acting_as("resolver"),
        monkeypatch,
        observe=lambda event: True,
    )
    assert study.counts()["forecasts"] == 2
    assert study.board()["models"][0]["scores"]["brier"] == approx((0.64 + 0.04) / 2)


@on_sqlite_only
def test_the_readme_s_daily_job(site, monkeypatch):
    study = Study(site.serve(), id="rain")
    study.send("events", event("e", study.start + DAY))
    follow("README.md", study, monkeypatch, predict=lambda event: 0.8)
    assert [(row["model"], row["probability"]) for row in study.items("forecasts")] == [
        ("emos", 0.8)
    ]


def test_the_readme_s_file_is_scored(tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "README.md").read_text(), re.S))
    (tmp_path / "rain.csv").write_text(blocks["csv"])
    command = [*COMMAND, *shlex.split(blocks["sh"])[1:]]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert re.search(r"1 +emos +0.0967", run.stdout), run.stdout + run.stderr
    assert "emos" in (tmp_path / "rain.html").read_text()


@on_sqlite_only
def test_a_sceptic_follows_the_guide(site, tmp_path):
    if not shutil.which("jq"):
        lacking("jq is not installed.")
    study = Study(site.serve(), id="rain")
    study.send("events", event("e", study.start + DAY))
    (tmp_path / "sent.json").write_text(json.dumps([forecast("e", "emos", 0.7)]))
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = {"LEDGER_URL": study.server.url, "LEDGER_KEY": study.key, "NO_PROXY": "*"}
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/guide/sceptic.md").read_text(), re.S)
    environment = os.environ | settings | {"PATH": programs}
    printed = subprocess.check_output(
        ["sh", "-ec", "".join(blocks)], cwd=tmp_path, env=environment, text=True
    )
    assert len(re.findall("(?m)^VERIFIED", printed)) == 2
