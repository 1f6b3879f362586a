"""The manual names everything that users meet, and its examples work."""

import os
import re
import subprocess

import pytest

from forecast_ledger.http.app import create_app
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.sent.resolutions import Resolution
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.service.settings import Settings
from tests.support.requirements import ROOT
from tests.support.servers import ADMIN_KEY

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def block(page, language):
    return re.search(
        rf"```{language}\n(.*?)```", (ROOT / "docs/reference" / page).read_text(), re.S
    )[1]


def test_every_field_setting_and_fault_code_is_documented():
    names = {
        name for kind in (Study, Plan, Event, Forecast, Resolution) for name in kind.model_fields
    }
    names |= {f"LEDGER_{name.upper()}" for name in Settings.model_fields} | set(Code)
    assert "duplicate_row" in names
    assert {name for name in names if not re.search(f'[`"]{name}[`"]', MANUAL)} == set()


def test_every_operation_is_documented():
    ends = {
        re.sub(r"^/v1/studies/\{study\}/|/\{[^}]+\}$", "", path)
        for path in create_app().openapi()["paths"]
    }
    assert {
        end for end in ends if not re.search(rf"[`/ ]{re.escape(end.lstrip('/'))}[`/?]", MANUAL)
    } == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_first_study_can_be_sent_with_curl_and_read_in_sql(site):
    server = site.serve()
    environment = os.environ | {"LEDGER_URL": server.url, "LEDGER_KEY": ADMIN_KEY, "NO_PROXY": "*"}
    run = subprocess.run(
        ["sh", "-ec", block("http.md", "sh")], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    [row] = site.sql(block("operating.md", "sql"))
    assert (row.event, row.model, row.probability) == ("2099-07-01", "emos", 0.7)


def test_every_operation_has_a_description_and_an_example_that_works(site):
    server = site.serve()
    paths = server.get("/openapi.json").json()["paths"]
    operations = {item["operationId"]: item for path in paths.values() for item in path.values()}
    first = ["register_study", "define_events", "submit_forecasts"]
    environment = os.environ | {"LEDGER_URL": server.url, "LEDGER_KEY": ADMIN_KEY, "NO_PROXY": "*"}
    failed = {}
    for name in [*first, *(name for name in operations if name not in first)]:
        [example] = operations[name]["x-codeSamples"]
        command = f"{example['source']} --silent --output /dev/null --write-out '%{{http_code}}'"
        run = subprocess.run(["sh", "-c", command], env=environment, capture_output=True, text=True)
        assert operations[name]["description"]
        if not run.stdout.startswith("2"):
            failed[name] = run.stdout
    assert failed == {"revoke_key": "404"}  # Its example names a key that was never made.
