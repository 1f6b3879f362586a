"""The commands that talk to a server, as a person or a script uses them."""

import csv
import io
import json
import os
import pty
import re
import signal
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Literal

import pytest
from click.testing import CliRunner
from pydantic import Field

from forecast_ledger.cli import installation
from forecast_ledger.cli.queries import QueryCommand
from forecast_ledger.records.asked import queries
from tests.support.clients import UNPRINTABLE
from tests.support.peers.proxy import drop_reply, forward
from tests.support.servers import COMMAND
from tests.support.studies import DAY, PAST, PLAN, Study, event, forecast, history, registration

NASTY = "[bold red]x[/] \x1b]0;title\x07\x1b[2J\x9b31m\u202e\r\nnext"
HEADER = "event,model,probability,model_version,data_version\n"


@pytest.fixture
def study(server):
    study = Study(server, mode="retrospective")
    study.send("events", *(event(f"{i:02}") for i in range(6)))
    return study


def save(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode(), newline="")))


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--kind categorical",
        "--kind ordinal --retrospective",
        "--kind quantile",
        "--kind sample --retrospective",
        "--kind point",
    ],
)
def test_the_starter_registers_once_filled_in_and_so_does_every_setting_it_suggests(run, options):
    name = f"S {uuid.uuid4().hex[:8]}"
    file = Path(f"{name}.toml")
    run(f"studies new '{file}' {options}")
    assert "resolution_rule.criteria" in run(f"studies register '{file}'", status=1).stderr
    filled = re.sub(r"(?m)^# (\w+ = )", r"\1", file.read_text().replace('= ""', '= "Filled"'))
    save(file, "\ufeff" + filled.replace("\n", "\r\n"))
    assert "File exists" in run(f"studies new '{file}'", status=1).stderr
    study = json.loads(run(f"studies register '{file}' --format json").stdout)
    assert study["id"] == name.lower().replace(" ", "-")
    assert study["plan"]["ends_at"] == "2030-12-31T23:59:59Z"
    assert study["pre_registered"] == ("--retrospective" not in options)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("s.toml", "id = rain", "not valid TOML: Invalid value (at line 1"),
        ("s.toml", b"\n# caf\xe9", "Line 2 is not UTF-8"),
        (
            "s.toml",
            "[plan]\nends_at = 2030-01-01T00:00:00",
            "plan.ends_at: 2030-01-01 00:00:00 has",
        ),
        ("s.toml", "[plan]\nends_at = 2030-01-01", "is a whole day"),
        ("s.toml", "[plan]\nclip = nan", "plan.clip: Send a finite number"),
        ("s.toml", "a = " + "[" * 5000, "not valid TOML"),
        ("s.toml", "#" * 2**21, "over 1 MiB"),
        ("s.json", '{"id": "a", "id": "b"}', "duplicate key"),
        ("s.json", "[]", "one object"),
        ("s.json", json.dumps(registration({"primary_score": "rps"})), "Choose brier or log"),
    ],
    ids=range(10),
)
def test_a_bad_study_file_gets_its_cause(run, name, content, said):
    for option in ("", "--dry-run"):
        assert said in run(f"studies register {save(name, content)} {option}", status=1).stderr


def test_plans_are_checked_locked_and_listed(run, study):
    save("plan.json", json.dumps(PLAN | {"primary_score": "log"}))
    run(f"plans lock {study.id} plan.json --dry-run")
    for _ in range(2):
        run(f"plans lock {study.id} plan.json --idempotency-key once")
    save("plan.toml", 'id = "x"\n[plan]\nprimary_score="log"\nclip=0.01\nbenchmark.kind="uniform"')
    assert "Left out: id" in run(f"plans lock {study.id} plan.toml").stderr
    plans = rows_of(run(f"plans list {study.id} --format csv"))
    assert [(plan["number"], plan["clip"]) for plan in plans] == [
        ("1", ""),
        ("2", ""),
        ("3", "0.01"),
    ]


def test_a_key_can_be_captured_used_and_revoked(run, study):
    made = run(f"keys make model {study.id} --model emos")
    secret = made.stdout.strip()
    send = f"forecasts submit {study.id} - --key {secret} --model-version 1.10 --data-version 01"
    run(send, input="event;probability\n01;0,7\n")
    [row] = study.items("forecasts")
    assert (row["event"], row["model"], row["probability"]) == ("01", "emos", 0.7)
    assert (row["model_version"], row["data_version"]) == ("1.10", "01")
    assert secret not in made.stderr + run(f"keys list {study.id} --format json").output
    run(f"keys revoke {row['sent_by']}")
    assert "revoked" in run(send, input="event,probability\n02,0.7\n", status=1).stderr


