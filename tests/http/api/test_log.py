"""The log's routes, checked by implementations that are not ours."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest
from tlog_scales.reader import TilesReader
from tlog_scales.signing import Vkey

from forecast_ledger.proofs.merkle import leaf_hash
from forecast_ledger.proofs.notes import Checkpoint, VerifierKey
from forecast_ledger.proofs.receipts import SignedReceipt
from forecast_ledger.records.times import to_micros
from tests.support.requirements import ROOT, lacking
from tests.support.studies import DAY, Study, event, forecast, ok, refused

SIZE = 300
GO_PATH = Path("/usr/share/gocode")


@pytest.fixture(scope="module")
def grown(server):
    """A study with a full tile and a partial one, and checkpoints from along the way."""
    study = Study(server)
    kept = [study.get("log/checkpoint").text]
    study.send("events", event("e", study.start + DAY))
    with ThreadPoolExecutor(8) as senders:
        for count in (5, 249, 1, SIZE - 257):
            list(senders.map(study.send, ["forecasts"] * count, [forecast("e", "m", 0.5)] * count))
            kept.append(study.get("log/checkpoint").text)
    return study, kept


@pytest.fixture(scope="session")
def go_checks(tmp_path_factory):
    if not (shutil.which("go") and (GO_PATH / "src/golang.org/x/mod").is_dir()):
        lacking("Go and its x/mod packages are not installed.")
    folder = tmp_path_factory.mktemp("go")
    settings = {"GO111MODULE": "off", "GOPATH": str(GO_PATH), "GOCACHE": str(folder / "cache")}
    build = ["go", "build", "-o", folder / "outsider", ROOT / "tests/support/outsider.go"]
    subprocess.run(build, env=os.environ | settings, check=True)
    return lambda job: subprocess.run(
        [folder / "outsider"], input=json.dumps(job), capture_output=True, text=True
    )


def key_of(study):
    return study.registered["log"]["verifier_key"]


def test_go_accepts_checkpoints_and_proofs(grown, go_checks):
    study, kept = grown
    job = {
        "key": key_of(study),
        "checkpoint": kept[-1],
        "inclusions": [
            ok(study.get("log/inclusion", position=position))
            for position in (0, 1, 127, 255, 256, 288, SIZE - 1)
        ],
        "earlier": [
            {"checkpoint": note, **ok(study.get("log/consistency", old=note.split("\n")[1]))}
            for note in kept
        ],
    }
    assert go_checks(job).stdout == f"{SIZE} 7 5\n"
    job["inclusions"][3]["entry"] += " "
    assert go_checks(job).returncode == 1


def test_tlog_scales_reads_tiles_and_bundles(grown):
    study, kept = grown

    class Served:
        def get(self, *path):
            response = study.get("/".join(["log", *path]))
            return response.content if response.status_code == 200 else None

    reader = TilesReader(Served())
    checkpoint = reader.get_checkpoint()
    checkpoint.verify(Vkey.from_string(key_of(study)))
    reader.set_size(SIZE)
    assert reader.calculate_root_hash() == checkpoint.root_hash
    for position in (0, 255, 256, SIZE - 1):
        entry = reader.get_entry(position)
        assert json.loads(entry)["position"] == position
        reader.get_inclusion_proof(position, SIZE).check(leaf_hash(entry), checkpoint.root_hash)
    old = Checkpoint.verified(kept[1], [VerifierKey.parse(key_of(study))])
    reader.get_consistency_proof(old.size, SIZE).check(old.root, checkpoint.root_hash)


def test_partial_tiles_of_earlier_sizes_are_still_served(grown):
    study, _ = grown
    assert study.get("log/tile/0/000.p/7").content == study.get("log/tile/0/000").content[: 7 * 32]
    assert len(study.get("log/tile/1/000.p/1").content) == 32


@pytest.mark.parametrize(
    "path",
    [
        *("0/001", "0/001.p/45", "0/002.p/1", "1/000.p/2", "2/000.p/1", "63/000", "entries/001"),
        *("0/0", "0/x000/000", "0/000.p/0", "0/000.p/256", "0/000.p/07", "0/x999/x999/x999/999"),
    ],
)
def test_tiles_that_do_not_exist(grown, path):
    refused(grown[0].get(f"log/tile/{path}"), 404)


def test_proofs_beyond_the_log_are_refused(grown):
    study, _ = grown
    for path, query, field in [
        ("inclusion", {"position": SIZE}, "position"),
        ("inclusion", {"position": 5, "size": 5}, "position"),
        ("inclusion", {"position": 0, "size": 10**30}, "size"),
        ("consistency", {"old": SIZE + 1}, "old"),
        ("consistency", {"old": 0}, "old"),
    ]:
        assert refused(study.get(f"log/{path}", **query), 422) == [(None, field, "out_of_range")]
    refused(study.get(f"log/receipts/{10**30}"), 404)


def test_a_write_is_signed_at_once_by_any_server(server, other_server):
    study = Study(server)
    receipt = study.send("events", event("e", study.start + DAY))
    text = study.using(server=other_server).get(f"log/receipts/{receipt['position']}").text
    entry = SignedReceipt.parse(text).entry([VerifierKey.parse(key_of(study))])
    assert (entry.study, entry.position, entry.kind, entry.count) == (study.id, 1, "events", 1)
    assert entry.recorded_at == to_micros(datetime.fromisoformat(receipt["recorded_at"]))


@pytest.mark.parametrize(
    "path",
    [
        *("log/checkpoint", "log/tile/0/000.p/1", "log/tile/entries/000.p/1", "log/receipts/0"),
        *("log/inclusion?position=0", "log/consistency?old=1"),
    ],
)
def test_the_log_follows_its_study_s_access_rules(server, path):
    private, public = Study(server), Study(server, visibility="public")
    outsider = public.new_key("analyst")["key"]
    assert server.get(f"/v1/studies/{public.id}/{path}", key=None).status_code == 200
    assert "private" in server.get(f"/v1/studies/{private.id}/{path}").headers["cache-control"]
    refused(server.get(f"/v1/studies/{private.id}/{path}", key=None), 401)
    refused(server.get(f"/v1/studies/{private.id}/{path}", key=outsider), 404)
