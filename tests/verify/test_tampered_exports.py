"""Every kind of change to an export, by forgers of rising means."""

import copy
import gzip
import io
import json
import random
import tracemalloc
from datetime import UTC, datetime

import pytest

from forecast_ledger.proofs import export_lines
from forecast_ledger.proofs.manifests import sealed_row
from forecast_ledger.proofs.notes import VerifierKey
from forecast_ledger.records.times import format_instant, to_micros
from forecast_ledger.verify import exports
from tests.support.forging import Forgery, row, signing_key
from tests.support.proofs import download, faults, key_of, saved, season, verify
from tests.support.studies import DAY


@pytest.fixture(scope="module")
def study(open_site):
    site = open_site("sqlite")
    study = season(site.serve())
    study.export, study.verifier_key = download(study), key_of(study)
    study.checkpoint, study.signing_key = download(study, "log/checkpoint"), signing_key(site)
    study.signed_receipt = download(study, "log/receipts/3")
    site.close()
    return study


@pytest.fixture
def forgery(study):
    return Forgery(study.export, study.verifier_key)


def swap(items, first, second):
    items[first], items[second] = items[second], items[first]


def add_row(forgery):
    forgery.log[3].records.append(json.dumps(row("c", "emos", 0.1)).encode())


def move_later(forgery):
    forgery.set(3, recorded_at=forgery.log[3].entry.recorded_at + 1)


# Each change, and the first entry that it touches.
CHANGES = {
    "a probability": (lambda f: f.edit(3, "0.93", "0.39"), 3),
    "a model's version": (lambda f: f.edit(2, '"v2"', '"v3"'), 2),
    "an entry's time": (move_later, 3),
    "a sender": (lambda f: f.set(3, sent_by="someone-else"), 3),
    "a weight": (lambda f: f.edit(1, '"weight":2', '"weight":9'), 1),
    "an outcome": (lambda f: f.edit(6, '"outcome":false', '"outcome":true'), 6),
    "the first plan": (lambda f: f.edit(0, '"brier",', '"log",'), 0),
    "a later plan": (lambda f: f.edit(4, "0.25", "0.01"), 4),
    "a row dropped": (lambda f: f.log[5].records.pop(), 5),
    "a row added": (
        lambda f: f.log[6].records.append(f.log[6].records[0].replace(b'"b"', b'"a"')),
        6,
    ),
    "rows reordered": (lambda f: swap(f.log[5].records, 0, 1), 5),
    "forecasts reordered": (lambda f: swap(f.log[2].records, 0, 3), 2),
    "an entry dropped": (lambda f: f.log.pop(3), 3),
    "the tail cut": (lambda f: f.log.pop(), 7),
}


def test_a_forger_who_changes_nothing_gives_the_same_file(study, forgery):
    assert bytes(forgery.recommit().sign(study.signing_key)) == study.export


@pytest.mark.parametrize("name", CHANGES)
def test_an_edit_is_traced_to_its_entry(study, forgery, name):
    change, position = CHANGES[name]
    change(forgery)
    report = verify(bytes(forgery), study.verifier_key)
    assert [place for _, place in faults(report)] == [position]
    assert report["leaderboard"] is None


@pytest.mark.parametrize("name", CHANGES)
def test_recomputing_the_digests_does_not_help_without_the_key(study, forgery, name):
    CHANGES[name][0](forgery)
    [(code, _)] = faults(verify(bytes(forgery.recommit()), study.verifier_key))
    assert code in ("wrong_root", "truncated")


@pytest.mark.parametrize("name", CHANGES)
def test_a_fork_signed_with_the_real_key_is_caught_by_a_kept_checkpoint(
    study, forgery, tmp_path, name
):
    CHANGES[name][0](forgery)
    fork = bytes(forgery.recommit().sign(study.signing_key))
    assert verify(fork, study.verifier_key)["ok"]  # Which is why checkpoints must be kept.
    kept = saved(tmp_path, "kept", study.checkpoint)
    [(code, _)] = faults(verify(fork, study.verifier_key, "--checkpoint", kept))
    assert code == ("behind" if len(forgery.log) < 8 else "fork")


def test_a_signed_receipt_names_the_entry_that_was_rewritten(study, forgery, tmp_path):
    forgery.edit(3, "0.93", "0.39")
    fork, kept = (
        forgery.recommit().sign(study.signing_key),
        saved(tmp_path, "r", study.signed_receipt),
    )
    assert faults(verify(bytes(fork), study.verifier_key, "--receipt", kept))[0] == ("fork", 3)


