"""The HTML report of a file, opened from disk as its recipient would."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from forecast_ledger.cli.main import main
from tests.support.peers.browsers import PHONE, charts_of, fits, tab_on
from tests.support.requirements import data_set

pytestmark = pytest.mark.slow

TABLE = "day,rained,<b>sharp</b>,blunt\n" + "".join(
    f"2020-01-{day:02},{day % 2},0.{7 + day % 3 if day % 2 else 1 + day % 3},0.{4 + day % 4}\n"
    for day in range(1, 32)
)


@pytest.fixture
def scoring(tmp_path):
    (tmp_path / "rain.csv").write_text(TABLE)
    return ["score", str(tmp_path / "rain.csv"), "--outcome", "rained", "--time", "day"]


@pytest.mark.parametrize(
    ("options", "headline", "charts"),
    [
        (["--horizon", "P1D"], "<b>sharp</b> is the best model.", 8),
        ([], "<b>sharp</b> leads, but that may be luck: there is no verdict.", 2),
    ],
)
def test_the_report_of_a_file_needs_nothing_else(
    browser, tmp_path, scoring, options, headline, charts
):
    report = tmp_path / "out.html"
    result = CliRunner().invoke(main, [*scoring, *options, "--report", str(report)])
    assert result.exit_code == 0, result.output
    with tab_on(browser, report.as_uri()) as tab:
        tab.set_viewport_size(PHONE)
        tab.goto(report.as_uri())
        expect(tab).to_have_title("rain.csv: report · Forecast Ledger")
        expect(tab.locator("h1")).to_have_text(headline)
        expect(tab.locator("pre").last).to_contain_text("forecast-ledger score")
        assert (charts_of(tab), fits(tab)) == (charts, True)


def test_the_report_of_a_real_hub_has_its_board(browser, tmp_path):
    report, hub = tmp_path / "flu.html", str(data_set("flusight-rate-change"))
    options = ["--score", "rps", "--min-coverage", "0.7", "--format", "json"]
    result = CliRunner().invoke(main, ["score", hub, *options, "--report", str(report)])
    ranked = json.loads(result.stdout)["models"]
    with tab_on(browser, report.as_uri()) as tab:
        tab.goto(report.as_uri())
        scores = [f"{row['scores']['rps']:.4f}" for row in ranked]
        expect(tab.locator(".board tr:not(:last-child) td.score")).to_have_text(scores)
        assert charts_of(tab) > 5


def test_writing_a_report_loads_no_server(tmp_path, scoring):
    command = [sys.executable, "-X", "importtime", "-m", "forecast_ledger", *scoring]
    run = subprocess.run(
        [*command, "--report", tmp_path / "r.html"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert imported & {"jinja2", "fastapi", "sqlalchemy"} == {"jinja2"}


@pytest.mark.parametrize("target", ["rain.csv", "nowhere/out.html"])
def test_a_report_that_cannot_be_written_loses_nothing(tmp_path, scoring, target):
    result = CliRunner().invoke(main, [*scoring, "--report", str(tmp_path / target)])
    assert (result.exit_code != 0, "Error: " in result.stderr) == (True, True)
    assert (tmp_path / "rain.csv").read_text() == TABLE
