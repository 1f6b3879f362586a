"""Studies of quantiles, samples and points, through a running server."""

import pytest
from pytest import approx

from forecast_ledger import Client
from tests.support.proofs import audit, download, faults, key_of, verify
from tests.support.quantities import FIELDS, LEVELS, PRIMARY, stating, terms, value
from tests.support.servers import ADMIN_KEY
from tests.support.studies import (
    DAY,
    PAST,
    Study,
    by_model,
    correction,
    event,
    forecast,
    move,
    ok,
    outcome,
    refused,
    registration,
    withdrawal,
)

KINDS = list(PRIMARY)
WIDE = [10, 14, 20, 26, 40]
NAMES = {"model": "m", "model_version": "1", "data_version": "1"}


def past(server, kind, numbers, outcomes, plan=None):
    """A retrospective study in which `m` says the same of every event."""
    study = Study(server, **terms(kind, plan, mode="retrospective"))
    study.send("events", *(event(f"e{n}", PAST + n * DAY) for n in range(len(outcomes))))
    study.send("forecasts", *(stating(kind, f"e{n}", "m", numbers) for n in range(len(outcomes))))
    study.send("resolutions", *(outcome(f"e{n}", y) for n, y in enumerate(outcomes)))
    return study


def test_the_weighted_interval_score_and_its_parts(server):
    study = past(server, "quantile", WIDE, [5, 20, 30, 50])
    assert [row["wis"] for row in study.items("losses")] == approx([11, 2.4, 6, 22])
    assert by_model(study.board())["m"]["scores"] == approx({"wis": 10.35, "absolute_error": 13.75})
    found = ok(study.get("calibration", model="m"))
    assert found["parts"] == approx(
        {"dispersion": 2.4, "overprediction": 8.6 / 4, "underprediction": 23.2 / 4}
    )
    assert [(each["level"], each["inside"]) for each in found["intervals"]] == [
        (0.5, 0.25),
        (0.8, 0.5),
    ]
    assert [each["at_or_below"] for each in found["levels"]] == [0.25, 0.25, 0.5, 0.5, 0.75]


def test_both_forms_of_the_crps(server):
    scores = by_model(past(server, "sample", [9, 1, 4, 2], [3]).board())["m"]["scores"]
    assert scores == approx({"crps": 0.875, "fair_crps": 1 / 3, "absolute_error": 0})


def test_an_outcome_of_minus_one_zero_or_one_is_a_number(server):
    study = past(server, "point", [2], [-1, 0, 1])
    assert by_model(study.board())["m"]["scores"] == approx(
        {"squared_error": 14 / 3, "absolute_error": 2}
    )
    for listing in ("events", "resolutions", "losses"):
        listed = [row["outcome"] for row in study.items(listing)]
        assert (listed, set(map(type, listed))) == ([-1, 0, 1], {float})


@pytest.mark.parametrize("kind", KINDS)
def test_a_live_study_is_sealed_amended_verified_and_audited(server, other_server, kind):
    study, field = Study(server, **terms(kind, unit="cases")), FIELDS[kind]
    start, odd = study.start, [-1e100, -0.0, 1e-7, 3, 1e21]
    study.send(
        "events", *(event(id, start + DAY) for id in "abc"), event("d", start + DAY, unit="beds")
    )
    sent = [stating(kind, "a", "m", WIDE), *(stating(kind, id, "m", odd) for id in "bcd")]
    study.send("forecasts", *sent)
    study.send("forecasts", withdrawal("c", "m"))
    study.send("amendments", move("d", start + 9 * DAY))
    analyst = study.acting_as("analyst").using(server=other_server)
    assert not any(field in row for row in analyst.items("forecasts"))
    assert faults(verify(download(study), key_of(study))) == []

    study.travel_to(start + 3 * DAY)
    study.send("resolutions", outcome("a", 7), outcome("b", 1e-9), outcome("c", -2.5))
    study.send("resolutions", correction(outcome("a", 20)))
    assert study.send("resolutions", correction(outcome("a", 20.0)))["count"] == 0
    listed = [row.get(field) for row in analyst.items("forecasts")]
    assert listed == [*(row[field] for row in sent[:3]), None, None]
    assert [row["unit"] for row in analyst.items("events")] == ["cases", "cases", "cases", "beds"]
    assert study.send("events", event("a", start + DAY, unit="cases"))["count"] == 0
    board = analyst.board(min_coverage=0)
    assert (board["origins"]["scored"], board["origins"]["unmatched"]) == (2, 1)
    assert board["models"] == study.board(min_coverage=0)["models"]
    assert ok(analyst.get("report", min_coverage=0))["definition"]["kind"] == kind
    assert faults(verify(download(study), key_of(study))) == []
    assert audit(server.site, study.id)["ok"]


