"""`import` checks first, can be run again, and takes hubs' and benchmarks' files as they are."""

import json
import random
import uuid
from datetime import UTC, datetime

import pytest
from pytest import approx

from forecast_ledger.client import Client
from forecast_ledger.client.loads import parts
from forecast_ledger.client.transport.connection import Connection
from forecast_ledger.records.refusals import Unavailable
from tests.support.file_commands import fails, importing, scores, substance, succeeds, write
from tests.support.servers import on_sqlite_only
from tests.support.simulated.benchmark_files import LABELS, forecastbench, hub, model_output, oracle
from tests.support.studies import Study, ok, void

WIDE = "date,a,b,outcome\n2020-01-01,0.8,0.5,1\n2020-01-02,0.3,0.1,0\n"
DAY = ("--horizon", "P1D")


def into(study, *arguments):
    return importing(study.server, study.id, *arguments, key=study.key)


def new(summary):
    return [summary[kind]["new"] for kind in ("events", "forecasts", "resolutions")]


@pytest.fixture
def past(server):
    return Study(server, mode="retrospective")


@pytest.fixture
def table(tmp_path):
    return lambda content: write(tmp_path, "table.csv", content)


@pytest.mark.parametrize("labels", [None, ["z", 'a"b', "é"]], ids=["binary", "ordinal"])
@on_sqlite_only
def test_score_and_a_server_give_the_same_board(server, table, labels):
    """Updates, gaps, weights, versions, tags and unresolved events, in no order."""
    draw, rows = random.Random(5), []
    for event in range(40):
        outcome = draw.choice([*(labels or "01"), ""])
        about = f"e{event}\t2020-03-{event % 28 + 1:02}\t{draw.choice('xy')}"
        about += f"\t{draw.randint(0, 3)}\t{outcome}"
        for model in "abc":
            for day in draw.sample(range(1, 29), draw.choice([0, 1, 1, 2, 3])):
                p = draw.choice([0, draw.random()])
                stated = f"{p / 2}\t{p / 2}\t{1 - p}" if labels else p
                rows.append(f"{about}\t{model}\t2020-02-{day:02}\tv{day % 2}\t{stated}\n")
    draw.shuffle(rows)
    header = "event\tdate\tsite\tw\toutcome\tmodel\tissued_at\tmodel_version\t"
    path = table(header + "\t".join(labels or "p") + "\n" + "".join(rows))
    options = [path, *DAY, "--weight", "w", "--tags", "site", "--lead-time", "P10D"]
    options += ["--benchmark", "base-rate", "--base-rate-by", "site", "--min-coverage", "0.3"]
    options += ["--labels", ",".join(labels), "--ordinal"] if labels else []
    study = uuid.uuid4().hex
    assert succeeds(*importing(server, study, *options, "--create"))["forecasts"]["new"] == len(
        rows
    )
    served = ok(server.get(f"/v1/studies/{study}/leaderboard"))
    assert served["origins"]["scored"] > 5
    assert substance(served) == substance(succeeds("score", *options))


def test_a_rerun_adds_only_what_the_file_has_gained(past, table):
    assert new(succeeds(*into(past, table(WIDE), *DAY, "--dry-run"))) == [2, 4, 2]
    assert past.counts()["entries"] == 1
    assert new(succeeds(*into(past, table(WIDE.replace(",0\n", ",\n")), *DAY))) == [2, 4, 1]
    grown = WIDE.replace("outcome\n", "outcome\n01/13/2020,0.5,,\n")
    assert new(succeeds(*into(past, table(grown), *DAY))) == [1, 1, 1]
    before = past.counts()
    assert new(succeeds(*into(past, table(grown), *DAY))) == [0, 0, 0]
    assert past.counts() == before


