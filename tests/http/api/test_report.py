"""The report, as JSON and as Markdown."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner
from pytest import approx

from forecast_ledger.cli.main import main
from tests.support.simulated import markets
from tests.support.studies import (
    DAY,
    HOUR,
    PAST,
    RULE,
    Study,
    correction,
    event,
    forecast,
    history,
    iso,
    ok,
    outcome,
    refused,
    registration,
    void,
)

OWN_RULE = {"source": "Radar", "criteria": "Any echo", "void_if": "The radar is down"}


def markdown(study, **query):
    reply = study.get("report", format="markdown", **query)
    assert reply.headers["content-type"] == "text/markdown; charset=utf-8", reply.text
    return reply.text


def test_it_accounts_for_everything(server):
    plan = {"clip": 0.01, "benchmark": {"kind": "base_rate", "window": 9}, "min_coverage": 0.5}
    about = {"weights_meaning": "Hectares at risk", "out_of_sample": False}
    study = Study(server, plan, mode="retrospective", **about)
    events = [event(f"e{i}", PAST + i * DAY, horizon=2 * DAY, weight=1 + i % 2) for i in range(6)]
    events[5]["resolution_rule"] = OWN_RULE
    study.send("events", *events)
    key = study.new_key("model", models=["a"])
    rows = [
        forecast(f"e{i}", "a", 1, data_version=f"d{i // 2}", issued_at=iso(PAST + i * (DAY - HOUR)))
        for i in range(6)
    ]
    study.using(key=key["key"]).send("forecasts", *rows)
    study.send("forecasts", *(forecast(f"e{i}", "b", 0.6) for i in (0, 1, 2)))
    study.send("forecasts", forecast("e0", "rare", 0.5))
    study.send("resolutions", *(outcome(f"e{i}", i != 1) for i in range(4)), void("e4"))
    study.send("resolutions", correction(outcome("e1", True)))
    ok(study.post("plans", registration({"models": ["a", "unborn"]})["plan"]))

    report = ok(study.get("report"))
    assert (report["plans_tried"], report["models_tried"], report["cuts"]) == (2, 4, [])
    assert about.items() <= report["definition"].items()
    assert about.items() <= ok(study.get("")).items()
    assert report["leaderboard"] == study.board(**report["as_of"])
    assert [(gap["event"], gap["state"], gap["missing"]) for gap in report["gaps"]] == [
        ("e4", "void", []),
        ("e5", "pending", []),
        ("e3", "unmatched", ["b"]),
    ]
    rules = [(use["rule"]["source"], use["events"]) for use in report["events"]["rules"]]
    assert rules == [(RULE["source"], 5), ("Radar", 1)]
    last = report["events"]["definitions"][5]
    assert (last["question"], last["rule"], report["events"]["corrections"]) == (
        "Will e5 happen?",
        1,
        1,
    )
    used = report["provenance"][0]
    assert (used["model"], used["keys"]["most_used"]) == ("a", {key["id"]: 3})
    assert used["data_versions"] == {"distinct": 2, "most_used": {"d0": 2, "d1": 1}}
    assert used["age"] == {"least": "PT0S", "median": "PT1H", "most": "PT2H"}
    assert (report["weights"]["total"], report["weights"]["equal"]) == (4, False)
    assert report["weights"]["effective_origins"] == approx(16 / 6)
    assert (report["clipping"]["forecasts"], report["clipping"]["models"]) == (3, 1)
    assert (report["overlap"]["overlap"], report["overlap"]["set_by"]) == (2, "e0")
    assert [each["model"] for each in report["calibration"]] == ["a", "b", "@benchmark"]
    assert report["comparisons"][1] == ok(study.get("comparison", a="a", b="b", **report["as_of"]))
    assert report["sensitivity"] == ok(study.get("sensitivity", **report["as_of"]))

    text = markdown(study, **report["as_of"])
    said = ["Not pre-registered", "are not out of sample", "Hectares at risk", "the latest 9"]
    said += ["The radar is down", "Will e5 happen?", key["id"], "2 plans and 4 models"]
    said += ["It forecast too few origins", report["plan"]["locked_at"]]
    said += [report["reproduction"]["checkpoint"], *report["reproduction"]["commands"]]
    said += [f"| {name} |" for name in report["plan"].keys() - {"number", "position", "locked_at"}]
    assert [words for words in said if words not in text] == []


@pytest.mark.parametrize(
    "view",
    [{}, {"plan": 2, "lead_time": "PT1H", "tag": "site:it's $HOME", "benchmark": "b", "clip": 0.2}],
)
def test_its_command_recomputes_its_board_and_later_entries_change_nothing(
    server, other_server, tmp_path, monkeypatch, view
):
    study = Study(server, weights_meaning="All alike")
    ok(study.post("plans", registration({"primary_score": "log"})["plan"]))
    tags = {"site": "it's $HOME"}
    study.send("events", *(event(f"e{i}", study.start + i * DAY, tags=tags) for i in (1, 2, 9)))
    stated = {"a": 0.9, "b": 0.6}
    study.send("forecasts", *(forecast(f"e{i}", m, stated[m]) for i in (1, 2, 9) for m in "ab"))
    study.travel_to(study.start + 4 * DAY)
    study.send("resolutions", outcome("e1", True), outcome("e2", False))
    first = study.get("report", **view)
    report, text = ok(first), markdown(study, **view, **first.json()["as_of"])
    assert report["leaderboard"]["origins"]["scored"] == 2

    study.send("resolutions", correction(outcome("e2", True)))
    study.send("events", event("late", study.start + 9 * DAY, resolution_rule=OWN_RULE))
    elsewhere = study.using(server=other_server)
    assert elsewhere.get("report", **view, **report["as_of"]).content == first.content
    assert markdown(elsewhere, **view, **report["as_of"]) == text

    monkeypatch.chdir(tmp_path)
    (tmp_path / f"{study.id}.checkpoint").write_bytes(report["reproduction"]["checkpoint"].encode())
    runner = CliRunner(env={"LEDGER_URL": server.url, "LEDGER_KEY": study.key})
    export, verify = (shlex.split(line)[1:] for line in report["reproduction"]["commands"])
    assert runner.invoke(main, export).exit_code == 0
    done = runner.invoke(main, [*verify, "--format", "json"])
    assert done.exit_code == 0, done.output
    assert json.loads(done.stdout)["leaderboard"] == report["leaderboard"]


def test_a_large_study_is_cut_and_says_where_the_rest_is(server):
    models = {f"m{n:03}": [n / 300] * 2 + [None if n else 0.5] * 28 for n in range(260)}
    study = history(server, [True] * 30, models, {"min_coverage": 0})
    rules = [RULE | {"criteria": f"{n}" + "x" * 19_000} for n in range(30)]
    study.send("events", *(event(f"r{n}", resolution_rule=rule) for n, rule in enumerate(rules)))
    reply = study.get("report")
    cuts = {cut["part"]: (cut["shown"], cut["total"]) for cut in ok(reply)["cuts"]}
    assert cuts == {
        "leaderboard.models": (250, 260),
        "gaps.pending": (10, 30),
        "gaps.unmatched": (10, 28),
        "gaps.missing": (100, 2590),
        "events.definitions": (25, 60),
        "events.rules": (25, 31),
        "provenance": (250, 260),
        "calibration": (5, 260),
        "pairs": (100, 259),
    }
    assert len(reply.content) < 600_000
    text = markdown(study)
    assert f"| gaps.pending | 10 | 30 | /v1/studies/{study.id}/origins?state=pending |" in text
    assert "(17,001 more characters)" in text


def test_decision_rules_are_reported_apart(server):
    rule = {"id": "follow", "model": "a", "market": "book", "margin": 0.05, "cost": 0.02}
    study = history(server, [True, False], {"a": [0.9, 0.2]}, {"decision_rules": [rule]})
    quotes = [forecast(f"e{i}", "book", None, bid=0.5, ask=0.5) for i in range(2)]
    study.send("forecasts", *quotes)
    report = ok(study.get("report"))
    assert report["decisions"] == ok(study.get("decisions", **report["as_of"]))
    assert ") | 2 | +0.96 | too few periods | +0.92 | 0.00 |" in markdown(study)
    assert "| follow | +1.00 | 0.04 |" in markdown(study)


def test_it_says_which_trades_were_undone_and_why_others_were_not_made(server):
    study = markets.traded(server, [1, 0, 0, 1], [0.7, 0.7, 0.7, None])
    study.send("resolutions", correction(void("e2")))
    text = markdown(study)
    assert "| value | 1 no forecast, 3 traded | 1 void, 2 settled |" in text
    assert "| Turnover | Peak capital | Hit rate |" in text
    assert re.search(r"\| 1\.50 \| [\d.]+ \| 50\.0% \|", text)


@pytest.mark.parametrize(("method", "words"), [("shin", "Shin's"), ("proportional", "their sum")])
def test_it_says_how_a_benchmarks_prices_became_probabilities(server, method, words):
    plan = {"benchmark": {"kind": "model", "model": "book"}, "margin_removal": method}
    study = markets.traded(server, [1], [0.7], plan=plan)
    study.send("forecasts", markets.odds("e0", yes=1.8, no=2.1))

    def built(**query):
        return ok(study.get("report", **query))["benchmark_method"]

    assert words in built()
    assert "midpoint" in built(benchmark="market")
    assert built(benchmark="a").endswith("is not scored.")


def test_an_empty_study_has_a_report_and_only_history_is_declared_out_of_sample(server):
    study = Study(server)
    assert ok(study.get("report"))["models_tried"] == 0
    assert RULE["criteria"] in markdown(study)
    assert study.using(key=None).get("report").status_code == 401
    declared = server.post("/v1/studies", registration(out_of_sample=True), key=study.key)
    assert refused(declared, 422) == [(None, "out_of_sample", "not_allowed")]
