import pytest

from tests.support.clients import client, dead_url, no_settings, proxy, run, waits  # noqa: F401


@pytest.fixture(scope="session")
def server(open_site):
    """One kind of database is enough: a client cannot tell which is behind the server."""
    site = open_site("sqlite")
    yield site.serve()
    site.close()
