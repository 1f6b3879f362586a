"""Calibration, as a client sees it."""

import csv
import json
from unittest.mock import ANY

import pytest
from pytest import approx

from tests.support.requirements import data_set
from tests.support.simulated import vectors
from tests.support.studies import DAY, PAST, Study, event, forecast, history, ok, outcome, refused

Y, A = [bool(y) for y in vectors.Y], vectors.A.tolist()
ROWS = [(0.7, 0.2, 0.1), (0.1, 0.6, 0.3), (0.3, 0.3, 0.4), (0.2, 0.5, 0.3)]
CLASSES = list("xzzy"), {"m": [dict(zip("xyz", row, strict=True)) for row in ROWS]}
XYZ = {"kind": "categorical", "outcomes": list("xyz")}


def calibration(study, model="m", **query):
    return ok(study.get("calibration", model=model, **query))


def test_niamey_gives_its_published_figures(server):
    folder = data_set("niamey-precip")
    with (folder / "precip_Niamey_2016.csv").open(newline="") as file:
        days = list(csv.DictReader(file))
    models = {m: [float(day[m]) for day in days] for m in ("Logistic", "EMOS", "ENS", "EPC")}
    study = history(server, [day["obs"] == "1" for day in days], models)
    results = {model: calibration(study, model) for model in models}
    published = json.loads((folder / "expected.json").read_text())["published"]
    assert len(published) == 16
    for row in published:
        model, _, part = row["figure"].split()[:3]
        figures = results[model]["corp"] | {"score": results[model]["mean_score"]}
        assert round(figures[part.lower()], row["decimals"]) == row["published"]

    infinite = calibration(study, "ENS", score="log")
    assert (infinite["mean_score"], infinite["corp"]["mcb"]) == ("Infinity", "Infinity")
    assert 0 < infinite["corp"]["dsc"] < infinite["corp"]["unc"] < 1
    assert infinite["curves"]["band"]["p_value"] == 0.001
    assert (infinite["murphy"], infinite["reasons"]) == (None, {"murphy": "not_decomposable"})


@pytest.mark.parametrize(("scale", "factor"), [("half", 1), ("sum", 2), ("mean", 1)])
def test_weighted_decompositions_on_the_plans_scale(server, scale, factor):
    study = history(
        server, Y, {"m": A}, {"brier_scale": scale, "bins": 2}, weights=vectors.WEIGHTS.tolist()
    )
    result = calibration(study)
    murphy = [0.00501634, 0.008121876, 0.249134948, 0.008529412, 0.047058824]
    corp = [0.0501470588, 0.0917820069, 0.2491349481]
    found = [*result["murphy"].values(), *result["corp"].values()]
    assert found == approx([factor * part for part in murphy + corp], abs=1e-8)
    steps = [
        (point["forecast"], round(point["recalibrated"], 9))
        for point in result["curves"]["reliability"]
    ]
    assert steps == [
        (0.2, 0),
        (0.3, 0),
        (0.35, 0.375),
        (0.55, 0.375),
        (0.6, 0.8),
        (0.7, 0.8),
        (0.9, 1),
    ]
    exact = calibration(study, binning="exact")
    assert (exact["murphy"]["within_bin_variance"], len(exact["curves"]["bins"])) == (0, 10)


def test_log_loss_adds_up_under_a_clip_and_in_bits(server):
    study = history(
        server, Y, {"m": [0, *A[1:]]}, {"primary_score": "log", "clip": 0.25, "log_base": "2"}
    )
    result = calibration(study)
    mcb, dsc, unc = result["corp"].values()
    assert mcb - dsc + unc == approx(study.board()["models"][0]["scores"]["log"], abs=1e-12)


def test_bins_with_few_periods_say_that_they_assume_independence(server):
    curves = calibration(history(server, Y, {"m": A}), bins=2)["curves"]
    assert curves["bins_assume_independence"]
    assert (curves["bins"][1]["count"], curves["bins"][1]["frequency"]) == (6, approx(4 / 6))
    assert curves["bins"][1]["interval"] == approx([0.2999933151, 0.9032285889])
    assert curves["test"]["reason"] == "insufficient_data"
    assert not curves["band"]["conservative"]


def test_a_panel_widens_the_intervals_and_a_biased_model_is_caught(server):
    study, days = Study(server, mode="retrospective"), range(100)
    cells = [(f"e{day}-{site}", day) for day in days for site in range(8)]
    study.send("events", *(event(name, PAST + day * DAY) for name, day in cells))
    study.send("forecasts", *(forecast(name, "m", 0.95) for name, _ in cells))
    study.send("resolutions", *(outcome(name, day * day % 103 < 52) for name, day in cells))
    result = calibration(study)
    *empty, full = result["curves"]["bins"]
    assert {(row["count"], row["interval"], row["reason"]) for row in empty} == {
        (0, None, "no_data")
    }
    assert (full["count"], full["periods"], full["mean_forecast"]) == (800, 100, 0.95)
    assert full["effective_count"] < 300
    assert result["corp"]["dsc"] == result["murphy"]["resolution"] == 0
    assert result["curves"]["band"]["conservative"]
    assert max(result["curves"][check]["p_value"] for check in ("band", "test")) <= 0.001


def test_classes_add_up_to_the_brier_score(server):
    study = history(server, *CLASSES, **XYZ)
    result = calibration(study)
    assert result["corp"] == approx({"mcb": 0.23, "dsc": 0.375, "unc": 0.625})
    assert [part["outcome"] for part in result["classes"] if part["curves"]] == list("xyz")
    assert result["classes"][2]["corp"]["unc"] == approx(0.25)
    one = calibration(study, outcome="y", score="log")
    assert [part["outcome"] for part in one["classes"] if part["curves"]] == ["y"]
    assert (one["mean_score"], one["corp"]) == (approx(0.7925214152), None)
    assert one["reasons"]["corp"] == "not_decomposable"
    assert refused(study.get("calibration", model="m", outcome="w"), 422) == [
        (None, "outcome", "unknown_label")
    ]


@pytest.mark.parametrize(("events", "classes"), [(10, 20), (501, 1)])
def test_events_with_labels_of_their_own(server, events, classes):
    study, numbers = Study(server, kind="categorical", mode="retrospective"), range(events)
    study.send("events", *(event(f"e{n}", outcomes=[f"a{n}", f"b{n}"]) for n in numbers))
    study.send(
        "forecasts", *(forecast(f"e{n}", "m", {f"a{n}": 0.7, f"b{n}": 0.3}) for n in numbers)
    )
    study.send("resolutions", *(outcome(f"e{n}", f"a{n}") for n in numbers))
    result = calibration(study)
    mcb, dsc, unc = result["corp"].values()
    assert (mcb - dsc + unc, len(result["classes"])) == (approx(0.18), classes)
    assert result["reasons"] == ({"classes.curves": "too_many_classes"} if classes > 1 else {})


def test_one_outcome_no_data_and_filled_gaps(server):
    plan = {"matching": "benchmark_fill", "min_coverage": 0}
    study = history(
        server, [True, True, None], {"m": [0.8, None, None], "late": [None, None, 0.5]}, plan
    )
    assert calibration(study) == calibration(study, scope="own") | {"as_of": ANY}
    assert calibration(study)["corp"] == approx({"mcb": 0.04, "dsc": 0, "unc": 0})
    filled, empty = calibration(study, scope="board"), calibration(study, "late")
    assert (filled["filled"], filled["corp"]["mcb"]) == (1, approx(0.145))
    assert (empty["corp"], empty["reasons"]["corp"], empty["scope"]) == (None, "no_data", "own")
