"""The manual's commands work, and give the scores that other libraries give on published data."""

import json
import os
import re
import shlex
import subprocess
from functools import cache

import pytest
from pytest import approx

from tests.support.file_commands import importing, run, scores, substance, succeeds, write
from tests.support.requirements import ROOT, data_set
from tests.support.servers import ADMIN_KEY
from tests.support.studies import Study, ok

GUIDE = (ROOT / "docs/reference/files.md").read_text()


def commands(title=""):
    """Each command in the blocks with this title, and the lines shown beneath it."""
    blocks = re.findall(rf"```console ?{title}\n(.*?)```", GUIDE, re.S)
    for step in "".join(blocks).replace("\\\n", "").split("$ forecast-ledger ")[1:]:
        command, *shown = step.splitlines()
        yield shlex.split(command), shown


@pytest.fixture(scope="module")
def own_server(open_site):
    """The examples name their studies, so they get a server to themselves."""
    site = open_site("sqlite")
    yield site.serve()
    site.close()


def test_the_guide_prints_what_it_shows(own_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LEDGER_URL", own_server.url)
    monkeypatch.setenv("LEDGER_KEY", ADMIN_KEY)
    for name, content in re.findall(r"```csv (\S+)\n(.*?)```", GUIDE, re.S):
        write(tmp_path, name, content)
    steps = list(commands())
    assert len(steps) == 10
    for arguments, shown in steps:
        result = run(*arguments)
        assert result.exit_code == 0, result.output
        for line in shown:
            assert " ".join(line.split()) in " ".join(result.output.split())
    [program] = re.findall(r"```python\n(.*?)```", GUIDE, re.S)
    exec(program, names := {})
    assert names["board"].models[0].scores["brier"] == approx(0.075)


def test_the_example_of_a_csv_body(own_server):
    study = Study(own_server, id="rain")
    [script] = re.findall(
        r"```sh\n(.*?)```", (ROOT / "docs/reference/file-formats.md").read_text(), re.S
    )
    environment = os.environ | {
        "LEDGER_URL": own_server.url,
        "LEDGER_KEY": ADMIN_KEY,
        "NO_PROXY": "*",
    }
    subprocess.run(["sh", "-ec", script], env=environment, check=True, capture_output=True)
    assert study.items("events")[0]["closes_at"] == "2099-07-01T06:00:00Z"


def test_every_option_is_documented():
    manual = GUIDE + (ROOT / "docs/reference/file-formats.md").read_text()
    offered = set(re.findall(r"--[a-z-]+", run("score", "-h").output + run("import", "-h").output))
    assert {flag for flag in offered if flag not in manual} <= {"--help", "--url", "--key"}


@cache
def samples(name):
    return json.loads((data_set(name) / "expected.json").read_text())["samples"]


def documented(name, monkeypatch):
    monkeypatch.chdir(data_set(name))
    return [arguments for arguments, _ in commands(name)]


def assert_matches(row, expected):
    assert row["scores"]["brier"] == approx(
        expected.get("brier", expected.get("brier_sum")), rel=1e-9
    )
    assert float(row["scores"]["log"]) == approx(float(expected["log_loss"]), rel=1e-9)
    if "rps_sum" in expected:
        assert 4 * row["scores"]["rps"] == approx(expected["rps_sum"], rel=1e-9)


@pytest.mark.parametrize(
    ("name", "step", "sample"),
    [
        ("niamey-precip", 0, "all"),
        ("mlb-2010-2019", 0, "all_rows"),
        ("governors-538", 0, "election_day"),
        ("governors-538", 1, "latest_14_days_before"),
        ("governors-538", 2, "all_origins"),
        ("flusight-rate-change", 0, "matched"),
        ("flusight-rate-change", 1, "matched_h0"),
    ],
)
@pytest.mark.slow
def test_published_data_gives_the_expected_scores(name, step, sample, monkeypatch):
    board, expected = succeeds(*documented(name, monkeypatch)[step]), samples(name)[sample]
    assert board["origins"]["scored"] == expected["n"]
    assert scores(board).keys() == expected["models"].keys()
    for row in board["models"]:
        assert_matches(row, expected["models"][row["model"]])


@pytest.mark.parametrize(
    ("step", "form", "target"),
    [
        (0, "point", "Cases"),
        (1, "point", "Deaths"),
        (2, "samples", "Cases"),
        (3, "samples", "Deaths"),
    ],
)
@pytest.mark.slow
def test_european_points_and_samples_give_the_expected_scores(
    own_server, step, form, target, monkeypatch
):
    name, study = "euro-covid-2021", f"{form}-{step}"
    expected = json.loads((data_set(name) / "expected.json").read_text())[form][target]
    board = scored_and_imported(own_server, study, documented(name, monkeypatch)[step])
    assert board["origins"]["scored"] == expected["n"]
    assert {row["model"] for row in board["models"]} == expected["models"].keys()
    for row in board["models"]:
        wanted = expected["models"][row["model"]]
        if line := wanted.pop("mincer_zarnowitz", None):
            fit = ok(own_server.get(f"/v1/studies/{study}/calibration?model={row['model']}"))
            assert {part: fit["mincer_zarnowitz"][part] for part in line} == approx(line, rel=1e-9)
        assert {score: row["scores"][score] for score in wanted} == approx(wanted, rel=1e-9)


@pytest.mark.slow
def test_flusight_quantiles_give_the_expected_scores(own_server, monkeypatch):
    name = "flusight-rate-change"
    expected = json.loads((data_set(name) / "expected-quantiles.json").read_text())
    plain, logged = documented(name, monkeypatch)[2:]
    board, logged = scored_and_imported(own_server, "quantiles", plain), succeeds(*logged)
    assert board["origins"]["scored"] == expected["n"]
    assert scores(board, "wis").keys() == expected["models"].keys()
    for row in board["models"]:
        model = row["model"]
        found = ok(own_server.get(f"/v1/studies/quantiles/calibration?model={model}"))
        inside = {interval["level"]: interval["inside"] for interval in found["intervals"]}
        figures = {"inside_50": inside[0.5], "inside_90": inside[0.9], **found["parts"]}
        figures |= {"wis_log1p": scores(logged, "wis")[model], **row["scores"]}
        assert figures == approx(expected["models"][model], rel=1e-9)


def scored_and_imported(server, study, arguments):
    """The board of `score`, which a server must also give once it has the same files."""
    board = succeeds(*arguments)
    succeeds(*importing(server, study, *arguments[1:], "--create"))
    assert substance(ok(server.get(f"/v1/studies/{study}/leaderboard"))) == substance(board)
    return board


@pytest.mark.slow
def test_forecastbench_gives_the_baselines_and_a_persons_own_score(monkeypatch):
    name = "forecastbench-2024-07-21"
    person, dataset, market = documented(name, monkeypatch)
    board = succeeds(*person)
    own = samples(name)["dataset_individuals_unmatched"]["models"]["S2cY7Jk18R"]
    assert board["origins"]["scored"] == own["n"]
    assert_matches(board["models"][0], own)
    for arguments, sample in ((dataset, "dataset"), (market, "market_resolved")):
        expected = samples(name)[sample]
        for constant in ("0", "0.5", "1"):
            board = succeeds(*arguments[:-1], constant)
            assert board["origins"]["scored"] == expected["n"]
            assert_matches(board["benchmark"], expected["models"][f"always_{constant}"])
    assert_matches(board["models"][0], expected["models"]["freeze_value"])


@pytest.mark.parametrize(
    ("name", "step"),
    [("niamey-precip", 0), ("governors-538", 1), ("flusight-rate-change", 0)],
)
@pytest.mark.slow
def test_an_import_gives_the_board_that_score_gave(own_server, name, step, monkeypatch):
    _, *arguments = documented(name, monkeypatch)[step]
    arguments += ["--horizon", "P1D"] * (name == "governors-538")
    command = importing(own_server, name, *arguments, "--create")
    first, again = succeeds(*command), succeeds(*command)
    for kind in ("events", "forecasts", "resolutions"):
        assert again[kind] == {"new": 0, "already_there": first[kind]["new"]}
    served = ok(own_server.get(f"/v1/studies/{name}/leaderboard"))
    assert substance(served) == substance(succeeds("score", *arguments))


@pytest.mark.slow
def test_an_import_of_forecastbench_holds_every_persons_own_score(own_server, monkeypatch):
    name = "forecastbench-2024-07-21"
    _, *arguments = documented(name, monkeypatch)[1]
    succeeds(*importing(own_server, "bench", *arguments, "--create"))
    losses = ok(own_server.get("/v1/studies/bench/losses", params={"limit": 10_000}))
    rows = losses["items"]
    while losses["next"]:
        asked = {"limit": 10_000, "cursor": losses["next"]}
        losses = ok(own_server.get("/v1/studies/bench/losses", params=asked))
        rows += losses["items"]
    people = samples(name)["dataset_individuals_unmatched"]["models"]
    assert len(people) > 30
    for person, expected in people.items():
        own = [row["brier"] for row in rows if row["model"] == person and not row["filled"]]
        assert (len(own), sum(own) / len(own)) == (expected["n"], approx(expected["brier"]))
