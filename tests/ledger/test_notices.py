"""Publishing, retitling and abandoning a study."""

from datetime import UTC, datetime

import pytest

from forecast_ledger.records.batches import BATCHES
from tests.support.proofs import audit, download, faults, key_of, verify
from tests.support.studies import (
    DAY,
    PLAN,
    Study,
    event,
    forecast,
    iso,
    notice,
    ok,
    outcome,
    refused,
)


def listed(study, **options):
    studies = ok(study.server.get("/v1/studies?limit=10000", **options))["items"]
    return next((row for row in studies if row["id"] == study.id), None)


def test_publishing_opens_a_study_to_all_but_not_its_sealed_forecasts(server):
    study = Study(server)
    study.send("events", event("e", study.start + DAY))
    study.send("forecasts", forecast("e", "m", 0.5))
    anyone = study.using(key=None)
    assert (anyone.get("").status_code, listed(study, key=None)) == (401, None)
    assert [study.send("notices", notice("publish"))["count"] for _ in range(2)] == [1, 0]
    assert ok(anyone.get(""))["visibility"] == listed(study, key=None)["visibility"] == "public"
    assert anyone.items("forecasts")[0]["sealed"]
    assert anyone.items("notices")[0]["reason"] == notice("publish")["reason"]


def test_a_new_title_stands_from_its_notice_on(server):
    study = Study(server, description="First words")
    study.send("notices", notice("retitle", title="Mended"))
    now = ok(study.get(""))
    assert (now["title"], now["description"]) == ("Mended", "First words")
    assert listed(study)["title"] == "Mended"
    assert "Mended" in server.get(f"/studies/{study.id}").text
    assert "Mended" not in server.get(f"/studies/{study.id}?position=0").text
    assert faults(audit(server.site, study.id)) == []


def test_a_notice_has_just_what_its_kind_takes(server):
    study = Study(server)
    assert refused(study.post("notices", notice("retitle")), 422) == [(0, "title", "missing")]
    titled = study.post("notices", notice("publish", title="New"))
    assert refused(titled, 422) == [(0, "title", "not_allowed")]
    assert study.acting_as("resolver").post("notices", notice("abandon")).status_code == 403


def test_an_abandoned_study_takes_no_write_but_its_publication(server):
    study = Study(server)
    study.send("events", BATCHES["events"].example)
    receipt = study.send("notices", notice("abandon"))
    for path, body in [("plans", PLAN), *((name, b.example) for name, b in BATCHES.items())]:
        assert refused(study.post(path, body), 409) == [(None, None, "abandoned")]
    assert study.items("events", state="owed", model="m") == []
    study.send("notices", notice("publish"))
    assert study.send("notices", notice("abandon"))["skipped"] == 1
    assert listed(study, key=None)["abandoned_at"] == receipt["recorded_at"]
    assert faults(verify(download(study), key_of(study))) == []


@pytest.mark.parametrize(("day", "confirmatory"), [(3, False), (9, True)])
def test_abandoning_leaves_no_confirmatory_result_but_cannot_undo_a_final_one(
    server, day, confirmatory
):
    start = datetime.now(UTC)
    study = Study(server, {"ends_at": iso(start + 2 * DAY), "settlement": "P3D"})
    study.send("events", event("e", start + DAY))
    study.send("forecasts", forecast("e", "m", 0.8))
    study.travel_to(start + 2 * DAY)
    study.send("resolutions", outcome("e", True))
    study.travel_to(start + day * DAY)
    assert study.board()["verdicts"]["confirmatory"]
    study.send("notices", notice("abandon"))
    study.travel_to(start + 20 * DAY)
    board = study.board()
    assert board["verdicts"]["confirmatory"] == confirmatory
    assert ("abandoned" in [warning["code"] for warning in board["warnings"]]) != confirmatory