def test_an_import_that_was_cut_short_is_finished_by_running_it_again(past, table, monkeypatch):
    send = Client.send_checked

    def half(client, study, kind, rows, **options):
        if kind != "forecasts":
            return send(client, study, kind, rows, **options)
        client.submit_forecasts(study, json.loads(rows.parts[0].body)[:3], **options)
        raise Unavailable("The server went away.")

    with monkeypatch.context() as patch:
        patch.setattr(Client, "send_checked", half)
        assert "went away" in fails(*into(past, table(WIDE), *DAY))
    assert new(succeeds(*into(past, table(WIDE), *DAY))) == [0, 1, 2]
    assert past.counts()["forecasts"] == 4


def test_changes_to_what_is_stored_must_be_asked_for(past, table):
    succeeds(*into(past, table(WIDE), *DAY))
    assert "another resolves_at" in fails(*into(past, table(WIDE), "--horizon", "P2D"))
    changed = table(WIDE.replace("0.8", "0.9").replace(",0\n", ",1\n") + "2020-01-03,0.5,0.5,\n")
    assert "--update" in fails(*into(past, changed, *DAY))
    assert "--correct" in fails(*into(past, changed, *DAY, "--update"))
    assert past.counts()["events"] == 2
    assert new(succeeds(*into(past, changed, *DAY, "--update", "--correct", "Revised"))) == [
        1,
        3,
        1,
    ]
    assert scores(past.board())["a"] == approx((0.01 + 0.49) / 2)
    past.send("resolutions", void("2020-01-02", correction=True))
    assert "void or disputed" in succeeds(*into(past, changed, *DAY))["stderr"]
    assert new(succeeds(*into(past, table(WIDE), *DAY, "--update"))) == [0, 1, 0]
    assert scores(past.board())["a"] == approx(0.04)


@on_sqlite_only
def test_a_fault_anywhere_stores_nothing(server, past, table):
    bad, study = table(WIDE.replace(",b,", ",@b,")), uuid.uuid4().hex
    assert "reserved" in fails(*importing(server, study, bad, *DAY, "--create"))
    assert server.get(f"/v1/studies/{study}").status_code == 404
    assert "reserved" in fails(*into(past, bad, *DAY))
    assert "--horizon" in fails(*into(past, table(WIDE)))
    assert "--create" in fails(*into(past, table(WIDE), *DAY, "--score", "log"))
    assert "--create" in fails(*importing(server, study, table(WIDE), *DAY))
    assert "define events" in fails(*into(past.acting_as("analyst"), table(WIDE), *DAY))
    assert past.counts()["entries"] == 1


def test_an_import_of_several_requests_sends_each_row_once(past, table, monkeypatch):
    monkeypatch.setattr(parts, "_PART_BYTES", 350)
    sent, request = [], Connection.request

    def noting(connection, method, path, **options):
        if method == "POST" and path.endswith("/forecasts"):
            sent.append(len(json.loads(options["body"])))
        return request(connection, method, path, **options)

    monkeypatch.setattr(Connection, "request", noting)
    assert new(succeeds(*into(past, table(WIDE), *DAY))) == [2, 4, 2]
    assert (sent, past.counts()["forecasts"]) == ([3, 1], 4)


@on_sqlite_only
def test_one_bad_forecast_among_many_stores_nothing(server, table):
    study = Study(server, mode="retrospective", kind="categorical")
    rows = [
        f"2020-01-01,e{n},{label},{0.4 if (n, label) == (150, 'a') else 0.5},a\n"
        for n in range(300)
        for label in ("ab" if n % 2 else "ba")
    ]
    file = table("date,id,l,m,outcome\n" + "".join(rows))
    assert "'e150'" in fails(*into(study, file, *DAY, "--id", "id", "--label", "l"))
    assert study.counts()["entries"] == 1


@on_sqlite_only
def test_a_live_study_needs_a_zone_and_takes_no_hindsight(server, table):
    live, zone = Study(server), ("--timezone", "Asia/Tokyo")
    assert "--timezone" in fails(*into(live, table(WIDE), *DAY))
    assert "retrospective" in fails(*into(live, table(WIDE), *DAY, *zone))
    summary = succeeds(*into(live, table(WIDE + "2099-01-01,0.2,0.4,\n"), *DAY, *zone))
    assert new(summary) == [1, 2, 0]
    assert "2 events that closed" in summary["notes"][-2]
    assert live.items("events")[0]["closes_at"] == "2098-12-31T15:00:00Z"