def test_a_missing_field_names_the_option_that_fills_it(run, study):
    save("f.csv", "event,model,probability,data_version\n00,m,0.5,1\n")
    said = run(f"forecasts submit {study.id} f.csv", status=1).stderr
    assert re.search(r"line 2, model_version: .* use --model-version", said)


def test_faults_name_lines_of_a_table_and_rows_of_json(run, study):
    lines = ["00,m,0.5,1,1", "", "01,m,0.5,1,1", "xx,m,0.5,1,1", "02,m,0.5,1,1", "yy,m,0.5,1,1"]
    save("f.csv", HEADER + "\n".join(lines))
    said = run(f"forecasts submit {study.id} f.csv --batch-rows 2", status=1).stderr
    assert re.findall(r"line (\d), event: The study has no event '(..)'", said) == [
        ("5", "xx"),
        ("7", "yy"),
    ]
    save("f.csv", HEADER + "00,m,0.5,1,1\n\n00,m,0.6,1,1\n")
    assert "lines 2 and 4, event: Two" in run(f"forecasts submit {study.id} f.csv", status=1).stderr
    save("f.json", json.dumps([forecast("00", "m", 0.5), forecast("01", "m", 70)]))
    assert "Row 1, probability" in run(f"forecasts submit {study.id} f.json", status=1).stderr
    assert "for tables" in run(f"forecasts submit {study.id} f.json --percent", status=2).stderr
    assert study.counts()["forecasts"] == 0


def test_an_interrupted_load_is_finished_by_the_option_that_it_prints(run, proxy, study):
    save("f.csv", HEADER + "".join(f"{i:02},m,0.5,1,1\n" for i in range(6)))
    line = f"forecasts submit {study.id} f.csv --batch-rows 2 --receipts kept.jsonl"
    proxy.will_on_writes(forward, *[drop_reply] * 5)
    said = run(line, status=1).stderr
    assert "The first 2 of 6 rows are stored, and the next 2 may be." in said
    done = run(f"{line} --format json {re.search('--idempotency-key .+', said)[0]}")
    assert json.loads(done.stdout)["count"] == study.counts()["forecasts"] == 6
    assert "seed" not in done.output
    assert "seed" in Path("kept.jsonl").read_text()


def test_labels_that_look_like_yes_and_no_stay_labels(run, server):
    study = Study(server, mode="retrospective", kind="categorical", outcomes=["0", "1"])
    study.send("events", event("e"))
    run(f"resolutions submit {study.id} - --source Gauge", input="event,outcome\ne,1\n")
    assert rows_of(run(f"resolutions list {study.id} --format csv"))[0]["outcome"] == "1"


def test_json_and_csv_hold_what_the_server_says(run, server):
    study = history(server, [True, False], {"=a": [0.0, 0.5], "b": [0.75, 0.25]})
    board = json.loads(run(f"leaderboard {study.id} --format json").stdout)
    assert board == study.board(**board["as_of"])
    at = f"--position {board['as_of']['position']} --at {board['as_of']['at']}"
    assert rows_of(run(f"leaderboard {study.id} {at} --format csv")) == study.csv(
        "leaderboard", **board["as_of"]
    )
    for command in ("losses", "origins", "events list", "forecasts list", "resolutions list"):
        path = command.split()[0]
        items = json.loads(run(f"{command} {study.id} --format json").stdout)["items"]
        rows = rows_of(run(f"{command} {study.id} --format csv"))
        for ours, theirs in ((items, study.items(path)), (rows, study.csv(path))):
            assert theirs
            assert all(t.items() <= o.items() for o, t in zip(ours, theirs, strict=True))


def test_a_listing_says_when_it_is_empty_or_cut_short(run, study):
    cut = run(f"events list {study.id} --limit 2 --format json")
    assert (len(json.loads(cut.stdout)["items"]), "There are more" in cut.stderr) == (2, True)
    assert json.loads(run(f"forecasts list {study.id} --format json").stdout)["items"] == []
    assert run(f"forecasts list {study.id} --format csv").stdout.startswith("event,model,")
    assert run(f"forecasts list {study.id}").stdout == "0 rows. Not pre-registered.\n"


