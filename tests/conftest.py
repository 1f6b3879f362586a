import gc
import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from tests.support.peers.postgres import Cluster, OutsideDatabase, find_programs  # noqa: E402
from tests.support.requirements import lacking  # noqa: E402
from tests.support.servers import Site  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=5000
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The modules and the tests last for the whole run, so the garbage collector may skip them."""
    gc.freeze()


@pytest.fixture(scope="session")
def postgres_programs():
    return find_programs() or lacking("PostgreSQL's server programs are not installed.")


@pytest.fixture(scope="session")
def cluster(request):
    url = os.environ.get("LEDGER_TEST_DATABASE_URL")
    cluster = OutsideDatabase(url) if url else Cluster(request.getfixturevalue("postgres_programs"))
    yield cluster
    cluster.close()


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def database_kind(request):
    """Every test that touches a database runs on each kind, unless it is `on_sqlite_only`."""
    return request.param


@pytest.fixture(scope="session")
def open_site(request, tmp_path_factory):
    def open_site(kind):
        url = request.getfixturevalue("cluster").new_database() if kind == "postgres" else None
        return Site(tmp_path_factory.mktemp(kind), url)

    return open_site


@pytest.fixture(scope="session")
def server(open_site, database_kind):
    """A server that tests share, each with studies of its own."""
    site = open_site(database_kind)
    yield site.serve()
    site.close()


@pytest.fixture(scope="session")
def other_server(server):
    """A second process on the same database."""
    return server.site.serve()


@pytest.fixture
def site(open_site, database_kind):
    """An empty database, for a test that starts, stops or damages things."""
    site = open_site(database_kind)
    yield site
    site.close()
