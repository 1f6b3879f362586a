"""Amendments, entrants and notices that a ledger must refuse are caught, even when signed."""

from datetime import UTC, datetime

import pytest

from forecast_ledger.records.times import to_micros
from tests.store.test_auditing import plus_one, tamper, update
from tests.support.forging import Forgery, row, signing_key
from tests.support.proofs import audit, download, faults, key_of, verify
from tests.support.studies import (
    DAY,
    Study,
    amendment,
    correction,
    event,
    forecast,
    iso,
    move,
    notice,
    outcome,
    withdrawal,
)


@pytest.fixture(scope="module")
def served(open_site):
    site = open_site("sqlite")
    yield site.serve()
    site.close()


def announced(server):
    """0 study, 1 events, 2 forecasts, 3 amendments, 4 an outcome, 5 models, 6 a notice."""
    study = Study(server)
    study.send("events", *(event(id, study.start + DAY) for id in ("shut", "moved", "decided")))
    study.send(
        "forecasts",
        forecast("shut", "m", 0.5, rationale="A hunch"),
        forecast("moved", "m", 0.5),
        withdrawal("shut", "old"),
    )
    study.send(
        "amendments", amendment("shut", close_now=True), move("moved", study.start + 9 * DAY)
    )
    study.send("resolutions", outcome("decided", True))
    study.send("models", {"model": "old", "owner": "Lab", "retired": True})
    study.send("notices", notice("retitle", title="Mended"))
    return study


@pytest.fixture(scope="module")
def study(served):
    study = announced(served)
    study.export, study.verifier_key = download(study), key_of(study)
    return study


def judged(study, forgery):
    signed = forgery.recommit().sign(signing_key(study.server.site))
    return verify(bytes(signed), study.verifier_key)


def amending(record):
    return "amendments", {"close_now": False, **record}


def forged_entries(start):
    """Each is a few entries, of which the last breaks a rule, and words of the finding."""
    later, sealed = start + 20 * DAY, "0" * 64
    abandoning = "notices", notice("abandon")
    backdating = correction(outcome("decided", True, status="resolved", known_at=iso(start)))
    return {
        "reopening": ([amending(move("shut", later))], "cannot move"),
        "moving after the outcome": ([amending(move("decided", later))], "has an outcome"),
        "a close in the past": ([amending(amendment("moved", closes_at=start))], "later time"),
        "due before the close": ([amending(amendment("moved", resolves_at=start))], "be due"),
        "closing twice": ([amending(amendment("shut", close_now=True))], "repeats"),
        "a new question, sealed": ([amending(amendment("moved", question="?"))], "been forecast"),
        "a note for no event": ([amending(amendment("nope", note="?"))], "no event"),
        "a forecast in play": ([("forecasts", row("shut", "m", 0.98))], "closed at"),
        "a retired model's forecast": ([("forecasts", ["moved", "old", sealed])], "retired"),
        "another owner": ([("models", {"model": "old", "owner": "B", "retired": False})], "owner"),
        "a title with no notice": ([("notices", notice("publish", title="B"))], "Only `retitle`"),
        "a write after the end": ([abandoning, ("forecasts", ["moved", "m", sealed])], "abandoned"),
        "an outcome known earlier": ([("resolutions", backdating)], "first outcome"),
    }


@pytest.mark.parametrize("name", forged_entries(datetime.now(UTC)))
def test_a_forged_entry_is_caught(study, name):
    entries, words = forged_entries(study.start)[name]
    forgery = Forgery(study.export, study.verifier_key)
    for kind, record in entries:
        forgery.append(kind, record)
    report = judged(study, forgery)
    assert faults(report) == [("rule_broken", 6 + len(entries))]
    assert words in report["problems"][0]["message"]


def test_a_sound_entry_made_the_same_way_passes(study):
    forgery = Forgery(study.export, study.verifier_key)
    forgery.append(*amending(move("moved", study.start + 20 * DAY)))
    assert faults(judged(study, forgery.append("forecasts", row("moved", "m", 0.98)))) == []


def test_a_forecast_is_withheld_only_until_its_amended_close(study):
    forgery = Forgery(study.export, study.verifier_key)
    forgery.at = to_micros(study.start + 9 * DAY)
    assert faults(judged(study, forgery)) == []
    forgery.at += 1
    assert faults(judged(study, forgery)) == [("unopened", 2)]

    forgery = Forgery(study.export, study.verifier_key)
    forgery.seal(2, 0)
    assert faults(judged(study, forgery)) == [("unopened", 2)]


ROWS, DERIVED = "rows_altered", "derived_altered"
CHANGES = {
    "a new close": (update("amendments", {"closes_at": plus_one}, number=1), ROWS, 3),
    "the time of closing now": (
        update("amendments", {"closes_at": plus_one}, number=0),
        DERIVED,
        3,
    ),
    "a retirement": (update("models", {"retired": False}), ROWS, 5),
    "a notice": (update("notices", {"kind": "publish"}), ROWS, 6),
    "a rationale": (update("forecasts", {"rationale": "Foresight"}, number=0), ROWS, 2),
    "a withdrawal": (
        update("forecasts", {"probabilities": None, "probability": 1}, number=2),
        ROWS,
        2,
    ),
    "an entry's version": (update("entries", {"version": 1}, position=4), "entry_altered", 4),
    "half an outcome": (update("resolutions", {"outcome": 1.5}), DERIVED, 4),
}


@pytest.mark.parametrize("name", CHANGES)
def test_an_audit_finds_a_change_in_the_database(served, name):
    study, (change, *fault) = announced(served), CHANGES[name]
    tamper(study, change)
    assert faults(audit(served.site, study.id)) == [tuple(fault)]
