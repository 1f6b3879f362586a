"""The client's methods and the commands for amendments, entrants, notices and late rows."""

import re
from pathlib import Path

from tests.support.requirements import ROOT
from tests.support.studies import DAY, Study, dispute, event


def test_each_is_sent_as_a_table_and_listed(server, run):
    study = Study(server)
    study.send("events", *(event(id, study.start + DAY) for id in "ab"))
    later = (study.start + 5 * DAY).strftime("%Y-%m-%d %H:%M")
    tables = {
        "amendments": "Event,Closes at,resolves_at,close_now,reason\n"
        f"a,{later},{later},,Snow\nb,,,yes,TV",
        "models": "model,owner,url,retired\nelo,Lab,https://example.org,no\nfan,Pub,,TRUE",
        "notices": "kind,title,reason\npublish,,Done\nretitle,The league,Typo",
    }
    for kind, table in tables.items():
        Path("rows.csv").write_text(table)
        assert "Stored 2" in run(f"{kind} submit {study.id} rows.csv --timezone UTC").output
        assert "2 rows" in run(f"{kind} list {study.id}").output
        assert len(study.csv(kind)) == 2
    assert [row["state"] for row in study.items("events")] == ["open", "pending"]
    assert [row["retired"] for row in study.items("models")] == [False, True]
    assert "Snow" not in run(f"amendments list {study.id} --event b").output


def test_the_client_sends_and_lists_them(server, client):
    study = Study(server)
    study.send("events", event("a", study.start + DAY))
    due = study.start + 5 * DAY
    client.amend_events(study.id, {"event": "a", "resolves_at": due}, reason="Slow data")
    client.amend_events(study.id, {"event": "a", "close_now": True}, reason="Kick-off")
    closed = client.list_amendments(study.id)[1]
    assert closed.closes_at == closed.recorded_at
    client.describe_models(study.id, {"model": "m", "owner": "Lab"})
    client.post_notices(study.id, {"kind": "abandon", "reason": "No funds"})
    assert (
        client.list_amendments(study.id)[0].resolves_at
        == client.list_events(study.id)[0].resolves_at
        == due
    )
    assert client.list_models(study.id).to_polars()["owner"].to_list() == ["Lab"]
    assert client.list_notices(study.id)[0].recorded_at == client.get_study(study.id).abandoned_at


def daily_job(page, study, client, **names):
    """Runs the first job on a page of the manual."""
    job = re.search(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)[1]
    exec(
        job.replace('"rain"', "study").replace("Client()", "client"),
        {"study": study.id, "client": client, **names},
    )


def test_an_event_that_closes_during_the_readmes_job_does_not_sink_it(server, client, capsys):
    study = Study(server)
    study.send("events", event("soon", study.start + DAY), event("later", study.start + 9 * DAY))

    def predict(_):
        study.travel_to(study.start + 2 * DAY)
        return 0.5

    daily_job("README.md", study, client, predict=predict)
    assert [row["event"] for row in study.items("forecasts")] == ["later"]
    assert "Too late, and left out: 'soon'." in capsys.readouterr().out


def test_a_disputed_event_does_not_sink_the_resolvers_job(server, client):
    study = Study(server)
    study.send("events", *(event(id, study.start + DAY) for id in "ab"))
    study.travel_to(study.start + 3 * DAY)
    study.send("resolutions", dispute("a"))
    daily_job("docs/guide/resolver.md", study, client, observe=lambda _: True)
    assert [row["state"] for row in study.items("events")] == ["disputed", "resolved"]


def test_the_command_skips_late_rows_and_takes_withdrawals(server, run):
    study = Study(server, {"models": ["emos"]})
    study.send("events", event("soon", study.start + DAY), event("later", study.start + 9 * DAY))
    study.travel_to(study.start + 2 * DAY)
    Path("rows.csv").write_text("event,probability,withdrawn,rationale\nsoon,0.5,,\nlater,,yes,Ill")
    versions = "--model EMOS --model-version 1 --data-version 1"
    said = run(f"forecasts submit {study.id} rows.csv {versions} --late skip").output
    assert ("left out: 'soon'" in said, "only by case" in said) == (True, True)
    [stored] = study.items("forecasts")
    assert (stored["withdrawn"], stored["rationale"]) == (True, "Ill")