@on_sqlite_only
def test_the_order_of_a_files_rows_does_not_set_an_ordinal_scale(server, table):
    study = Study(server, mode="retrospective", kind="ordinal", outcomes=LABELS)
    rows = "".join(
        f"2020-01-01,{label},{p},up\n" for label, p in (("up", 0.7), ("down", 0.1), ("flat", 0.2))
    )
    succeeds(*into(study, table("date,l,m,outcome\n" + rows), *DAY, "--label", "l"))
    assert scores(study.board(), "rps") == approx({"m": (0.01 + 0.09) / 2})


def test_a_hub_is_scored_by_its_own_configuration(tmp_path):
    hub(tmp_path, 2020), model_output(tmp_path, 2020), oracle(tmp_path, 2020, "down", "up")
    board = succeeds("score", tmp_path)
    assert scores(board, "rps") == approx({"team-m": (0.01 + 0.09) / 2})
    assert "1 row of output type quantile" in board["stderr"]

    path = model_output(tmp_path, 2020, "other-m", location="1")
    assert (
        "Line 2 of 2020-01-10-other-m.csv: tasks.json has no pmf task with this 'location'"
        in fails("score", tmp_path)
    )
    model_output(tmp_path, 2020, "other-m").rename(path.with_name("2020-01-03-other-m.csv"))
    assert "named for the round" in fails("score", tmp_path)


@on_sqlite_only
def test_a_hub_can_be_run_live(server, tmp_path):
    study, folder = Study(server, kind="ordinal"), hub(tmp_path / "hub", 2099)
    assert new(succeeds(*into(study, folder, "--round", "2099-01-10"))) == [4, 0, 0]
    assert {event["closes_at"] for event in study.items("events")} == {"2099-01-08T04:59:59Z"}

    team = study.acting_as("model", models=["team-m"])
    for up, count in ((0.7, 1), (0.7, 0), (0.5, 1), (0.7, 1)):
        assert new(succeeds(*into(team, model_output(tmp_path, 2099, up=up)))) == [0, count, 0]
    assert "does not speak for" in fails(*into(team, model_output(tmp_path, 2099, "other-m")))
    assert "no event" in fails(*into(team, model_output(tmp_path, 2099, location="1")))
    assert "sealed" in fails(*into(study, model_output(tmp_path, 2099)))

    study.travel_to(datetime(2099, 3, 1, tzinfo=UTC))
    assert "closed at" in fails(*into(team, model_output(tmp_path, 2099, up=0.8)))
    oracle(folder, 2099, "up")
    assert new(succeeds(*into(study, folder, "--round", "2099-01-10"))) == [0, 0, 1]
    assert scores(study.board()) == approx({"team-m": 0.14})


@on_sqlite_only
def test_forecastbench_can_be_run_live(server, tmp_path):
    study, (questions, forecasts, resolutions) = Study(server), forecastbench(tmp_path, 2099)
    assert new(succeeds(*into(study, questions))) == [3, 0, 0]
    assert study.items("events")[1]["question"] == "Up on 2099-07-28 since 2099-07-21?"
    summary = succeeds(*into(study.acting_as("model", models=["m"]), forecasts, "--model-id", "m"))
    assert new(summary) == [0, 3, 0]
    assert summary["notes"] == ["Left out 1 forecast on a combination of questions."]
    study.travel_to(datetime(2100, 1, 1, tzinfo=UTC))
    assert new(succeeds(*into(study.acting_as("resolver"), resolutions))) == [0, 0, 2]
    board = study.board()
    assert scores(board) == approx({"m": (0.04 + 0.01) / 2})
    assert board["origins"]["pending"] == 1


