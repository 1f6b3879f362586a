import os
import re
import signal
import subprocess
import time

import httpx
import pytest

from tests.support.servers import COMMAND

pytestmark = pytest.mark.slow


@pytest.fixture
def environment(tmp_path):
    """The user's own settings, and a place for temporary files. Both must be left empty."""
    own = {"LEDGER_DATA_DIR": str(tmp_path), "LEDGER_DATABASE_URL": "not a URL"}
    yield os.environ | own | {"TMPDIR": str(tmp_path)}
    assert list(tmp_path.iterdir()) == []


def test_from_a_script_the_demo_tells_its_story_and_exits(environment):
    run = subprocess.run(
        [*COMMAND, "demo", "--exit"],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert re.search(r"locked.*[1-9]\d* are sealed.*late forecast is refused", run.stdout, re.S)
    assert re.search(r"radar-net .* 0\.\d+", run.stdout)


@pytest.mark.parametrize(
    "stop",
    [lambda demo: demo.terminate(), lambda demo: os.killpg(demo.pid, signal.SIGINT)],
    ids=["SIGTERM", "Ctrl-C"],
)
def test_the_demo_serves_a_study_that_resolves_until_it_is_stopped(environment, stop):
    with subprocess.Popen(
        [*COMMAND, "demo"],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background jobs ignore Ctrl-C, and the tests may be one.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as demo:
        try:
            url = next(line.strip() for line in demo.stdout if line.strip().startswith("http"))
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
                assert http.get("/").text.count(">Simulated: ") == 4
                assert "follow-macro" in http.get("/studies/simulated-markets").text
                assert "<svg" in http.get("/studies/simulated-markets/charts/net").text
                report = http.get("/v1/studies/simulated-markets/report?format=html")
                assert "Net result over time" in report.text
                hub = http.get("/v1/studies/simulated-hub/leaderboard").json()
                assert hub["models"][0]["model"] in ("seasonal", "ensemble")
                assert hub["models"][0]["beats_benchmark"]
                match = http.get("/studies/simulated-football/event?event=2022/ashby-brook")
                assert "odds of" in match.text

                def scored():
                    board = http.get("/v1/studies/simulated-rain/leaderboard").json()
                    return board["origins"]["scored"]

                before, deadline = scored(), time.monotonic() + 60
                while scored() == before:
                    assert time.monotonic() < deadline
                    time.sleep(0.2)
        finally:
            stop(demo)
        assert (demo.wait(60), demo.stderr.read()) == (0, "")
    with pytest.raises(ProcessLookupError):
        os.killpg(demo.pid, 0)
