import os
import re
import subprocess

from tests.support.servers import COMMAND


def test_the_demo_reaches_a_board_and_leaves_the_user_s_data_alone(tmp_path):
    own = {"LEDGER_DATA_DIR": str(tmp_path), "LEDGER_DATABASE_URL": "not a URL"}
    run = subprocess.run([*COMMAND, "demo"], env=os.environ | own, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "600 are sealed" in run.stdout
    assert "A late forecast is refused" in run.stdout
    assert re.search(r"1\W+sharp.*2\W+noisy.*3\W+wild", run.stdout, re.S)
    assert list(tmp_path.iterdir()) == []
