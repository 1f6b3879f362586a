"""A server signs only with the ledger's key, and never signs a fork."""

import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from forecast_ledger.store.db import schema
from tests.faults.traffic import wait_until
from tests.support.proofs import (
    audit,
    download,
    faults,
    key_of,
    last_signed_file,
    run,
    saved,
    triggers_off,
    verify,
)
from tests.support.studies import DAY, Study, event, ok


def add_event(study, name):
    return study.send("events", event(name, study.start + DAY))


def cannot_sign(study, words):
    for path in ("log/checkpoint", "log/receipts/0", "export"):
        response = study.get(path)
        assert (response.status_code, response.json()["code"]) == (409, "cannot_sign")
        assert words in response.json()["detail"]
    assert words in ok(study.get("log"))["signing_problem"]


def back_up(site):
    with site.engine.connect() as connection:
        tables = schema.metadata.sorted_tables
        return {table: connection.execute(table.select()).mappings().all() for table in tables}


def restore(site, backup):
    with triggers_off(site) as connection:
        for table, rows in backup.items():
            connection.execute(table.delete())
            if rows:
                connection.execute(table.insert(), rows)


def test_the_key_is_private_and_outside_the_database(server):
    key = server.site.data_dir / "signing.key"
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    assert key.read_text().startswith("-----BEGIN PRIVATE KEY-----")


def test_servers_that_race_to_sign_agree(server, other_server, tmp_path):
    study = Study(server)

    def write_and_sign(number):
        own = study.using(server=[server, other_server][number % 2])
        position = add_event(own, f"e{number}")["position"]
        checkpoint = download(own, "log/checkpoint")
        assert int(checkpoint.split(b"\n")[1]) > position
        return f"--checkpoint={saved(tmp_path, str(number), checkpoint)}"

    with ThreadPoolExecutor(6) as threads:
        kept = list(threads.map(write_and_sign, range(30)))
    assert verify(download(study), key_of(study), *kept)["ok"]


@pytest.mark.slow
def test_a_server_with_the_wrong_key_says_so_and_can_be_put_right(site, tmp_path):
    study = Study(site.serve())
    first_key, old = key_of(study), saved(tmp_path, "old", download(study, "log/checkpoint"))
    elsewhere = {"LEDGER_SIGNING_KEY_FILE": str(tmp_path / "other.key")}
    other = study.using(server=site.serve(**elsewhere))
    assert "This server cannot read its signing key" in other.server.log.read_text()
    cannot_sign(other, "cannot read its signing key")
    assert add_event(other, "still-accepted")["position"] == 1
    ok(other.server.post("/v1/keys", {"role": "admin"}, headers={"Idempotency-Key": "1"}), 201)
    assert faults(audit(site, **elsewhere)) == [("wrong_key", None)]

    saved(tmp_path, "other.key", "not a key")
    cannot_sign(other, "not an Ed25519 key")
    shutil.copy(site.data_dir / "signing.key", tmp_path / "other.key")
    assert download(other, "log/checkpoint") == download(study, "log/checkpoint")
    assert "already" in run("recover", "key", "--yes", env=site.environment()).stderr

    (tmp_path / "other.key").unlink()
    assert run("recover", "key", input="n", env=site.environment(**elsewhere)).exit_code == 1
    assert key_of(study) == first_key
    assert run("recover", "key", "--yes", env=site.environment(**elsewhere)).exit_code == 0
    cannot_sign(study, "does not match the ledger")
    assert audit(site, **elsewhere)["ok"]
    export = download(other)
    assert faults(verify(export, first_key)) == [("bad_signature", None)]
    assert (
        "+".join(key_of(other).split("+")[:2])
        in verify(export, first_key)["problems"][0]["message"]
    )
    assert verify(export, key_of(other), "--key", first_key, "--checkpoint", old)["ok"]