def quantiles(**changes):
    return {"quantiles": value("quantile", WIDE)["quantiles"] | changes}


@pytest.mark.parametrize(
    ("kind", "stated", "field", "code"),
    [
        ("quantile", quantiles(**{"0.5": 13}), "quantiles", "crossed_quantiles"),
        ("quantile", {"quantiles": {"0.1": 1, "0.9": 2}}, "quantiles", "missing_level"),
        ("quantile", quantiles(**{"0.95": 50}), "quantiles", "unknown_level"),
        ("quantile", quantiles(**{"90": 50}), "quantiles", "unknown_level"),
        ("quantile", quantiles(**{"0.50": 20}), "quantiles", "repeated_item"),
        ("quantile", quantiles(**{"0.9": 2e100}), "quantiles.0.9", "out_of_range"),
        ("quantile", {"samples": WIDE}, "quantiles", "missing"),
        ("sample", {"samples": [1]}, "samples", "too_short"),
        ("sample", {"samples": [1] * 10_001}, "samples", "too_long"),
        ("sample", {"samples": [1, "Infinity"]}, "samples.1", "invalid_number"),
        ("point", {"value": True}, "value", "invalid_number"),
        ("point", {"value": 1, "probability": 0.5}, "value", "not_allowed"),
    ],
)
def test_a_bad_forecast_is_refused_with_its_row_and_stores_nothing(
    server, kind, stated, field, code
):
    study = Study(server, **terms(kind, mode="retrospective"))
    study.send("events", event("e"))
    rows = [stating(kind, "e", f"m{n}", WIDE) for n in range(5)] + [
        {"event": "e", **NAMES, **stated}
    ]
    assert refused(study.post("forecasts", rows), 422) == [(5, field, code)]
    assert study.counts()["forecasts"] == 0


def test_a_study_of_probabilities_takes_no_quantity(server):
    for fields, stated in (
        ({}, 0.5),
        ({"kind": "ordinal", "outcomes": ["a", "b"]}, {"a": 1, "b": 0}),
    ):
        study = Study(server, mode="retrospective", **fields)
        assert refused(study.post("events", event("e", unit="mm")), 422) == [
            (0, "unit", "not_allowed")
        ]
        study.send("events", event("e"))
        sent = study.post("forecasts", forecast("e", "m", stated, value=3))
        assert refused(sent, 422) == [(0, "value", "not_allowed")]
        assert refused(study.post("resolutions", outcome("e", 1)), 422) == [
            (0, "outcome", "invalid_outcome")
        ]


@pytest.mark.parametrize("happened", [True, "high", "12", "Infinity", 1e101, [1]])
def test_an_outcome_must_be_a_finite_number(server, happened):
    study = Study(server, **terms("point", mode="retrospective"))
    study.send("events", event("a"), event("b"))
    sent = study.post("resolutions", [outcome("a", 1), outcome("b", happened)])
    assert refused(sent, 422) == [(1, "outcome", "invalid_outcome")]
    assert study.counts()["resolutions"] == 0


def pool(kind, **fields):
    return {"combinations": [{"id": "pool", "kind": kind, "members": ["a", "b"], **fields}]}


RULE = {"id": "r", "model": "m", "market": "x", "margin": 0.1, "cost": 0}
FALLING = {"kind": "constant", **value("quantile", WIDE[::-1])}


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        (terms("quantile", levels=None), "levels"),
        (terms("quantile", levels=[0.5, 1]), "levels.1"),
        (terms("quantile", levels=[0.5, 0.5]), "levels"),
        (terms("sample", levels=LEVELS), "levels"),
        (terms("point", outcomes=["a", "b"]), "outcomes"),
        ({"unit": "mm"}, "unit"),
        (terms("quantile", {"primary_score": "brier"}), "plan.primary_score"),
        (terms("quantile", {"primary_score": "absolute_error"}), "plan.primary_score"),
        ({"plan": {"primary_score": "wis"}}, "plan.primary_score"),
        (terms("point", {"benchmark": {"kind": "uniform"}}), "plan.benchmark.kind"),
        (terms("point", {"benchmark": {"kind": "none"}}), "plan.benchmark.kind"),
        ({"plan": {"benchmark": {"kind": "persistence"}}}, "plan.benchmark.kind"),
        (
            terms("point", {"benchmark": {"kind": "constant", "probability": 0.5}}),
            "plan.benchmark.value",
        ),
        (terms("quantile", {"benchmark": FALLING}), "plan.benchmark.quantiles"),
        (
            terms("point", {"benchmark": {"kind": "base_rate", "prior": 0.5}}),
            "plan.benchmark.prior",
        ),
        (
            terms("sample", {"benchmark": {"kind": "base_rate", "window": 1}}),
            "plan.benchmark.window",
        ),
        (terms("point", {"clip": 0.01}), "plan.clip"),
        (terms("point", {"decision_rules": [RULE]}), "plan.decision_rules"),
        (terms("point", {"range": [3, 3]}), "plan.range"),
        (terms("point", {"range": [-5, -1], "transform": "sqrt"}), "plan.range"),
        ({"plan": {"transform": "sqrt"}}, "plan.transform"),
        (terms("point", pool("log_odds")), "plan.combinations.0.kind"),
        (terms("sample", pool("median")), "plan.combinations.0.kind"),
        (terms("point", pool("median", weights=[1, 2])), "plan.combinations.0.weights"),
        ({"plan": pool("median")}, "plan.combinations.0.kind"),
    ],
)
def test_what_does_not_apply_is_refused_when_the_study_is_registered(server, fields, field):
    [(_, blamed, _)] = refused(server.post("/v1/studies", registration(**fields)), 422)
    assert blamed == field


