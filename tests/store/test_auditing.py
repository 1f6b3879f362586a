"""Every kind of change to the database, made with its triggers off."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from forecast_ledger.proofs.merkle import Frontier
from forecast_ledger.store.db import schema
from tests.support.forging import Forgery
from tests.support.proofs import (
    audit,
    download,
    faults,
    key_of,
    last_signed_file,
    run,
    saved,
    season,
    triggers_off,
    verify,
)
from tests.support.studies import DAY, Study, event, forecast, history


@pytest.fixture(scope="module")
def served(open_site, database_kind):
    site = open_site(database_kind)
    yield site.serve()
    site.close()


@pytest.fixture
def study(served):
    study = season(served)
    study.checkpoint = download(study, "log/checkpoint")
    return study


def tamper(study, *changes):
    with triggers_off(study.server.site) as connection:
        for change in changes:
            change(connection, study.id)


def rows_of(table, study, where):
    own = table.c.id if table.name == "studies" else table.c.study
    return [own == study, *(table.c[name] == value for name, value in where.items())]


def update(name, values, **where):
    def change(connection, study):
        table = schema.metadata.tables[name]
        chosen = rows_of(table, study, where)
        row = connection.execute(table.select().where(*chosen)).mappings().one()
        new = {key: value(row[key]) if callable(value) else value for key, value in values.items()}
        connection.execute(table.update().where(*chosen), new)

    return change


def delete(name, **where):
    def change(connection, study):
        table = schema.metadata.tables[name]
        assert connection.execute(table.delete().where(*rows_of(table, study, where))).rowcount

    return change


def duplicate(name, values, **where):
    def change(connection, study):
        table = schema.metadata.tables[name]
        row = (
            connection.execute(table.select().where(*rows_of(table, study, where))).mappings().one()
        )
        connection.execute(table.insert(), {**row, **values})

    return change


def add_subtree(connection, study):
    row = {"study": study, "level": 1, "number": 0, "hash": bytes(32)}
    connection.execute(schema.subtrees.insert(), row)


def plus_one(value):
    return value + 1


def minus_one(value):
    return value - 1


def renumber(name, *moves):
    return [update(name, {"number": new}, number=old) for old, new in moves]


FILLED = ("entries", "plans", "events", "versions", "forecasts", "resolutions")
ROWS, DERIVED = "rows_altered", "derived_altered"
CHANGES = {
    "a probability": ([update("forecasts", {"probability": 0.39}, number=5)], ROWS, 3),
    "a sealed probability": ([update("forecasts", {"probability": 0.5}, number=6)], ROWS, 7),
    "a version": ([update("versions", {"model_version": "v3"}, number=2)], ROWS, 2),
    "whose forecast": ([update("forecasts", {"version": 1}, number=5)], ROWS, 3),
    "which event": ([update("forecasts", {"event": 99}, number=5)], ROWS, 3),
    "an event by a wrapped number": ([update("forecasts", {"event": -1}, number=6)], DERIVED, 7),
    "a cutoff": ([update("forecasts", {"data_cutoff": None}, number=0)], ROWS, 2),
    "a forecast's time": ([update("forecasts", {"issued_at": minus_one}, number=5)], DERIVED, 3),
    "an entry's time": (
        [update("entries", {"recorded_at": plus_one}, position=5)],
        "entry_altered",
        5,
    ),
    "a seed": ([update("entries", {"seed": None}, position=3)], ROWS, 3),
    "a closing time": ([update("events", {"closes_at": plus_one}, number=1)], ROWS, 1),
    "a tag": ([update("events", {"tags": "{"}, number=0)], ROWS, 1),
    "an outcome": ([update("resolutions", {"outcome": 1}, number=3)], ROWS, 6),
    "the first plan": (
        [update("plans", {"document": lambda text: text.replace('"brier",', '"log",')}, number=0)],
        ROWS,
        0,
    ),
    "a later plan": ([update("plans", {"document": "{}"}, number=1)], ROWS, 4),
    "a plan's lock": ([update("plans", {"locked_at": minus_one}, number=1)], DERIVED, 4),
    "the study": ([update("studies", {"mode": "retrospective"})], ROWS, 0),
    "the study's rule": ([update("studies", {"resolution_rule": "{"})], ROWS, 0),
    "a fingerprint": ([update("resolutions", {"fingerprint": 0}, number=0)], DERIVED, 5),
    "a row's entry": ([update("forecasts", {"position": 7}, number=5)], ROWS, 3),
    "a version's entry": ([update("versions", {"position": 3}, number=3)], DERIVED, 3),
    "a row dropped": ([delete("forecasts", number=3)], ROWS, 2),
    "an entry dropped": ([delete("entries", position=3)], "truncated", 3),
    "the study dropped": (
        [delete("studies"), delete("heads"), *map(delete, FILLED)],
        "truncated",
        0,
    ),
    "the head dropped": ([delete("heads")], DERIVED, None),
    "rows reordered": (renumber("forecasts", (0, 99), (2, 0), (99, 2)), ROWS, 2),
    "a row added": ([duplicate("forecasts", {"number": 7}, number=6)], "stray_rows", None),
    "a row put in front": (
        [duplicate("resolutions", {"number": -1}, number=0)],
        "stray_rows",
        None,
    ),
    "a row added and counted": (
        [duplicate("forecasts", {"number": 7}, number=6), update("heads", {"forecasts": 8})],
        *(DERIVED, None),
    ),
    "a row hidden by the head": ([update("heads", {"resolutions": 3})], ROWS, 6),
    "the frontier": ([update("heads", {"frontier": bytes(32)})], DERIVED, None),
    "the clock": ([update("heads", {"clock": 0})], DERIVED, None),
    "a subtree": ([add_subtree], DERIVED, None),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_traced_to_its_entry(study, name):
    changes, code, position = CHANGES[name]
    tamper(study, *changes)
    assert faults(audit(study.server.site, study.id)) == [(code, position)]


@pytest.mark.parametrize("name", ["a probability", "a sealed probability", "an outcome"])
def test_an_export_is_made_of_the_stored_rows(study, name):
    changes, code, position = CHANGES[name]
    tamper(study, *changes)
    assert faults(verify(download(study), key_of(study))) == [(code, position)]


def frontier_of(log):
    frontier = Frontier()
    for opening in log:
        frontier.append(opening.leaf)
    return frontier.packed


def test_a_tail_cut_cleanly_falls_behind_what_was_signed(study):
    log = Forgery(download(study), key_of(study)).log[:-1]
    head = {"entries": 7, "forecasts": 6, "versions": 3, "recorded_at": log[-1].entry.recorded_at}
    tamper(
        study,
        *(delete(name, position=7) for name in ("forecasts", "versions", "entries")),
        update("heads", {**head, "frontier": frontier_of(log)}),
    )
    assert faults(audit(study.server.site, study.id)) == [("behind", 7)]


def test_a_fork_signed_with_the_real_key_is_caught_by_a_kept_checkpoint(study, tmp_path):
    site, forgery = study.server.site, Forgery(download(study), key_of(study))
    forgery.edit(3, "0.93", "0.39")
    forged = forgery.recommit().log[3]
    tamper(
        study,
        update("forecasts", {"probability": 0.39}, number=5),
        update("entries", {"manifest": forged.entry.manifest, "leaf": forged.leaf}, position=3),
        update("heads", {"frontier": frontier_of(forgery.log)}),
    )
    assert faults(audit(site, study.id)) == [("fork", None)]
    assert study.get("log/checkpoint").json()["code"] == "cannot_sign"

    last_signed_file(study).unlink()
    assert download(study, "log/checkpoint") != study.checkpoint
    assert audit(site, study.id)["ok"]
    kept = saved(tmp_path, "kept", study.checkpoint)
    assert faults(audit(site, study.id, "--checkpoint", kept)) == [("fork", None)]


def test_a_sound_study_passes_while_it_is_written_to(served):
    study = Study(served)
    study.send("events", event("e", study.start + DAY))
    with ThreadPoolExecutor(4) as senders:
        sent = [
            senders.submit(study.send, "forecasts", forecast("e", f"m{n}", 0.5)) for n in range(280)
        ]
        while not sent[-1].done():
            download(study, "log/checkpoint")
            assert faults(audit(served.site, study.id)) == []
    [result] = audit(served.site, study.id)["studies"]
    assert (result["ok"], result["size"]) == (True, 282)
    tamper(study, update("subtrees", {"hash": bytes(32)}, level=1))
    assert faults(audit(served.site, study.id)) == [(DERIVED, None)]


def test_a_negative_zero_is_not_mistaken_for_a_change(served):
    labels = {"kind": "categorical", "outcomes": ["y", "x"]}
    study = history(served, ["x"], {"m": [{"x": 1, "y": -0.0}]}, **labels)
    assert audit(served.site, study.id)["ok"]
    tamper(study, update("forecasts", {"probabilities": "[1.0,0.0]"}, number=0))
    assert faults(audit(served.site, study.id)) == [(ROWS, 2)]


def test_with_no_study_named_all_are_audited(site):
    server = site.serve()
    sound, changed = season(server), season(server)
    tamper(changed, update("forecasts", {"probability": 0.39}, number=5))
    server.stop()
    result = run("audit", env=site.environment())
    assert result.exit_code == 1
    assert f"{sound.id}: intact. Entries: 8, of which signed: 8." in result.stdout
    assert f"{changed.id}: NOT INTACT\n  Entry 3: " in result.stdout
    assert "no study 'typo'" in run("audit", "typo", env=site.environment()).stderr


def test_a_wrong_directory_is_no_clean_bill_of_health(tmp_path):
    settings = {"LEDGER_DATA_DIR": str(tmp_path), "LEDGER_DATABASE_URL": ""}
    result = run("audit", env=settings)
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "no ledger here" in result.stderr


def test_a_value_of_the_wrong_type_is_a_finding(open_site, request):
    site = open_site("sqlite")  # Only SQLite lets a column hold another type.
    request.addfinalizer(site.close)
    server = site.serve()
    for change, where, fault in [
        ("entries SET sent_by = CAST(sent_by AS BLOB)", "position = 2", (ROWS, 2)),
        ("resolutions SET correction = 2", "correction", (DERIVED, 6)),
    ]:
        study = season(server)
        with triggers_off(site) as connection:
            connection.exec_driver_sql(f"UPDATE {change} WHERE study = ? AND {where}", (study.id,))
        assert faults(audit(site, study.id)) == [fault]
