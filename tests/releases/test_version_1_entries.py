"""Forecasts that a release sealed in groups, in a log that has gone on under version 2."""

from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from tests.releases.released import SIGNING_KEY, Released, StoredStudy
from tests.support.forging import Forgery
from tests.support.proofs import audit, download, faults, verify
from tests.support.studies import DAY, amendment, event, forecast, move, refused

FAR = datetime(2099, 7, 1, 6, tzinfo=UTC)
"""When `far` and `twin` close, whose forecasts share a group. `alone` closes a day later."""


def test_a_group_moves_whole_or_not_at_all_and_opens_when_it_closes(site, database_kind):
    released = Released(database_kind)
    rain = StoredStudy(released.restore(site).serve(), "rain")

    def exported():
        export, kept = download(rain), released.folder / "rain.checkpoint"
        assert faults(verify(export, released.verifier_key("rain"), "--checkpoint", kept)) == []
        return [value in export for value in (b"0.987654", b"0.876543", b"0.123456", b"0.555")]

    rain.send("events", event("new", FAR))
    rain.send("forecasts", forecast("new", "emos", 0.555))
    split = rain.post("amendments", move("far", FAR + 5 * DAY))
    assert refused(split, 409) == [(0, "closes_at", "sealed_together")]
    assert "'twin'" in split.json()["detail"]
    replaced = rain.post("amendments", amendment("alone", question="Another?"))
    assert refused(replaced, 409) == [(0, "question", "already_forecast")]

    rain.send("amendments", move("far", FAR + 5 * DAY), move("twin", FAR + 5 * DAY))
    rain.send("amendments", amendment("alone", close_now=True), move("new", FAR + DAY))
    assert exported() == [False, False, True, False]
    rain.travel_to(FAR + 2 * DAY)
    assert exported() == [False, False, True, True]
    rain.travel_to(FAR + 6 * DAY)
    assert exported() == [True] * 4
    assert faults(audit(site)) == []

    # A server of the release, left running, would append an entry with no version.
    columns = "study, position, kind, recorded_at, sent_by, count, manifest, leaf"
    copied = columns.replace("position", "position + 99")
    with pytest.raises(sa.exc.IntegrityError, match="version"):
        site.sql(f"INSERT INTO entries ({columns}) SELECT {copied} FROM entries WHERE position = 1")


def regroup(position, group, **fields):
    def change(forgery):
        for name, value in fields.items():
            setattr(forgery.log[position].groups[group], name, value)

    return change


def split_a_group(forgery):
    forgery.append("amendments", {"close_now": False, **move("far", FAR + DAY)})


BROKEN_RULES = {
    "a row in another's group": (regroup(3, 0, model="naive"), "rule_broken", 3, "not one of"),
    "a loser left unopened": (lambda f: f.seal(3, 0), "unopened", 3, "'emos'"),
    "a group sealed for ever": (regroup(4, 1, closes_at=10**17), "rule_broken", 4, "no event"),
    "a reserved model": (regroup(4, 1, model="@benchmark"), "rule_broken", 4, "model id"),
    "two readings of a row": (
        lambda f: f.edit(4, "0.85", '0.85,"probability":0.1'),
        *("rule_broken", 4, "uplicate"),
    ),
    "a group split": (split_a_group, "rule_broken", 7, "sealed together"),
}


@pytest.fixture
def old_export():
    released = Released("sqlite")
    key = released.verifier_key("rain")
    return Forgery(released.read("rain.export.jsonl"), key), key


@pytest.mark.parametrize("name", BROKEN_RULES)
def test_not_even_the_key_can_sign_away_a_rule_of_groups(old_export, name):
    (forgery, key), (change, code, position, words) = old_export, BROKEN_RULES[name]
    change(forgery)
    report = verify(bytes(forgery.recommit().sign(SIGNING_KEY)), key)
    assert faults(report) == [(code, position)]
    assert words in report["problems"][0]["message"]


def test_an_edit_to_a_group_is_traced_to_its_entry(old_export):
    forgery, key = old_export
    forgery.edit(4, "0.85", "0.58")
    assert faults(verify(bytes(forgery), key)) == [("rows_altered", 4)]
