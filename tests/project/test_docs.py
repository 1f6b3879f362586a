"""The manual names everything that users meet, and its examples work."""

import os
import re
import subprocess
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from forecast_ledger.http.app import create_app
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.plans import Plan
from forecast_ledger.records.sent.resolutions import Resolution
from forecast_ledger.records.sent.studies import Study
from forecast_ledger.service.operating.settings import Settings
from tests.support.requirements import ROOT
from tests.support.servers import ADMIN_KEY, on_sqlite_only

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")


def block(page, language):
    return re.search(
        rf"```{language}\n(.*?)```", (ROOT / "docs/reference" / page).read_text(), re.S
    )[1]


def test_every_field_and_setting_is_documented():
    names = {
        name for kind in (Study, Plan, Event, Forecast, Resolution) for name in kind.model_fields
    }
    names |= {f"LEDGER_{name.upper()}" for name in Settings.model_fields}
    assert "closes_at" in names
    assert {name for name in names if not re.search(f'[`"]{name}[`"]', MANUAL)} == set()


def test_the_page_of_errors_lists_the_fault_codes_and_no_others():
    faults = (ROOT / "docs/reference/errors.md").read_text().partition("\n## ")[2]
    cells = re.findall(r"(?m)^(?:\| [\d, ]+ )?\| ((?:`\w+`,? )+)\|", faults)
    assert set(re.findall(r"\w+", " ".join(cells))) == set(Code)


def test_every_operation_is_documented():
    ends = {
        re.sub(r"^/v1/studies/\{study\}/|/\{[^}]+\}$", "", path)
        for path in create_app().openapi()["paths"]
    }
    assert {
        end for end in ends if not re.search(rf"[`/ ]{re.escape(end.lstrip('/'))}[`/?]", MANUAL)
    } == set()


def inline_parts(page):
    """Each run of text outside code blocks, with the kind of block that holds it."""
    tokens = MarkdownIt().enable("table").parse(page.read_text())
    return [(block.type, text.children) for block, text in pairwise(tokens) if text.children]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = (parts for block, parts in inline_parts(page) if block == "heading_open")
    texts = ("".join(part.content for part in parts).lower() for parts in headings)
    return {re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in texts}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading_that_exist(page):
    def is_broken(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    parts = (part for _, parts in inline_parts(page) for part in parts)
    links = filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts))
    assert [link for link in links if not link.startswith("http") and is_broken(link)] == []


def test_the_first_study_can_be_sent_with_curl_and_read_in_sql(site):
    server = site.serve()
    environment = os.environ | {"LEDGER_URL": server.url, "LEDGER_KEY": ADMIN_KEY, "NO_PROXY": "*"}
    run = subprocess.run(
        ["sh", "-ec", block("http.md", "sh")], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    [row] = site.sql(block("operating.md", "sql"))
    assert (row.event, row.model, row.probability) == ("2099-07-01", "emos", 0.7)


@on_sqlite_only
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
