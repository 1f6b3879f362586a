"""Outside timestamps, from a real authority and from ones that misbehave."""

import json
import random
import threading
import time
from base64 import b64decode
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import httpx
import pytest
from cryptography.x509 import load_pem_x509_certificates

from forecast_ledger.proofs import timestamps
from forecast_ledger.records.log import Unsound
from forecast_ledger.service.operating.stamping import back_off
from forecast_ledger.store.db import schema
from tests.support.peers.authorities import Authority
from tests.support.proofs import audit, download, faults, key_of, run, triggers_off, verify
from tests.support.studies import DAY, HOUR, Study, event, forecast, ok, outcome

SECOND = timedelta(seconds=1)


@pytest.fixture(scope="module")
def authorities(tmp_path_factory):
    both = [Authority(tmp_path_factory.mktemp("authority")) for _ in range(2)]
    yield both
    for authority in both:
        authority.close()


def wait_for(study, holds):
    deadline = time.monotonic() + 60
    while not holds(state := ok(study.get("log"))["timestamps"]):
        assert time.monotonic() < deadline, state
        time.sleep(0.1)
    return state


def stamped(study, size):
    return wait_for(study, lambda state: state["size"] >= size)


def test_there_is_no_authority_by_default(server):
    state = ok(Study(server).get("log"))["timestamps"]
    assert state == {"enabled": False, "size": 0, "stamped_at": None, "problem": None}


@pytest.mark.slow
def test_forecasts_are_stamped_before_their_deadline_and_counted(site, authorities):
    authority, stranger = authorities
    authority.answer = authority.honest
    server = site.serve(**authority.settings, LEDGER_TIMESTAMP_INTERVAL="3600")
    pool = {"id": "pool", "kind": "linear", "members": ["a", "b"]}
    study = Study(server, {"models": ["a"], "combinations": [pool], "lead_times": ["PT1H"]})
    idle = Study(server)
    stamped(study, 1), stamped(idle, 1)
    idle.send("events", event("far", idle.start + DAY))

    # The next routine timestamp is an hour away, so only the coming origin can bring one about.
    origin = datetime.now(UTC) + 50 * SECOND
    study.send("events", event("soon", origin + HOUR), event("later", origin + DAY))
    study.send("forecasts", *(forecast("soon", model, 0.7) for model in ("a", "b", "unlisted")))
    assert datetime.fromisoformat(stamped(study, 3)["stamped_at"]) < origin
    assert ok(idle.get("log"))["timestamps"]["size"] == 1

    study.travel_to(origin + 2 * HOUR)
    authority.answer = lambda query: (503, b"")
    study.send("forecasts", forecast("later", "a", 0.2), forecast("later", "b", 0.3))
    study.travel_to(origin + 3 * DAY)
    study.send("resolutions", outcome("soon", True), outcome("later", False))
    export, key, root = download(study), key_of(study), ("--timestamp-root", authority.root)
    timeliness = verify(export, key, *root)["timeliness"]
    assert (timeliness["scored"], timeliness["proven"]) == (4, 2)
    assert "2 of 4 scored" in run("verify", "-", "--key", key, *root, input=export).stdout
    assert verify(export, key)["timeliness"] == timeliness | {"checked": False, "proven": 0}
    assert audit(site, *root)["ok"]

    with triggers_off(site) as connection:
        stamps = schema.timestamps
        connection.execute(stamps.update().where(stamps.c.study == idle.id), {"stamped_at": 0})
    assert faults(audit(site, idle.id, *root)) == [("derived_altered", None)]

    wrong_root = ("--timestamp-root", stranger.root)
    assert faults(verify(export, key, *wrong_root)) == [("bad_timestamp", None)]
    assert faults(audit(site, study.id, *wrong_root)) == [("bad_timestamp", None)]
    first, *_, last = [json.loads(line) for line in export.splitlines() if b'{"timestamp"' in line]
    backdated = export.replace(last["timestamp"].encode(), first["timestamp"].encode())
    assert faults(verify(backdated, key, *root)) == [("bad_timestamp", None)]

    (authority.folder / "text").write_text(last["of"])
    (authority.folder / "token").write_bytes(b64decode(last["timestamp"]))
    authority.openssl("ts -verify -data text -in token -CAfile root.pem")


