"""A large study loads from packed chunks, which never give another result than its rows."""

import io
import time
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import sqlalchemy as sa

from tests.support.peers.connections import eventually
from tests.support.proofs import audit, faults
from tests.support.quantities import HUB_LEVELS, stating, terms
from tests.support.servers import COMMAND, on_sqlite_only
from tests.support.studies import (
    DAY,
    PAST,
    Study,
    correction,
    event,
    forecast,
    outcome,
    void,
    withdrawal,
)

pytestmark = pytest.mark.slow

EVENTS, MODELS = 10_050, "abcde"
PACKED = [("events", 0), ("forecasts", 0), ("resolutions", 0)]
OF_FORECASTS = "FROM packed_chunks WHERE of_table = 'forecasts'"


def packed(site):
    return sorted(map(tuple, site.sql("SELECT of_table, first_row FROM packed_chunks")))


@pytest.fixture
def study(site):
    """It has a whole chunk of three tables, and some rows more. Its server is stopped."""
    study, random = Study(site.serve(), mode="retrospective"), np.random.default_rng(1)
    ids = [f"\u00e9{number}" for number in range(EVENTS)]
    study.send(
        "events",
        *(
            event(id, PAST + n // 50 * DAY, weight=1 + n % 3 / 7, tags={"side": str(n % 2)})
            for n, id in enumerate(ids)
        ),
    )
    odds = {"odds": {"yes": 1.5, "no": 2.6}}
    rows = [forecast(id, model, random.random()) for model in MODELS for id in ids]
    rows[3:5] = forecast(ids[3], "a", None, **odds), withdrawal(ids[4], "a")
    study.send("forecasts", *rows)
    study.send("resolutions", void(ids[0]), *(outcome(id, random.random() < 0.4) for id in ids[1:]))
    study.send("resolutions", correction(outcome(ids[0], True)))
    eventually(lambda: packed(site) == PACKED)
    study.as_of = study.board()["as_of"]
    study.server.stop()
    return study


def results_after_a_restart(study):
    study.server = study.server.site.serve()
    found = study.board(**study.as_of), study.board(tag="side:1", **study.as_of)
    study.server.stop()
    return found


def replace_forecasts(study, change):
    site = study.server.site
    [(content,)] = site.sql(f"SELECT content {OF_FORECASTS}")
    site.sql(f"DELETE {OF_FORECASTS}")
    insert = "INSERT INTO packed_chunks VALUES (:study, 'forecasts', 0, :content)"
    site.sql(insert, study=study.id, content=change(bytes(content)))


def test_whole_damaged_and_deleted_chunks_give_the_same_results(site, study):
    results = results_after_a_restart(study)
    assert results[0]["origins"]["scored"] == EVENTS - 1
    assert audit(site)["ok"]
    with pytest.raises(sa.exc.IntegrityError, match="append-only"):
        site.sql("UPDATE packed_chunks SET first_row = 1")

    [(whole,)] = site.sql(f"SELECT content {OF_FORECASTS}")
    whole, middle = bytes(whole), 400_000
    for damaged in (
        whole[:middle] + b"damage" + whole[middle + 6 :],
        whole.replace(b"'<f8'", b"'<f4'"),
        whole.replace(b"(50000,)", b"(50000,("),
    ):
        assert damaged != whole
        replace_forecasts(study, lambda _, damaged=damaged: damaged)
        assert results_after_a_restart(study) == results
    site.sql("DELETE FROM packed_chunks")
    assert results_after_a_restart(study) == results
    site.serve()
    eventually(lambda: packed(site) == PACKED)


def test_quantiles_are_packed_with_and_without_a_withdrawal(site):
    fields = terms("quantile", {"benchmark": {"kind": "none"}}, levels=HUB_LEVELS)
    study, random = Study(site.serve(), mode="retrospective", **fields), np.random.default_rng(1)
    ids = [f"e{number}" for number in range(1_100)]
    study.send("events", *(event(id, PAST + n // 20 * DAY) for n, id in enumerate(ids)))
    study.send("resolutions", *(outcome(id, 50 * random.random()) for id in ids))
    for model in "abcdefghijklmnopqrst":
        stated = np.sort(random.integers(100, size=(len(ids), len(HUB_LEVELS)))).tolist()
        rows = [stating("quantile", id, model, stated.pop(), HUB_LEVELS) for id in ids]
        study.send("forecasts", withdrawal("e0", "a") if model == "a" else rows[0], *rows[1:])
    board = study.board()
    assert board["origins"]["scored"] == len(ids) - 1
    eventually(lambda: len(packed(site)) == 2)
    study.server.stop()
    assert study.using(server=site.serve()).board(**board["as_of"]) == board
    assert audit(site)["ok"]


def test_an_audit_finds_a_forged_chunk_and_a_stray_one(site, study):
    def flattering(content):
        columns = dict(np.load(io.BytesIO(content)))
        columns["probability"][100:200] = 0.4
        np.savez(file := io.BytesIO(), **columns)
        return file.getvalue()

    results = results_after_a_restart(study)
    replace_forecasts(study, flattering)
    assert results_after_a_restart(study) != results
    assert faults(audit(site)) == [("derived_altered", None)]

    site.sql(f"DELETE {OF_FORECASTS}")
    assert audit(site)["ok"]
    site.sql(
        "INSERT INTO packed_chunks SELECT study, of_table, 10000, content FROM packed_chunks "
        "WHERE of_table = 'events'"
    )
    assert faults(audit(site)) == [("derived_altered", None)]


@on_sqlite_only
def test_a_disk_with_no_room_for_a_chunk_is_not_tried_again_and_again(site, study):
    site.sql("DELETE FROM packed_chunks")
    server = site.serve(command=("sh", "-c", 'ulimit -f 400; exec "$@"', "sh", *COMMAND))
    eventually(lambda: "unavailable" in server.log.read_text())
    time.sleep(5)
    assert server.log.read_text().count("unavailable") == 1
    assert study.using(server=server).board(**study.as_of)["origins"]["scored"] == EVENTS - 1


@on_sqlite_only
def test_packing_does_not_hold_the_one_lock_as_a_deadline_passes(site):
    server = site.serve()
    live, large = Study(server), Study(server, mode="retrospective")
    deadlines = [live.start + timedelta(seconds=1 + n / 20) for n in range(140)]
    live.send("events", *(event(f"e{n}", at) for n, at in enumerate(deadlines)))
    time.sleep(1)
    for start in range(0, EVENTS, 1_000):
        large.send("events", *(event(f"e{n}") for n in range(start, start + 1_000)))
    eventually(lambda: packed(site))
    assert datetime.now(UTC) > deadlines[-1]