def repeat(position):
    def change(forgery):
        forgery.log.append(copy.deepcopy(forgery.log[position]))
        forgery.set(8, recorded_at=forgery.log[7].entry.recorded_at + 1)
        forgery.at += 1

    return change


def claim_an_early_instant(forgery):
    forgery.at = forgery.log[4].entry.recorded_at
    for place in range(len(forgery.log[2].records)):
        forgery.seal(2, place)


BROKEN_RULES = {
    "a late forecast": (repeat(3), "rule_broken", 8, "closed at"),
    "a second outcome": (
        lambda f: f.edit(6, 'ion":true', 'ion":false'),
        "rule_broken",
        6,
        "already",
    ),
    "an event defined twice": (repeat(1), "rule_broken", 8, "repeats"),
    "a plan with no scale": (
        lambda f: f.edit(4, '"brier_scale":"half",', ""),
        "rule_broken",
        4,
        "otherwise",
    ),
    "a second registration": (repeat(0), "rule_broken", 8, "once"),
    "no registration": (lambda f: f.log.pop(0), "rule_broken", 0, "once"),
    "time running backwards": (lambda f: swap(f.log, 2, 3), "time_backwards", 3, "not after"),
    "another study's entry": (lambda f: f.set(3, study="other"), "rule_broken", 3, "another study"),
    "a probability over 1": (lambda f: f.edit(3, "0.93", "9.3"), "rule_broken", 3, "0 to 1"),
    "a backdated forecast": (
        lambda f: f.edit(3, "0.93", '{"issued_at":"2020-01-01T00:00:00Z","probability":0.93}'),
        *("rule_broken", 3, "from the server"),
    ),
    "two readings of a row": (
        lambda f: f.edit(3, "0.93", '{"probability":0.93,"probability":0.1}'),
        *("rows_altered", 3, "uplicate"),
    ),
    "a salt that is no text": (
        lambda f: f.append("forecasts", ["z", "emos", "1", "1", 0.5, 7]),
        *("rows_altered", 8, "salt"),
    ),
    "two forecasts at once": (add_row, "rule_broken", 3, "same time"),
    "two models in a row": (
        lambda f: f.edit(3, "0.93", '{"model":"naive","probability":0.93}'),
        *("rule_broken", 3, "no field 'model'"),
    ),
    "a loser left unopened": (lambda f: f.seal(2, 0), "unopened", 2, "'emos'"),
    "a row sealed for ever": (lambda f: f.edit(7, '"z"', '"y"'), "rule_broken", 7, "no event"),
    "a reserved model": (
        lambda f: f.edit(7, "newcomer", "@benchmark"),
        "rule_broken",
        7,
        "model id",
    ),
    "a late forecast, sealed": (
        lambda f: f.append("forecasts", ["z", "emos", "0" * 64], after=to_micros(40 * DAY)),
        *("rule_broken", 8, "closed at"),
    ),
    "a return to version 1": (lambda f: f.set(6, version=1), "rule_broken", 6, "earlier version"),
    "an early instant": (claim_an_early_instant, "bad_instant", 5, "after the instant"),
}


@pytest.mark.parametrize("name", BROKEN_RULES)
def test_not_even_the_key_can_sign_away_a_rule(study, forgery, name):
    change, code, position, words = BROKEN_RULES[name]
    change(forgery)
    report = verify(bytes(forgery.recommit().sign(study.signing_key)), study.verifier_key)
    assert faults(report) == [(code, position)]
    assert words in report["problems"][0]["message"]


def test_a_sealed_forecast_has_one_spelling(study, forgery):
    forgery.edit(7, '["z",', '["z", ')
    assert faults(verify(bytes(forgery), study.verifier_key)) == [("rows_altered", 7)]


def test_a_plan_from_before_a_field_existed_still_verifies(study, forgery):
    for position in (0, 4):
        forgery.edit(position, '"alpha":0.05,', "")
    report = verify(bytes(forgery.recommit().sign(study.signing_key)), study.verifier_key)
    assert report["leaderboard"]["plan"]["alpha"] == 0.05


def test_only_the_key_can_move_the_instant(study, forgery):
    moved = study.export.replace(format_instant(forgery.at).encode(), b"2020-01-01T00:00:00Z", 1)
    assert faults(verify(moved, study.verifier_key)) == [("bad_signature", None)]


def check(study, content, now=None):
    keys = [VerifierKey.parse(study.verifier_key)]
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    return exports.verify(file, keys, now=now or datetime.now(UTC))


def test_an_instant_at_odds_with_the_reader_s_clock_is_pointed_out(study):
    def warnings(days):
        return [w.code for w in check(study, study.export, study.start + days * DAY).warnings]

    assert [warnings(days) for days in (0, 5, 31)] == [["future_instant"], [], ["stale"]]


