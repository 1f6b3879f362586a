"""Registering, locking and defining point out what is easy to regret."""

import json
from pathlib import Path

from tests.support.studies import DAY, HOUR, PLAN, Study, event, iso, registration

MARKET = {"benchmark": {"kind": "model", "model": "market"}}


def test_a_study_is_told_before_and_after_it_is_registered(run, client):
    Path("study.json").write_text(json.dumps(registration(MARKET | {"models": ["Market"]})))
    for options in ("--dry-run", ""):
        said = run(f"studies register study.json {options}").stderr
        assert "no `ends_at`" in said
        assert "'market', is on no roster" in said
    careful = MARKET | {"models": ["market"], "ends_at": "2999-01-01T00:00:00Z"}
    assert client.register_study(registration(careful)).notes == []
    assert client.register_study(registration(mode="retrospective")).notes == []


def test_events_that_are_past_the_lead_time_are_counted(client, server):
    study = Study(server, {"lead_times": ["P1D"]})
    events = [event(f"e{n}", study.start + n * DAY + HOUR) for n in range(4)]
    [note] = client.define_events(study.id, events).notes
    assert note.startswith("Plan 1 will not count 1 event at its lead time of P1D")
    assert client.define_events(study.id, events).notes == []

    plan = PLAN | {"lead_times": ["P3D"], "ends_at": iso(study.start + 9 * DAY)}
    [note] = client.check_plan(study.id, plan)
    assert note.startswith("The plan will not count 3 events")
    assert client.lock_plan(study.id, plan).notes == [note]
    [note] = client.check_plan(study.id, PLAN | {"ends_at": iso(study.start - DAY)})
    assert "has passed" in note
