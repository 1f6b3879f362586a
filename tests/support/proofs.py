"""Verifying and auditing as a user does, and a study that holds a little of everything."""

import json
from contextlib import contextmanager

import sqlalchemy as sa
from click.testing import CliRunner

from forecast_ledger.cli.main import main
from tests.support.studies import (
    DAY,
    HOUR,
    Study,
    correction,
    event,
    forecast,
    iso,
    ok,
    outcome,
    void,
)


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def as_json(result):
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["ok"] else 1), result.output
    return report


def key_of(study):
    return ok(study.get(""))["log"]["verifier_key"]


def last_signed_file(study):
    """Change only this file: the server may be signing other studies in the same folder."""
    [file] = (study.server.site.data_dir / "checkpoints").glob(f"*{study.id}.checkpoint")
    return file


def download(study, path="export", **query):
    response = study.get(path, **query)
    assert response.status_code == 200, response.text
    return response.content


def verify(export, key, *options):
    return as_json(run("verify", "-", "--key", key, "--format", "json", *options, input=export))


def audit(site, *arguments, **settings):
    return as_json(run("audit", "--format", "json", *arguments, env=site.environment(**settings)))


def faults(report):
    """Each problem of a verification or an audit, as (code, position)."""
    found = report["problems"] + [p for s in report.get("studies", ()) for p in s["problems"]]
    return [(problem["code"], problem["position"]) for problem in found]


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def season(server, **fields):
    """A live study of eight entries. Events a, b and c have closed, and z is open.

    0 study, 1 events, 2 and 3 forecasts, 4 plan, 5 and 6 resolutions, 7 a sealed forecast.
    """
    study = Study(server, {"min_coverage": 0}, **fields)
    soon, late = study.start + DAY, study.start + 30 * DAY
    study.send(
        "events",
        event("a", soon, tags={"site": "airport"}, covariates={"humidity": 1e-7}),
        event("b", soon, weight=2),
        event("c", soon + HOUR),
        event("z", late),
    )
    study.sent = [
        forecast("a", "emos", 0.71, data_cutoff=iso(study.start)),
        forecast("z", "emos", 0.987654),
        forecast("a", "naive", 0.5),
        forecast("b", "emos", 0.22),
        forecast("b", "naive", 0.4, model_version="v2"),
    ]
    study.receipt = study.send("forecasts", *study.sent)
    study.send("forecasts", forecast("c", "emos", 0.93))
    ok(
        study.post(
            "plans", {"primary_score": "log", "benchmark": {"kind": "uniform"}, "clip": 0.25}
        )
    )
    study.travel_to(soon + 3 * DAY)
    study.send("resolutions", outcome("a", True), outcome("b", True), void("c"))
    study.send("resolutions", correction(outcome("b", False)))
    study.send("forecasts", forecast("z", "newcomer", 0.123456))
    return study


@contextmanager
def triggers_off(site):
    """A transaction in which the database lets its records be changed, as it would its owner."""
    with site.engine.begin() as connection:
        if site.is_postgres:
            query = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema"
            for table in connection.scalars(sa.text(query)).all():
                connection.exec_driver_sql(f"ALTER TABLE {table} DISABLE TRIGGER ALL")
        else:
            query = "SELECT name FROM sqlite_master WHERE type = 'trigger'"
            for trigger in connection.scalars(sa.text(query)).all():
                connection.exec_driver_sql(f"DROP TRIGGER {trigger}")
        yield connection
