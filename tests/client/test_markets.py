"""Odds, quotes and decision rules through files, frames and commands."""

import csv
import io
import json
from pathlib import Path

import polars
import pytest
from pytest import approx

from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables.rows import read_rows
from tests.support.simulated.markets import odds, quote, rule, traded
from tests.support.studies import Study, event, forecast

VALUES = {"probability", "probabilities", "odds", "bid", "ask"}
BINARY = [odds("e", yes=1.8, no=2.125), quote("e", 0.52, 0.55), forecast("e", "a", 0.7)]
LABELLED = [
    odds("e", x=1.8, y=2.125),
    quote("e", {"x": 0.5, "y": 0.4}, {"x": 0.6, "y": 0.5}),
    forecast("e", "a", {"x": 0.7, "y": 0.3}),
]


def empty(server, rows):
    labels = {"kind": "categorical", "outcomes": ["x", "y"]} if rows is LABELLED else {}
    study = Study(server, mode="retrospective", **labels)
    study.send("events", event("e"))
    return study


def values(rows):
    return [{name: row[name] for name in VALUES & row.keys()} for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "model,odds.yes,odds.no,bid,ask,probability\nb,1.8,2.125,,,\nm,,,0.52,0.55,\na,,,,,0.7\n",
        "Model;Odds: Yes;Odds: NO;Bid;Ask;Probability\nb;1,8;2,125;;;\nm;;;52%;55%;\na;;;;;0,7\n",
        'model,odds,bid,ask,probability\nb,"{""yes"":1.8,""no"":2.125}",NA,NA,\nm,,.52,.55,\na,,,,.7',
    ],
    ids=["plain", "as a spreadsheet saves it", "as listed"],
)
def test_a_file_may_mix_the_forms(text):
    assert values(read_rows(text.encode(), "forecasts", outcome="yes_or_no").records) == values(
        BINARY
    )


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("event,odds.x,odds.y\ne,6/4,1/2\n", "decimal odds"),
        ("event,odds.x,odds.y\ne,+150,+110\n", "decimal odds"),
        ("event,bid,ask\ne,52,55\n", "percent"),
    ],
)
def test_prices_in_other_units_are_refused_with_advice(text, advice):
    with pytest.raises(Invalid) as refusal:
        read_rows(text.encode(), "forecasts")
    assert advice in refusal.value.faults[0].message


@pytest.mark.parametrize("rows", [BINARY, LABELLED], ids=["binary", "labelled"])
def test_what_is_listed_can_be_sent_again(server, client, run, tmp_path, rows):
    first = empty(server, rows)
    client.submit_forecasts(first.id, rows)
    listed = client.list_forecasts(first.id)
    assert [row.model_dump(include=VALUES, exclude_none=True) for row in listed] == values(rows)
    assert "1.8" in str(listed)
    read_only = ["sealed", "position", "recorded_at", "sent_by"]
    for frame in (listed.to_pandas().drop(columns=read_only), listed.to_polars().drop(read_only)):
        again = empty(server, rows)
        client.submit_forecasts(again.id, frame)
        assert values(again.items("forecasts")) == values(rows)

    saved = tmp_path / "forecasts.csv"
    for text in (
        first.get("forecasts", format="csv").text,
        run(f"forecasts list {first.id} --format csv").stdout,
        listed.to_pandas().to_csv(index=False),
    ):
        again = empty(server, rows)
        saved.write_text(text)
        run(f"forecasts submit {again.id} {saved}")
        assert values(again.items("forecasts")) == values(rows)


def test_decisions_and_trades_print_and_become_frames(server, client, run):
    rules = [rule(stake=100), rule("short", sides="sell", comparator="value")]
    study = traded(server, [1, 0, 0, None], [0.9, 0.9, 0.1, 0.9], *rules)
    found = client.decisions(study.id)
    assert found.to_pandas()["net"].tolist() == approx([44, 0.48])
    text = run(f"decisions {study.id}").stdout
    assert all(part in text for part in ("NOT PRE-REGISTERED", "+44.00", "1 pending, 3 settled"))
    assert json.loads(run(f"decisions {study.id} --format json").stdout)["family"] == 3

    frame = client.list_trades(study.id, rule="value").to_polars()
    assert frame["net"].to_list() == [48, -52, 48, None]
    assert frame["settled_at"].dtype == polars.Datetime("us", "UTC")
    table = run(f"trades {study.id} --state pending --format csv").stdout
    assert [row["event"] for row in csv.DictReader(io.StringIO(table))] == ["e3"]
    assert "no decision rules" in run(f"decisions {Study(server).id}").stdout


def test_the_command_takes_the_sides_of_binary_odds_in_any_case(run, client, server):
    study = empty(server, BINARY)
    Path("odds.csv").write_text("event,model,odds.Yes,odds.NO\ne,book,1.8,2.125\n")
    run(f"forecasts submit {study.id} odds.csv --model-version 1 --data-version 1")
    assert client.list_forecasts(study.id)[0].odds == {"yes": 1.8, "no": 2.125}
