"""An export is compressed for a reader that allows it."""

import pytest

from tests.support.proofs import faults, key_of, verify
from tests.support.studies import history


@pytest.fixture(scope="module")
def study(open_site):
    site = open_site("sqlite")
    yield history(site.serve(), [True] * 3_000, {"a": [0.25] * 3_000, "b": [0.5] * 3_000})
    site.close()


@pytest.mark.parametrize(
    ("accepted", "is_compressed"),
    [
        ("gzip", True),
        ("br, GZIP;q=0.5", True),
        ("identity", False),
        ("gzip;q=0", False),
        ("gzip; q=0.000, br", False),
    ],
)
def test_the_same_export_comes_either_way(study, accepted, is_compressed):
    response = study.get("export", headers={"Accept-Encoding": accepted})
    assert response.headers.get("content-encoding") == ("gzip" if is_compressed else None)
    assert response.headers["vary"] == "Accept-Encoding"
    assert (2 * response.num_bytes_downloaded < len(response.content)) == is_compressed
    assert faults(verify(response.content, key_of(study))) == []
