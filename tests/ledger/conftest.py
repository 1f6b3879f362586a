import pytest


@pytest.fixture(scope="package")
def server(open_site):
    """The rules are the same on both databases. `tests/guarantees` runs a season on each."""
    site = open_site("sqlite")
    yield site.serve()
    site.close()