def test_no_clip_is_asked_for_and_levels_are_matched_by_value(server):
    fields = terms("quantile", {"benchmark": {"kind": "persistence"}}, levels=[0.9, 0.1 + 0.05])
    body = registration(**fields, mode="retrospective")
    del body["plan"]["clip"]
    assert ok(server.post("/v1/studies", body))["levels"] == [0.15, 0.9]
    with Client(server.url, ADMIN_KEY) as client:
        client.define_events(body["id"], event("e"))
        client.submit_forecasts(
            body["id"], {"event": "e", "quantiles": {"0.90": 2, 0.15: 1}}, **NAMES
        )
        assert client.list_forecasts(body["id"])[0].quantiles == {"0.15": 1, "0.9": 2}


@pytest.mark.parametrize(
    ("kind", "header", "cells"),
    [
        (
            "quantile",
            "quantiles.0.9,quantiles.0.10,quantile:0.25,quantiles.0.5,quantiles.0.75",
            "40,10,14,20,26",
        ),
        ("sample", "samples", '"[10, 14, 20, 26, 40]"'),
        ("sample", ",".join(f"samples.{n}" for n in range(6)), "10,14,20,26,40,"),
        ("point", "Value", "20"),
    ],
)
def test_csv_bodies_and_frames(server, kind, header, cells):

    import pandas as pd

    study = Study(server, **terms(kind, mode="retrospective"))
    study.send("events", event("a"), event("b"))
    with Client(server.url, ADMIN_KEY) as client:
        client.send_csv(study.id, "forecasts", f"event,{header}\na,{cells}\n", **NAMES)
        client.send_csv(study.id, "resolutions", "event,outcome\na,1\n", source="gauge")
        frame = (
            client.list_forecasts(study.id).to_pandas().filter(like=FIELDS[kind]).assign(event="b")
        )
        client.submit_forecasts(study.id, frame, **NAMES)
        client.resolve_events(
            study.id, pd.DataFrame({"event": ["b"], "outcome": [0]}), source="gauge"
        )
        losses = client.list_losses(study.id)
    assert [getattr(row, FIELDS[kind]) for row in losses] == [value(kind, WIDE)[FIELDS[kind]]] * 2
    assert [repr(row.outcome) for row in losses] == ["1.0", "0.0"]


def test_with_no_benchmark_there_is_no_skill(server):
    study = past(server, "point", [2], [1, 5], {"benchmark": {"kind": "none"}})
    board = study.board()
    [row] = board["models"]
    assert (row["scores"]["squared_error"], row["skill"]["squared_error"]) == (5, None)
    assert row["reasons"]["skill.squared_error"] == "no_benchmark"
    assert board["benchmark"]["scores"]["squared_error"] is None
    assert [row["missing"] for row in study.items("origins")] == [[], []]
    assert ok(study.get("report"))["gaps"] == []
    assert by_model(study.board(benchmark="0"))["m"]["skill"]["squared_error"] == approx(8 / 13)


@pytest.mark.parametrize("kind", KINDS)
def test_listings_as_csv_can_be_sent_to_another_study(server, kind):
    first = past(
        server, kind, [-1e100, -1234.5, -1e-9, 0.1 + 0.2, 1e21], [-1e100, -0.125, 1234567, 1e-300]
    )
    second = Study(server, **terms(kind, mode="retrospective"))
    with Client(server.url, ADMIN_KEY) as client:
        for listing in ("events", "forecasts", "resolutions"):
            client.send_csv(second.id, listing, first.get(listing, format="csv").content)
    assert second.items("losses") == first.items("losses")