def test_a_hubs_files_as_a_spreadsheet_saves_them(tmp_path):
    hub(tmp_path, 2020)
    output, outcomes = model_output(tmp_path, 2020), oracle(tmp_path, 2020, "up")
    text = output.read_text().replace("\n", ",remarks\r\n").replace("2020-01-17", "1/17/2020")
    output.write_text(text.replace("location", " Location").replace("10,1,", "10,1.0,"))
    board = succeeds("score", tmp_path)
    assert scores(board) == approx({"team-m": 0.14})
    assert "Left out 'remarks'" in board["stderr"]
    outcomes.write_text(outcomes.read_text().replace(",01,", ",1,"))
    assert "Line 2 of oracle-output.csv: The task id '1' has lost" in fails("score", tmp_path)


def test_a_misspelled_resolution_is_not_taken_for_another_questions(tmp_path):
    *_, resolutions = forecastbench(tmp_path, 2020)
    assert scores(succeeds("score", tmp_path)) == approx({"Lab/big": 0.01})
    resolutions.write_text(resolutions.read_text().replace("GDP", "gdp"))
    assert "Resolution 3 of resolutions.json" in fails("score", tmp_path)


def test_a_model_that_takes_the_market_s_id_is_refused_before_anything_is_stored(past, tmp_path):
    _, forecasts, _ = forecastbench(tmp_path, 2020)
    named = json.loads(forecasts.read_text()) | {"organization": None, "model": "market"}
    write(tmp_path, forecasts.name, named)
    for command in (("score", tmp_path), into(past, tmp_path)):
        assert "--market adds the model 'market'" in fails(*command, "--market")
    assert past.counts()["entries"] == 1


@on_sqlite_only
def test_every_bad_row_is_named_and_not_just_the_worst(server, table):
    rows = (f"2020-01-0{day},a,0.5,0.5{day + 2}\n" for day in range(1, 7))
    path = table("date,outcome,m_a,m_b\n" + "".join(rows))
    for command in (("score", path), importing(server, "sums", path, "--create")):
        said = fails(*command, *DAY, "--labels", "a,b").lower()
        assert [line for line in range(1, 9) if f"line {line}" in said] == [2, 3, 4, 5, 6, 7]


def test_rows_of_one_day_in_another_order_do_not_swap_outcomes(past, table):
    header, north, south = "date,site,p,outcome\n", "2020-01-01,north,0.5,", "2020-01-01,south,0.5,"
    options = (*DAY, "--tags", "site")
    succeeds(*into(past, table(f"{header}{north}\n{south}\n"), *options))
    swapped = f"{header}{south}0\n{north}1\n"
    for content, given in ((swapped, options), (swapped, DAY), (f"{header}{south}0\n", options)):
        assert "another 'tags.site'" in fails(*into(past, table(content), *given))
    assert new(succeeds(*into(past, table(f"{header}{north}1\n{south}0\n"), *options))) == [0, 0, 2]


def test_to_void_a_stored_outcome_is_a_correction(past, table):
    succeeds(*into(past, table(WIDE), *DAY))
    tied = (table(WIDE.replace(",0\n", ",tie\n")), *DAY, "--void", "tie")
    assert "this is 'void'" in fails(*into(past, *tied))
    assert new(succeeds(*into(past, *tied, "--correct", "It was a tie"))) == [0, 0, 1]
    assert past.board()["origins"]["void"] == 1


def test_an_import_of_forecastbench_leaves_early_outcomes_for_later_files(past, tmp_path):
    *_, resolutions = forecastbench(tmp_path, 2020)
    assert "1 outcome not due" in succeeds(*into(past, tmp_path))["stderr"]
    assert scores(past.board()) == scores(succeeds("score", tmp_path)) == approx({"Lab/big": 0.01})
    later = json.loads(resolutions.read_text())
    later["resolutions"][0]["resolution_date"] = "2021-01-17"
    assert new(succeeds(*into(past, write(tmp_path, resolutions.name, later)))) == [0, 0, 1]
