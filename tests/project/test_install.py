"""Installed away from the checkout, the package migrates a database and serves."""

import shutil
import subprocess
import sys

import pytest

from tests.support.requirements import ROOT
from tests.support.studies import history

pytestmark = pytest.mark.slow


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def from_a_wheel(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def from_a_git_url(folder):
    source = folder / "source"
    for name in ("app", "migrations"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.org")
    for command in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Test")):
        run(*git, *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [from_a_wheel, from_a_git_url])
def test_it_serves_with_only_its_declared_dependencies(package, tmp_path, open_site):
    uv, venv = (sys.executable, "-m", "uv"), tmp_path / "venv"
    run(*uv, "venv", "--python", sys.executable, venv, cwd=tmp_path)
    pins = ("--constraint", ROOT / "requirements-dev.txt")
    run(*uv, "pip", "install", "--python", venv, *pins, package(tmp_path), cwd=tmp_path)
    site = open_site("sqlite")
    server = site.serve(command=[venv / "bin" / "forecast-ledger"])
    assert server.get("/healthz", key=None).status_code == 200
    assert history(server, [True], {"m": [0.5]}).board()["models"][0]["scores"]["brier"] == 0.25
    site.close()
