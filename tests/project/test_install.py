"""Installed away from the checkout, the full package serves and the light client sends."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support.requirements import ROOT
from tests.support.studies import DAY, Study, event, history, outcome

LIGHT = ROOT / "packaging/client"
UV = (sys.executable, "-m", "uv")
DAILY_JOB = """
import sys
from pathlib import Path
from forecast_ledger import Client
from forecast_ledger.proofs.sent_forecasts import check_receipt

client, study = Client(), sys.argv[1]
owed = client.owed(study, "emos")
versions = {"model_version": "1", "data_version": "1"}
rows = [{"event": event.id, "probability": 0.5, **versions} for event in owed]
[receipt] = client.submit_forecasts(study, rows).receipts
check_receipt(
    rows,
    receipt,
    signed_receipt=client.get_signed_receipt(study, receipt.position),
    verifier_key=client.get_study(study).log.verifier_key,
    closes_at={event.id: event.closes_at for event in owed},
    model="emos",
)
"""


def run(*command, cwd, status=0, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def build(project, folder, *kinds):
    options = ("--no-isolation", "--outdir", folder / "dist", *kinds)
    run(sys.executable, "-m", "build", *options, project, cwd=folder)
    return folder / "dist"


def from_a_wheel(project, folder):
    return next(build(project, folder).glob("*.whl"))


def from_an_sdist(project, folder):
    return next(build(project, folder, "--sdist").glob("*.tar.gz"))


def from_a_git_url(project, folder):
    source = folder / "source"
    for name in ("app", "migrations", "packaging"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.org")
    for command in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Test")):
        run(*git, *command, cwd=source)
    return f"git+{source.as_uri()}" + ("#subdirectory=packaging/client" if project == LIGHT else "")


def install(package, folder, *options):
    """Installs into a clean environment, or the one from the last call, and gives its programs."""
    venv, pins = folder / "venv", ("--constraint", ROOT / "requirements-dev.txt")
    if not venv.exists():
        run(*UV, "venv", "--python", sys.executable, venv, cwd=folder)
    run(*UV, "pip", "install", "--python", venv, *pins, *options, package, cwd=folder)
    return venv / "bin"


def test_the_light_client_has_the_same_version_and_asks_for_no_other_versions_of_libraries():
    full, light = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, LIGHT)
    )
    for name in ("version", "requires-python", "scripts"):
        assert light[name] == full[name]
    needs = light["dependencies"] + light["optional-dependencies"]["receipts"]
    assert {need for need in needs if ";" not in need} < set(full["dependencies"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("package", "light_first"), [(from_a_wheel, False), (from_a_git_url, True)]
)
def test_it_serves_with_only_its_declared_dependencies(package, light_first, tmp_path, open_site):
    if light_first:
        install(LIGHT, tmp_path)
    command = install(package(ROOT, tmp_path), tmp_path) / "forecast-ledger"
    assert run(command, "--version", cwd=tmp_path).startswith("forecast-ledger, version")
    site = open_site("sqlite")
    server = site.serve(command=[command])
    assert server.get("/healthz", key=None).status_code == 200
    assert history(server, [True], {"m": [0.5]}).board()["models"][0]["scores"]["brier"] == 0.25
    site.close()


@pytest.mark.slow
@pytest.mark.parametrize("package", [from_a_wheel, from_an_sdist, from_a_git_url])
def test_the_light_client_is_small(package, tmp_path):
    programs = install(package(LIGHT, tmp_path), tmp_path, "--compile-bytecode")  # As pip does.
    [libraries] = programs.parent.glob("lib/*/site-packages")
    assert sum(file.stat().st_size for file in libraries.rglob("*") if file.is_file()) < 40e6
    assert not {"numpy", "polars", "sqlalchemy"} & {path.name for path in libraries.iterdir()}
    assert "leaderboard" in run(programs / "forecast-ledger", "--help", cwd=tmp_path)


@pytest.mark.slow
def test_a_forecasters_day_with_the_light_client(tmp_path, open_site):
    programs, site = install(LIGHT, tmp_path), open_site("sqlite")
    study = Study(site.serve())
    study.send("events", *(event(id, study.start + DAY) for id in "ab"))
    key = study.acting_as("model", models=["emos"]).key
    env = os.environ | {"LEDGER_URL": study.server.url, "LEDGER_KEY": key}

    def command(line, status=0):
        words = line.replace("STUDY", study.id).split()
        return run(programs / "forecast-ledger", *words, cwd=tmp_path, env=env, status=status)

    assert command("--version").startswith("forecast-ledger-client, version")
    assert "2 rows" in command("events owed STUDY emos")
    (tmp_path / "f.csv").write_text("event;probability\na;75%\n")
    sent = command("forecasts submit STUDY f.csv --model-version 1 --data-version 1")
    assert "Stored 1 forecast" in sent
    install(f"{LIGHT}[receipts]", tmp_path)
    run(programs / "python", "-c", DAILY_JOB, study.id, cwd=tmp_path, env=env)

    study.travel_to(study.start + 3 * DAY)
    study.send("resolutions", outcome("a", True), outcome("b", False))
    board = json.loads(command("leaderboard STUDY --format json"))
    assert board["models"][0]["scores"]["brier"] == (0.25**2 + 0.5**2) / 2
    for line in ("leaderboard STUDY", "calibration STUDY emos", "report STUDY", "losses STUDY"):
        assert "emos" in command(line)
    command("export STUDY s.jsonl")
    for line in ("serve", "audit", "score f.csv", "import STUDY f.csv", "verify s.jsonl --key k"):
        assert "needs the full package" in command(line, status=1)
    site.close()
