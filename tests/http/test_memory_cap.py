"""A request that is far over a limit is refused by a server that has little memory to spare."""

import sys

import pytest

from tests.support.over_limits import EXCESSES, cap_memory, memory_of, warmed_study
from tests.support.studies import event

SPARE_BYTES = 512 * 1024 * 1024

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps a running process."),
]


@pytest.fixture(scope="module")
def study(open_site):
    site = open_site("sqlite")
    study = warmed_study(site.serve())
    study.resident_at_start = memory_of(study.server, "VmRSS")
    yield study
    study.server.kill()  # One that has run out of memory may never stop when asked.
    site.close()


@pytest.mark.parametrize("name", EXCESSES)
def test_the_refusal_names_the_limit_and_the_server_goes_on(study, name):
    excess, entries = EXCESSES[name], study.counts()["entries"]
    # The cap counts addresses, which Polars' allocator keeps after it has given the memory back.
    # So it is set for each request, and what they leave behind is judged by resident memory.
    cap_memory(study.server, SPARE_BYTES)
    status, text = excess.send(study, excess.body())
    assert (status, excess.cause in text) == (excess.status, True), text[:500]
    assert study.send("events", event(name))["position"] == entries
    assert memory_of(study.server, "VmHWM") < study.resident_at_start + SPARE_BYTES
