"""Changes, status, slices and the filters of listings, from the client and the commands."""

import csv
import io

import pytest
from pytest import approx

from tests.support.studies import DAY, Study, correction, event, forecast, outcome


@pytest.fixture
def study(server):
    """`rare` forecast one event of four, and the last has no outcome."""
    study = Study(server, {"slices": ["league"]})
    leagues = {"a": "east", "b": "east", "c": "=west", "d": "=west"}
    events = (
        event(id, study.start + n * DAY, tags={"league": league})
        for n, (id, league) in enumerate(leagues.items(), 1)
    )
    study.send("events", *events)
    study.send("forecasts", *(forecast(id, "elo", 0.8) for id in leagues), forecast("b", "rare", 1))
    study.travel_to(study.start + 9 * DAY)
    study.send("resolutions", *(outcome(id, True) for id in "abc"))
    return study


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout, newline="")))


def test_check_is_silent_unless_something_needs_a_person(run, study):
    assert "1 outcome is overdue: 'd'." in run(f"status {study.id} --check", status=3).stdout
    assert run(f"status {study.id} --check --grace P30D").output == ""
    [row] = rows(run(f"status {study.id} --format csv"))
    assert ([row], row["first_event"]) == (study.csv("status"), "d")
    study.send("resolutions", outcome("d", True))
    assert run(f"status {study.id} --check").output == ""
    assert "Nothing needs attention." in run(f"status {study.id}").stdout


def test_changes_since_an_entry(run, client, study):
    position = study.send("resolutions", correction(outcome("a", False)))["position"]
    [elo] = client.changes(study.id, from_position=position - 1).models
    assert (elo.change, elo.causes["corrections"]) == approx((0.2, 0.2))
    line = f"changes {study.id} --from-position {position - 1}"
    assert "elo still leads." in run(line).stdout
    assert rows(run(f"{line} --format csv"))[0]["events"] == '["a"]'
    assert [row["model"] for row in study.csv("changes")] == ["elo", "'@benchmark"]


def test_a_board_by_tag(run, client, study):
    found = client.leaderboard(study.id, by="league")
    scored = {part.value: part.board.origins["scored"] for part in found.slices}
    assert scored == {"=west": 1, "east": 2}
    assert (
        "The plan registered slices by league." in run(f"leaderboard {study.id} --by league").stdout
    )
    served = study.csv("leaderboard", by="league")
    assert [row["slice"] for row in served if row["model"] == "elo"] == ["", "'=west", "east"]
    assert len(rows(run(f"leaderboard {study.id} --by league --format csv"))) == len(served)


def test_losses_carry_tags_and_cover_unranked_models(client, study):
    listed = [
        (row["model"], row["event"], row["ranked"], row["tags"]["league"])
        for row in study.items("losses", unranked=True, limit=2)
    ]
    assert listed[2:] == [("elo", "c", True, "=west"), ("rare", "b", False, "east")]
    assert [row.brier for row in client.list_losses(study.id, model="rare")] == [0]
    assert len(client.list_losses(study.id)) == 3


def test_events_are_listed_by_tag_and_date(client, study):
    def ids(**query):
        return [row.id for row in client.list_events(study.id, **query)]

    assert ids(tag={"league": "east"}) == ["a", "b"]
    assert ids(since=study.start + 2 * DAY, until=study.start + 3 * DAY) == ["b", "c"]