@pytest.mark.slow
def test_a_restored_backup_signs_no_fork(site, tmp_path):
    server = site.serve()
    study, untouched = Study(server), Study(server)
    first_key, early = key_of(study), saved(tmp_path, "early", download(study, "log/checkpoint"))
    backup = back_up(site)
    add_event(study, "lost")
    lost, later_backup = download(study, "log/checkpoint"), back_up(site)
    assert "Nothing" in run("recover", "log", study.id, "--yes", env=site.environment()).stderr
    server.stop()

    restore(site, backup)
    study.server = untouched.server = site.serve()
    assert f"recover log {study.id}" in study.server.log.read_text()
    cannot_sign(study, "2 entries that were signed")
    download(untouched, "log/checkpoint")
    assert faults(audit(site)) == [("behind", 1)]
    restore(site, later_backup)
    assert download(study, "log/checkpoint") == lost

    restore(site, backup)
    for name in ("as-long-again", "longer"):
        # The first try only tells a server that its memory is ahead of the database.
        study.post("events", event(name, study.start + DAY))
        add_event(study, name)
        cannot_sign(study, "would fork")

    assert run("recover", "log", study.id, "--yes", env=site.environment()).exit_code == 0
    log, export = ok(study.get("log")), download(study)
    assert (log["abandoned"], log["signing_problem"]) == ([lost.decode()], None)
    assert log["origin"] != lost.decode().partition("\n")[0]
    both = (log["verifier_key"], "--key", first_key, "--checkpoint")
    assert [w["code"] for w in verify(export, *both, early)["warnings"]] == ["restarted"]
    assert faults(verify(export, *both, saved(tmp_path, "lost", lost))) == [("fork", None)]
    assert audit(site)["ok"]


@pytest.mark.slow
def test_what_nobody_asked_to_have_signed_is_missed_after_a_restore(site):
    study = Study(site.serve())
    backup = back_up(site)
    add_event(study, "lost")
    wait_until(lambda: audit(site)["studies"][0]["signed"] == 2)
    study.server.kill()
    restore(site, backup)
    assert faults(audit(site)) == [("behind", 1)]
    cannot_sign(study.using(server=site.serve()), "2 entries that were signed")


def test_a_damaged_record_of_what_was_signed_stops_the_signing(server):
    study = Study(server)
    checkpoint = download(study, "log/checkpoint")
    record = last_signed_file(study)
    record.write_bytes(b"\xff")
    cannot_sign(study, "is damaged")
    record.write_bytes(checkpoint)
    assert download(study, "log/checkpoint") == checkpoint


@pytest.mark.slow
def test_a_log_renamed_in_the_database_does_not_escape_what_was_signed(site):
    study = Study(site.serve())
    backup = back_up(site)
    add_event(study, "unwelcome")
    signed, origin = download(study, "log/checkpoint").decode(), ok(study.get("log"))["origin"]
    restore(site, backup)
    study.get("")  # Tells the server that its memory is ahead of the database.
    row = {"study": study.id, "number": 0, "origin": f"{origin}/00", "restarted_at": 0}
    with site.engine.begin() as connection:
        connection.execute(schema.restarts.insert(), row | {"abandoned": signed})
    download(study, "log/checkpoint")
    assert faults(audit(site)) == faults(audit(site, study.id)) == [("fork", None)]

    # The same rows are honest if the operator recovered the log on another server.
    key = key_of(study)
    assert run("recover", "log", study.id, "--yes", env=site.environment()).exit_code == 0
    assert (faults(audit(site)), key_of(study)) == ([], key)


@pytest.mark.slow
def test_a_study_that_a_backup_lacks_altogether_can_be_registered_again(site):
    server = site.serve()
    backup = back_up(site)
    download(Study(server, id="rain"), "log/checkpoint")
    server.stop()
    restore(site, backup)
    assert faults(audit(site)) == [("truncated", 0)]
    assert run("recover", "log", "rain", "--yes", env=site.environment()).exit_code == 0
    assert audit(site)["ok"]
    again = Study(site.serve(), id="rain")
    assert [w["code"] for w in verify(download(again), key_of(again))["warnings"]] == ["restarted"]
