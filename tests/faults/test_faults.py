"""Whatever fails, each acknowledged write is there exactly once, and the service recovers."""

import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.faults.cutting_proxy import CuttingProxy
from tests.faults.traffic import Traffic, wait_until
from tests.support.peers.postgres import Cluster
from tests.support.requirements import lacking
from tests.support.servers import Site
from tests.support.studies import Study, event

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("LEDGER_TEST_FAULT_ROUNDS", 2))


def two_servers(site, **settings):
    return [server.wait_until_ready() for server in [site.launch(**settings) for _ in range(2)]]


@pytest.fixture
def own_cluster(postgres_programs, tmp_path):
    with (
        closing(Cluster(postgres_programs)) as cluster,
        closing(Site(tmp_path, cluster.new_database())) as site,
    ):
        yield cluster, site


@pytest.fixture
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            lacking("Filling a disk needs the right to mount a small one.")
        yield Path(folder)
        subprocess.run(["umount", folder], check=True)


def test_killing_the_servers(site):
    with Traffic(two_servers(site)) as traffic:
        for turn in range(ROUNDS):
            traffic.servers[turn % 2].kill()
            traffic.flow()
            traffic.servers[turn % 2] = site.serve()
            traffic.flow()
    traffic.reckon()


def test_killing_postgresql(own_cluster):
    cluster, site = own_cluster
    with Traffic(two_servers(site)) as traffic:
        for _ in range(ROUNDS):
            cluster.crash()
            assert traffic.servers[0].get("/healthz").status_code == 503
            cluster.start()
            traffic.flow()
    assert traffic.unavailable
    traffic.reckon()


def test_one_failure_after_a_restart_clears_every_stale_connection(own_cluster):
    cluster, site = own_cluster
    server = site.serve()
    studies = [Study(server, mode="retrospective") for _ in range(3)]
    with ThreadPoolExecutor() as threads, site.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE heads SET clock = clock")
        for study in studies:
            threads.submit(study.send, "events", event("a"))
        waiting = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
        wait_until(lambda: len(site.sql(waiting)) == len(studies))
    cluster.crash()
    cluster.start()
    assert [study.post("events", event("b")).status_code for study in studies] == [503, 201, 201]


def test_cutting_connections_around_the_commit(own_cluster):
    cluster, site = own_cluster
    with CuttingProxy(cluster.port) as proxy:
        url = site.database_url.replace(f":{cluster.port}/", f":{proxy.port}/")
        with Traffic(two_servers(site, LEDGER_DATABASE_URL=url)) as traffic:
            proxy.start_cutting()
            wait_until(lambda: proxy.cuts.total() >= 20 * ROUNDS)
            proxy.stop_cutting()
            traffic.flow()
        assert len(proxy.cuts) == 2
        traffic.reckon()
        proxy.shutdown()


def test_a_link_that_dies_during_a_copy_does_not_keep_the_study_locked(own_cluster):
    cluster, site = own_cluster
    with CuttingProxy(cluster.port) as proxy, ThreadPoolExecutor() as threads:
        url = site.database_url.replace(f":{cluster.port}/", f":{proxy.port}/")
        cut_off, other = site.serve(LEDGER_DATABASE_URL=url), site.serve()
        study = Study(other, mode="retrospective")
        proxy.dead_after = b"COPY events"
        lost = threads.submit(study.using(server=cut_off).post, "events", event("lost"))
        assert proxy.died.wait(60)
        assert study.send("events", event("kept"))["position"] == 1
        assert lost.result().status_code == 503
        assert site.sql("SELECT id FROM events") == [("kept",)]
        cut_off.stop()
        proxy.shutdown()


def test_filling_the_disk(database_kind, small_disk, tmp_path, request):
    cluster = None
    if database_kind == "postgres":
        cluster = Cluster(request.getfixturevalue("postgres_programs"), parent=small_disk)
        request.addfinalizer(cluster.close)
    site = Site(
        tmp_path, cluster and cluster.new_database(), data_dir=None if cluster else small_disk
    )
    with closing(site):
        with Traffic(two_servers(site), events=300) as traffic:
            ballast = small_disk / "ballast"
            with ballast.open("wb", buffering=0) as file, pytest.raises(OSError, match="No space"):  # noqa: PT012
                while True:
                    file.write(bytes(2**20))
            wait_until(lambda: traffic.unavailable > 20)
            wait_until(lambda: traffic.servers[0].get("/healthz").status_code == 503)
            ballast.unlink()
            if cluster:
                cluster.ensure_running()
            traffic.flow()
        traffic.reckon()


def test_a_server_that_is_told_to_stop_finishes_its_writes_first(site):
    study = Study(site.serve(), mode="retrospective")
    with ThreadPoolExecutor() as threads, site.holding_lock(study.id):
        waiting = threads.submit(study.post, "events", event("e"))
        time.sleep(0.5)
        study.server.process.terminate()
        wait_until(lambda: "Shutting down" in study.server.log.read_text())
    assert waiting.result().status_code == 201
    study.server.process.wait(timeout=60)
    assert site.sql("SELECT id FROM events") == [("e",)]
