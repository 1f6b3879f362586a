"""For random studies, the board from an export is the server's, and the audit finds nothing."""

import json
import random
from datetime import UTC, datetime
from hashlib import sha256, shake_256
from itertools import groupby
from unittest.mock import patch

import pytest
import rfc8785
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from forecast_ledger.records.fields import MODEL_PATTERN, TAG_PATTERN, TEXT_PATTERN
from tests.support.proofs import audit, download, faults, key_of, season, verify
from tests.support.simulated import random_studies
from tests.support.studies import DAY, PAST, Study, event, forecast, history, iso, outcome

ON_A_SERVER = settings(max_examples=6, phases=[Phase.generate])


def enact(server, seeded):
    """Sends a random study to a server, in batches where its records allow."""
    with patch.object(random_studies, "PAST", datetime.now(UTC) + DAY):
        script = random_studies.RandomStudy(seeded)
    plan = script.plan.model_dump(mode="json", exclude={"number", "position", "locked_at"})
    study = Study(server, plan, kind=script.kind, mode=script.ledger.study.mode)
    for (hour, kind), entries in groupby(
        script.log, lambda e: (e[0].replace(microsecond=0), type(e[1]))
    ):
        if hour > study.start:
            study.travel_to(hour)
            study.start = hour
        path = f"{kind.__name__.lower()}s"
        rows = [record.model_dump(mode="json", exclude_none=True) for _, record in entries]
        if study.post(path, rows).status_code != 201:
            for row in rows:
                study.post(path, row)
    return study


@pytest.mark.slow
def test_random_studies(server):
    seen = set()

    @ON_A_SERVER
    @given(st.integers(0, 10**6))
    def check(seed):
        seeded = random.Random(seed)
        study = enact(server, seeded)
        key, size = key_of(study), study.counts()["entries"]
        for moment in [{}, *({"position": seeded.randrange(size)} for _ in range(4))]:
            report = verify(download(study, **moment), key)
            assert faults(report) == []
            board = study.board(at=report["export"]["at"])
            assert report["leaderboard"] == board
            seen.add((report["export"]["sealed"] > 0, board["origins"]["scored"] > 0))
        assert faults(audit(server.site, study.id)) == []

    check()
    assert {(True, True), (False, True)} <= seen


def text(pattern):
    return st.from_regex(pattern, fullmatch=True, alphabet='a "\\/,\né\u2028\ufb33\U0001f600\x01')


@ON_A_SERVER
@given(
    st.lists(text(MODEL_PATTERN), min_size=2, max_size=3, unique=True),
    text(TAG_PATTERN),
    text(TEXT_PATTERN),
    st.floats(-1e100, 1e100),
    st.floats(0, 1e-3),
)
def test_awkward_text_and_numbers_survive(server, names, tag, prose, covariate, small):
    fields = {"kind": "ordinal", "outcomes": names, "description": prose}
    study, name = (
        Study(server, {"clip": small / 2 or None}, mode="retrospective", **fields),
        names[0],
    )
    extras = {"question": prose, "tags": {tag: name}, "weight": small}
    covariates = {name: covariate, names[1]: 2.0**63}
    study.send("events", event(name, PAST.replace(microsecond=10), **extras, covariates=covariates))
    stated = dict.fromkeys(names, small) | {name: 1}
    study.send("forecasts", forecast(name, name, stated, issued_at=iso(PAST), data_version=name))
    study.send("resolutions", outcome(name, names[1], source=prose, known_at=iso(PAST + DAY)))
    export = download(study)
    report = verify(export, key_of(study))
    assert report["leaderboard"] == study.board(at=report["export"]["at"])
    assert faults(audit(server.site, study.id)) == []
    check_as_documented(export)


def check_as_documented(export):
    """A second verifier of the commitments, written from docs/reference/log-format.md alone."""
    header, *lines, end = [json.loads(line, parse_int=float) for line in export.split(b"\n")[:-1]]
    lines, position = iter(lines), -1
    for position, line in enumerate(lines):
        entry, manifest = line["entry"], []
        assert (entry["position"], entry["version"]) == (position, 2)
        assert sha256(b"\0" + rfc8785.dumps(entry)).hexdigest() == line["leaf"]
        for record in (next(lines) for _ in range(int(entry["count"]))):
            if entry["kind"] == "forecasts" and len(record) == 6:
                record = [*record[:2], sha256(rfc8785.dumps(record)).hexdigest()]
            manifest.append(record)
        assert sha256(rfc8785.dumps(manifest)).hexdigest() == entry["manifest"]
    assert (header["checkpoint"].split("\n")[1], end) == (str(position + 1), {"end": True})


def test_the_format_is_as_documented(server):
    study = season(server)
    export = download(study)
    check_as_documented(export)
    third_salt = shake_256(bytes.fromhex(study.receipt["seed"])).digest(48)[32:].hex()
    assert f'["a","naive","1","1",0.5,"{third_salt}"]'.encode() in export


def test_entries_larger_than_a_chunk_of_rows(server):
    seeded, count = random.Random(2), 2_100
    models = {f"m{number}": [seeded.random() for _ in range(count)] for number in range(10)}
    study = history(server, [seeded.random() < 0.5 for _ in range(count)], models)
    report = verify(download(study), key_of(study))
    assert report["leaderboard"] == study.board(at=report["export"]["at"])
    assert report["timeliness"]["scored"] == 10 * count
    assert faults(audit(server.site, study.id)) == []


def test_a_final_board_with_verdicts_and_its_other_views(server):
    seeded, days = random.Random(3), 80
    start = datetime.now(UTC) + DAY
    plan = {"ends_at": iso(start + days * DAY), "lead_times": ["PT0S", "PT1H"]}
    study = Study(server, plan)
    closing = {f"e{i}": start + i * DAY for i in range(days)} | {"far": start + 999 * DAY}
    happened = {name: seeded.random() < 0.5 for name in closing}
    study.send("events", *(event(*item) for item in closing.items()))
    study.send(
        "forecasts",
        forecast("far", "bad", 0.5, model_version="sealed"),
        *(forecast(name, "good", 0.01 + 0.98 * y) for name, y in happened.items()),
        *(forecast(name, "bad", 0.99 - 0.98 * y) for name, y in happened.items() if name != "far"),
    )
    study.travel_to(start + (days + 1) * DAY)
    study.send("resolutions", *(outcome(*item) for item in happened.items()))
    study.travel_to(start + 200 * DAY)
    export, key = download(study), key_of(study)
    for view in ({"model_version": "sealed"}, {"model_version": "1"}, {"lead_time": "PT1H"}, {}):
        options = [f"--{name.replace('_', '-')}={value}" for name, value in view.items()]
        board = verify(export, key, *options)["leaderboard"]
        assert board == study.board(**board["as_of"], **view)
    assert (board["final"], board["origins"]["scored"]) == (True, days)