def test_an_event_is_sealed_up_to_and_including_its_closing_instant(study, forgery):
    forgery.at = to_micros(study.start + 30 * DAY)
    assert check(study, bytes(forgery.sign(study.signing_key))).ok
    forgery.at += 1
    assert check(study, bytes(forgery.sign(study.signing_key))).problems[0].code == "unopened"


def test_no_damaged_byte_and_no_cut_goes_unnoticed(study):
    seeded, export = random.Random(4), study.export
    for place in seeded.sample(range(len(export) - 1), 700):
        byte = seeded.choice(
            [export[place] ^ 1, seeded.choice(b'0"\\{]\n\xff'), export[place] ^ 32]
        )
        if byte != export[place]:
            assert not check(study, export[:place] + bytes([byte]) + export[place + 1 :]).ok, place
        assert not check(study, export[:place]).ok


def test_a_checkout_on_windows_changes_nothing(study):
    assert check(study, b"\xef\xbb\xbf" + study.export.replace(b"\n", b"\r\n") + b"\r\n\r\n").ok


class Endless(io.RawIOBase):
    def __init__(self, start, repeated):
        self._pending, self._repeated = start, repeated * (1 + 65536 // len(repeated))

    def readable(self):
        return True

    def readinto(self, buffer):
        chunk = (self._pending or self._repeated)[: len(buffer)]
        self._pending = (self._pending or self._repeated)[len(chunk) :]
        buffer[: len(chunk)] = chunk
        return len(chunk)


@pytest.mark.parametrize("lines_kept", [0, 1, 2, 4, 9, 10, 999])
@pytest.mark.parametrize("repeated", [b"[", b"\n", b"{}\n", b"x" * 10**6 + b"\n"], ids=len)
def test_an_endless_file_is_refused_in_bounded_memory(study, monkeypatch, lines_kept, repeated):
    monkeypatch.setattr(export_lines, "ENTRY_BYTES", 8 * 2**20)
    lines = study.export.replace(b'"count":4', b'"count":99999').splitlines(keepends=True)
    lines = lines if lines_kept == 4 else study.export.splitlines(keepends=True)
    tracemalloc.start()
    try:
        result = check(study, io.BufferedReader(Endless(b"".join(lines[:lines_kept]), repeated)))
        assert tracemalloc.get_traced_memory()[1] < 32 * 2**20
    finally:
        tracemalloc.stop()
    assert result.problems[0].code in ("malformed", "entry_altered", "rows_altered")


@pytest.mark.parametrize(
    "value", [b"[" * 10**6, b"NaN", b"9" * 10**5, b"\xff", b'{"\\u001b[2J":1}'], ids=len
)
def test_a_hostile_row_is_refused_even_when_it_is_signed(study, forgery, value):
    line = b'["c","emos","1","1",%b,""]' % value
    forgery.log[3].records = [sealed_row("c", "emos", line)]
    forgery.recommit().log[3].records = [line]
    [problem] = check(study, bytes(forgery.sign(study.signing_key))).problems
    assert (problem.code in ("rule_broken", "rows_altered"), problem.position) == (True, 3)
    assert str(problem).isprintable()


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n1,2\n", b"[" * 10**5, gzip.compress(b"{}")], ids=len
)
def test_a_file_of_another_kind_is_called_so(study, content):
    assert "not an export" in check(study, content).problems[0].message


def test_a_huge_entry_is_held_only_once(study, forgery):
    forgery.log[1].records[:] = [b"x" * 4_000_000] * 4
    content, key = bytes(forgery), study.verifier_key
    tracemalloc.start()
    found = faults(verify(content, key))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [("rows_altered", 1)]
    assert peak < 2 * len(content)


def test_an_export_that_a_json_tool_wrote_again_is_called_so(study, forgery):
    lines = [json.dumps(json.loads(line)) for line in bytes(forgery).splitlines()]
    [problem] = verify("\n".join(lines), study.verifier_key)["problems"]
    assert "reformatted" in problem["message"]


@pytest.mark.parametrize("block", [1, 7, 200, 999])
def test_lines_are_the_same_wherever_the_blocks_end(study, monkeypatch, block):
    monkeypatch.setattr(export_lines, "_BLOCK_BYTES", block)
    assert check(study, study.export.replace(b"\n", b"\r\n")).ok
    assert check(study, study.export.removesuffix(b"\n")).ok
    assert "more follows" in check(study, study.export + b"x").problems[0].message
    cut = study.export[:-100]
    line = cut.count(b"\n") + 1
    assert f"stops short, at line {line}." in check(study, cut).problems[0].message
