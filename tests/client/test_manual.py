"""The examples of the client and the commands run, and print what their pages show."""

import doctest
import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from forecast_ledger import Client
from forecast_ledger.cli.main import main
from forecast_ledger.client.transport import destination
from tests.support.requirements import ROOT
from tests.support.servers import ADMIN_KEY
from tests.support.studies import Study

LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
STEP = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```|^<!-- (.+?)\. -->', re.S | re.M)


def page(name):
    return (ROOT / "docs" / name).read_text()


def travel(server, study, passing):
    """`passing` is a page's comment, such as "5 days pass"."""
    count, unit, _ = passing.split()
    found = Study.__new__(Study)
    found.server, found.id = server, study
    found.travel_to(datetime.now(UTC) + timedelta(**{unit: int(count)}))


def test_the_clients_page(server, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(destination, "DEFAULT_URL", server.url)
    monkeypatch.setenv("LEDGER_DATA_DIR", str(tmp_path))
    (tmp_path / "admin.key").write_text(ADMIN_KEY)
    names, compared = {}, 0
    for language, _, text, passing in STEP.findall(
        page("guide/organiser.md") + page("reference/client.md")
    ):
        if passing:
            travel(server, "showers", passing)
        elif language == "python":
            exec(text, names)
        elif language == "text":
            assert capsys.readouterr().out == text
            compared += 1
    assert compared == 4


def test_the_first_study_and_the_command_lines_page(server, tmp_path):
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"LEDGER_URL": server.url, "LEDGER_KEY": ADMIN_KEY, "PATH": programs}
    ran = 0
    for _, file, text, passing in STEP.findall(
        page("guide/first-study.md") + page("reference/command-line.md")
    ):
        if passing:
            travel(server, "rain", passing)
        elif file:
            (tmp_path / file).write_text(text)
        for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
            line, _, shown = example.partition("\n")
            done = subprocess.run(line, shell=True, env=environment, text=True, capture_output=True)
            printed = done.stdout + done.stderr
            assert doctest.OutputChecker().check_output(shown, printed, LOOSELY), printed
            assert done.returncode == shown.startswith("Error")
            ran += 1
            if advice := printed.partition("To check it:")[2]:
                verified = subprocess.check_output(advice, shell=True, env=environment, text=True)
    assert ran > 8
    assert verified.startswith("VERIFIED")


def commands(group=main, words=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))
        elif any("--url" in parameter.opts for parameter in command.params):
            yield " ".join((*words, name)), command


def test_every_command_has_a_page_and_examples_with_options_that_exist():
    manual = "".join(path.read_text() for path in (ROOT / "docs").rglob("*.md"))
    found = dict(commands())
    assert "events define" in found
    for name, command in found.items():
        examples = re.findall(rf"forecast-ledger {name}\b(.*)", command.help)
        parameters = command.get_params(click.Context(command))
        known = {flag for p in parameters for flag in (*p.opts, *p.secondary_opts)}
        assert re.search(rf"(`|forecast-ledger ){name}\b", manual), name
        assert examples, name
        assert set(re.findall(r"--[a-z-]+", " ".join(examples))) <= known, name


def test_every_method_is_on_the_clients_page():
    methods = [name for name in dir(Client) if not name.startswith("_")]
    assert [name for name in methods if f"`{name}" not in page("reference/client.md")] == []