def test_users_text_stays_text(run, server):
    study = history(server, [True], {"[red]m[/red] :smile:": [0.5]}, description=NASTY)
    study.send("events", event("雨", PAST + DAY, question=NASTY))
    save("bad.json", json.dumps(forecast("e0", "m", 0.5) | {NASTY: 1}))
    outputs = [
        run(f"studies show {study.id}").output,
        run(f"events list {study.id}").output,
        run(f"events list {study.id} --format json").output,
        run(f"forecasts submit {study.id} bad.json", status=1).output,
    ]
    for output in outputs:
        assert "[bold red]x[/] \\u001b]0;" in output
        assert not UNPRINTABLE.search(output)
    assert json.loads(outputs[2])["items"][1]["question"] == NASTY
    assert rows_of(run(f"events list {study.id} --format csv"))[1]["question"] == NASTY
    assert "\n雨  pending" in outputs[1]
    assert "[red]m[/red] :smile:" in run(f"leaderboard {study.id}").stdout


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # That is how a terminal ends.
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_a_progress_bar_and_harmless_csv(run, study):
    save("e.json", json.dumps(event("x", question=NASTY)))
    assert "Storing events" in on_a_terminal("events", "define", study.id, "e.json")
    assert "Storing" not in run(f"events define {study.id} e.json").output
    shown = on_a_terminal("events", "list", study.id, "--format", "csv")
    assert "\\u001b[2J" in shown
    assert "\x1b" not in shown


def test_a_missing_server_or_key_is_explained(run, study, dead_url):
    assert "forecast-ledger serve" in run(f"studies list --url {dead_url}", status=1).stderr
    assert "Set LEDGER_KEY" in run(f"leaderboard {study.id} --key ''", status=1).stderr


def test_a_zone_is_named_the_same_way_for_tables_and_json(run, study):
    row = {"question": "?", "closes_at": "2020-01-01 06:00", "resolves_at": "2020-01-02 06:00"}
    save("e.json", json.dumps({"id": "x", **row}))
    save("e.csv", f"id,{','.join(row)}\nx,{','.join(row.values())}\n")
    assert "Stored 1 event" in run(f"events define {study.id} e.json --timezone utc").stdout
    assert "1 already there" in run(f"events define {study.id} e.csv --timezone utc").stdout
    assert "timezone: " in run(f"events define {study.id} e.json --timezone Mars", status=1).stderr


def test_an_interrupt_says_how_to_finish(run, proxy, study):
    save("f.csv", HEADER + "00,m,0.5,1,1\n01,m,0.5,1,1\n")
    line = f"forecasts submit {study.id} f.csv --batch-rows 1"
    with subprocess.Popen([*COMMAND, *line.split()], stderr=subprocess.PIPE, text=True) as process:
        proxy.will_on_writes(forward, lambda exchange: process.send_signal(signal.SIGINT))
        said = process.stderr.read()
    assert (process.returncode, "Traceback" in said) == (1, False)
    run(f"{line} {re.search('--idempotency-key .+', said)[0]}")
    assert study.counts()["forecasts"] == 2


def test_a_light_installation_has_the_server_read_csv(run, study, monkeypatch):
    monkeypatch.setattr(installation, "is_light", lambda: True)
    line = f"forecasts submit {study.id} f.csv --model é --data-version 01"
    save("f.csv", "event;probability;model_version\n00;70;é\n\n01;20;\n".encode("cp1252"))
    assert "--encoding cp1252" in run(line, status=1).stderr
    line += " --encoding cp1252 --percent"
    said = run(line, status=1).stderr
    assert re.match(r"Error: model_version: Line 4: .* use --model-version", said)
    assert "Would store 2" in run(f"{line} --model-version 2 --dry-run").stdout
    for version, status in (("2", 0), ("2", 0), ("3", 1)):
        run(f"{line} --model-version {version} --idempotency-key k", status=status)
    fields = ("model", "probability", "model_version", "data_version")
    assert [tuple(map(row.get, fields)) for row in study.items("forecasts")] == [
        ("é", 0.7, "é", "01"),
        ("é", 0.2, "2", "01"),
    ]
    save("f.csv", b"PK\x03\x04")
    assert "pip install" in run(line, status=1).stderr


def test_a_field_of_a_query_record_is_an_option(monkeypatch):
    class Asked(queries.Query):
        depth: int = Field(3, ge=1, description="How `deep`.")
        strict: bool = True
        side: list[Literal["a", "b"]] = Field([])

    monkeypatch.setattr(queries, "Asked", Asked, raising=False)
    given = []
    command = QueryCommand(
        "c", records=["asked.queries.Asked"], callback=lambda **q: given.append(q)
    )
    for line in ("", "--depth 2 --no-strict --side a --side b", "--depth 0", "--side c"):
        CliRunner().invoke(command, line)
    assert given == [{}, {"depth": 2, "strict": False, "side": ("a", "b")}]
    assert "How deep.  [default: 3]" in CliRunner().invoke(command, "--help").output


def test_advice_on_a_plus_sign_goes_only_to_a_url_that_lost_one(run, study):
    lost = study.server.get(f"/v1/studies/{study.id}/events?at=2020-01-01T06:00:00+01:00")
    assert "%2B" in lost.json()["detail"]
    assert "%2B" not in run(f"events list {study.id} --at yesterday", status=1).stderr