@pytest.mark.slow
def test_a_bad_authority_is_reported_and_holds_up_no_write(open_site, authorities, request):
    authority, stranger = authorities
    site, asked, released = open_site("sqlite"), threading.Event(), threading.Event()
    request.addfinalizer(site.close)
    request.addfinalizer(released.set)

    def hang(query):
        asked.set()
        released.wait()
        return None, b""

    authority.answer = hang
    pace = {"LEDGER_TIMESTAMP_INTERVAL": "1", "LEDGER_TIMESTAMP_TIMEOUT": "2"}
    study = Study(site.serve(**authority.settings, **pace))
    assert asked.wait(60)
    origin = study.start + 6 * SECOND
    study.send("events", event("e", origin, horizon=0 * SECOND))
    study.send("forecasts", forecast("e", "m", 0.5))
    wait_for(study, lambda state: "did not answer" in (state["problem"] or ""))

    other_text = timestamps.request_for("another text").encoded
    for words, answer in {
        "status 500": lambda query: (500, b""),
        "cannot be reached": lambda query: (None, b""),
        "64 KiB": lambda query: (200, bytes(70_000)),
        "certificate": stranger.honest,
        "far from the ledger's": lambda query: authority.honest(query, accuracy=3600),
        "Nonce mismatch": lambda query: authority.honest(other_text),
    }.items():
        authority.answer = answer
        state = wait_for(study, lambda state, words=words: words in (state["problem"] or ""))
        assert state["size"] == 0
        assert words in study.server.log.read_text()

    authority.answer = authority.honest
    state = wait_for(study, lambda state: state["size"] == 3 and not state["problem"])
    assert datetime.fromisoformat(state["stamped_at"]) > origin
    study.travel_to(origin + HOUR)
    study.send("resolutions", outcome("e", True))
    report = verify(download(study), key_of(study), "--timestamp-root", authority.root)
    assert (report["timeliness"]["scored"], report["timeliness"]["proven"]) == (1, 0)


def test_a_damaged_timestamp_never_gives_another_time(authorities):
    authority, seeded = authorities[1], random.Random(1)
    roots = load_pem_x509_certificates(authority.root.read_bytes())
    reply = authority.honest(timestamps.request_for("text").encoded)[1]
    true_time, refused = timestamps.existed_by("text", reply, roots), 0
    assert 0 < true_time / 1e6 - time.time() + 30 <= 32
    for place in range(len(reply)):
        damaged = (
            reply[:place] + bytes([reply[place] ^ 1 << seeded.randrange(8)]) + reply[place + 1 :]
        )
        try:
            assert timestamps.existed_by("text", damaged, roots) == true_time
        except Unsound:
            refused += 1
    assert refused > 0.8 * len(reply)


@pytest.mark.parametrize("chain", [("middle",), ("middle", "root"), ("root", "middle")])
@pytest.mark.parametrize("status", range(3), ids=["granted", "with mods", "rejection"])
def test_a_granted_token_holds_whatever_the_order_of_its_certificates(authorities, chain, status):
    authority = authorities[1]
    roots = load_pem_x509_certificates(authority.root.read_bytes())
    reply = authority.honest(timestamps.request_for("text").encoded, chain=chain)[1]
    assert reply[4:9] == bytes.fromhex("3003020100")
    reply = reply[:8] + bytes([status]) + reply[9:]
    if status < 2:
        assert timestamps.existed_by("text", reply, roots) / 1e6 == pytest.approx(
            time.time(), abs=60
        )
    with pytest.raises(Unsound):
        timestamps.existed_by("other text" if status < 2 else "text", reply, roots)


@pytest.mark.slow
def test_requests_are_spaced_and_heed_a_429_even_near_a_deadline(open_site, authorities, request):
    authority, site, asked = authorities[0], open_site("sqlite"), []
    request.addfinalizer(site.close)

    def answer(query):
        asked.append(time.monotonic())
        if len(asked) == 2:
            return 429, b"", ("Retry-After", "5")
        return authority.honest(query)

    authority.answer = answer
    server = site.serve(**authority.settings, LEDGER_TIMESTAMP_SPACING="2")
    studies = [Study(server) for _ in range(3)]
    for study in studies:
        study.send("events", event("soon", study.start + 55 * SECOND))
    for study in studies:
        stamped(study, 2)
    gaps = [later - earlier for earlier, later in pairwise(asked)]
    assert gaps[1] >= 5
    # A request is timed when it arrives, and may have been held up on its way.
    assert sum(gaps[2:]) > 2 * len(gaps[2:]) - 1 > 0


@pytest.mark.parametrize(
    ("status", "asked", "seconds"),
    [
        (429, "", 15),
        (429, "soon", 15),
        (429, "40", 40),
        (503, "9" * 400, 3600),
        (503, "Fri, 01 Jan 2100 00:00:00 GMT", 3600),
        (500, "", 0),
    ],
)
def test_how_long_a_refusal_is_heeded(status, asked, seconds):
    assert back_off(httpx.Response(status, headers={"Retry-After": asked})) == seconds


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"LEDGER_TIMESTAMP_URL": "http://127.0.0.1:1/"}, "LEDGER_TIMESTAMP_ROOTS"),
        ({"LEDGER_TIMESTAMP_URL": "file:///root.pem"}, "LEDGER_TIMESTAMP_URL"),
        ({"LEDGER_TIMESTAMP_ROOTS": __file__}, "LEDGER_TIMESTAMP_ROOTS"),
    ],
)
def test_settings_that_cannot_work_are_named(tmp_path, settings, named):
    result = run("audit", env={"LEDGER_DATA_DIR": str(tmp_path), **settings})
    assert result.exit_code == 1
    assert f"{named}: " in result.stderr
