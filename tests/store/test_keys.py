"""A key that should no longer work does not, after a change of settings or a restore."""

import pytest

from tests.faults.traffic import wait_until
from tests.store.test_signing import back_up, restore
from tests.support.servers import ADMIN_KEY
from tests.support.studies import Study, event, ok


def works(server, *keys):
    return [server.get("/v1/keys", key=key).status_code == 200 for key in keys]


@pytest.mark.slow
def test_a_new_admin_key_replaces_the_old_one(site):
    site.serve(LEDGER_ADMIN_KEY="").stop()
    generated, second = (site.data_dir / "admin.key").read_text().strip(), "second" * 6
    server = site.serve()
    issued = ok(server.post("/v1/keys", {"role": "admin"}))["key"]
    assert works(server, generated, ADMIN_KEY) == [False, True]
    site.serve(LEDGER_ADMIN_KEY=second)
    assert works(server, ADMIN_KEY, second, issued) == [False, True, True]
    # A server that still has the old setting neither revives it nor revokes the new one.
    assert "has been revoked" in site.serve().log.read_text()
    assert works(server, ADMIN_KEY, second) == [False, True]


def test_a_key_that_a_restored_database_lacks_cannot_write(site):
    study = Study(site.serve(), mode="retrospective")
    backup, later = back_up(site), study.acting_as("organiser")
    ok(later.post("events", event("e"), params={"dry_run": True}))  # The server now remembers it.
    restore(site, backup)
    assert later.post("events", event("e")).status_code == 401
    assert study.counts()["events"] == 0


@pytest.mark.slow
def test_a_restore_revives_no_revoked_key(site):
    server = site.serve()
    revoked, kept = (ok(server.post("/v1/keys", {"role": "organiser"})) for _ in range(2))
    backup = back_up(site)
    server.request("DELETE", f"/v1/keys/{revoked['id']}")
    server.stop()
    restore(site, backup)
    server = site.serve()
    assert works(server, revoked["key"], kept["key"]) == [False, True]
    restore(site, backup)  # And under a running server.
    wait_until(lambda: works(server, revoked["key"], kept["key"]) == [False, True])
