"""Schemathesis sends what the OpenAPI document allows and what it forbids, and finds no 500."""

import subprocess
import sys

import pytest

from tests.support.studies import event, history, ok

pytestmark = pytest.mark.slow

CONFIG = """
[parameters]
"path.study" = "{study}"
"""
CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"


def test_no_request_makes_the_server_fail_or_leave_its_document(site, tmp_path):
    server = site.serve()
    study = history(server, [True, False] * 15, {"emos": [0.7, 0.4] * 15, "raw": [1, 0.5] * 15})
    study.send("events", event("2099-07-01"))
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(study=study.id))
    key = ok(server.post("/v1/keys", {"role": "admin"}))["key"]
    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {key}", "--checks", CHECKS),
            *("--phases", "examples,coverage,fuzzing", "--max-examples", "20", "--seed", "1"),
            *("--suppress-health-check", "all", "--no-color"),
            # It would learn the ids of keys from their listing, and revoke its own.
            *("--exclude-operation-id", "revoke_key"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-8000:] + run.stderr[-2000:]
    assert study.counts()["forecasts"] > 60
