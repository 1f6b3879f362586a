"""Published forecasts, sent over HTTP, give the scores that were computed independently."""

import csv
import json
from datetime import UTC, datetime

import pytest
from pytest import approx

from tests.support.requirements import data_set
from tests.support.studies import Study, by_model, event, forecast, iso, outcome

pytestmark = pytest.mark.slow

FLU_LABELS = ["large_decrease", "decrease", "stable", "increase", "large_increase"]


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def midnight(date):
    return datetime.fromisoformat(date).replace(tzinfo=UTC)


def load(study, events, forecasts, resolutions):
    for path, rows in {
        "events": events,
        "forecasts": forecasts,
        "resolutions": resolutions,
    }.items():
        rows = list(rows)
        for start in range(0, len(rows), 50_000):
            study.send(path, *rows[start : start + 50_000])


def assert_scores(board, folder, sample):
    expected = json.loads((folder / "expected.json").read_text())["samples"][sample]
    assert board["origins"]["scored"] == expected["n"]
    assert by_model(board).keys() == expected["models"].keys()
    for model, row in by_model(board).items():
        wanted = expected["models"][model]
        scores = {
            "brier": wanted.get("brier_sum") or wanted["brier"],
            "log": float(wanted["log_loss"]),
        }
        scores |= {"rps": wanted["rps_sum"] / 4} if "rps_sum" in wanted else {}
        assert {name: float(score) for name, score in row["scores"].items()} == approx(
            scores, abs=1e-9
        )
        assert len(row["infinite_at"]) == wanted["zero_probability_outcomes"]


@pytest.mark.parametrize(
    ("name", "sample", "observed", "models"),
    [
        ("niamey-precip", "all", "obs", "Logistic EMOS ENS EPC"),
        (
            "mlb-2010-2019",
            "all_rows",
            "y",
            "fivethirtyeight fivethirtyeight_old constant laplace k29 vegas",
        ),
    ],
    ids=["rain", "baseball"],
)
def test_a_column_for_each_model(server, name, sample, observed, models):
    folder, study = data_set(name), Study(server, mode="retrospective")
    rows = {str(number): row for number, row in enumerate(read(next(folder.glob("*.csv"))))}
    load(
        study,
        (event(id, midnight(row["date"])) for id, row in rows.items()),
        (forecast(id, m, float(row[m])) for id, row in rows.items() for m in models.split()),
        (outcome(id, row[observed] == "1") for id, row in rows.items()),
    )
    assert_scores(study.board(), folder, sample)


def test_governors_at_two_lead_times(server):
    folder = data_set("governors-538")
    study = Study(server, {"lead_times": ["PT0S", "P14D"]}, mode="retrospective")
    rows = [
        (" ".join(row[part] for part in ("year", "state", "party", "candidate")), row)
        for row in read(folder / "governors_elections.csv")
        if row["year"] != "2010"
    ]
    load(
        study,
        (event(id, midnight(row["election_date"])) for id, row in dict(rows).items()),
        (
            forecast(
                id,
                row["forecast_type"],
                float(row["probwin"]),
                issued_at=iso(midnight(row["forecast_date"])),
            )
            for id, row in rows
        ),
        (outcome(id, row["probwin_outcome"] == "1") for id, row in dict(rows).items()),
    )
    assert_scores(study.board(), folder, "election_day")
    assert_scores(study.board(lead_time="P14D"), folder, "latest_14_days_before")


def test_influenza_in_five_categories(server):
    folder = data_set("flusight-rate-change")
    # The hub's fourth round has only one of the models, which leaves the others under 80%.
    study = Study(
        server, {"min_coverage": 0.7}, mode="retrospective", kind="ordinal", outcomes=FLU_LABELS
    )

    def target(row):
        return " ".join(row[part] for part in ("target_end_date", "location", "horizon"))

    events, stated = {}, {}
    for path in folder.glob("model-output/*/*.csv"):
        for row in (row for row in read(path) if row["output_type"] == "pmf"):
            id = target(row)
            events[id] = event(
                id, midnight(row["reference_date"]), tags={"horizon": row["horizon"]}
            )
            stated.setdefault((id, path.parent.name), {})[row["output_type_id"]] = float(
                row["value"]
            )
    oracle = read(folder / "target-data" / "oracle-output.csv")
    load(
        study,
        events.values(),
        (forecast(id, model, probabilities) for (id, model), probabilities in stated.items()),
        (
            outcome(target(row), row["output_type_id"])
            for row in oracle
            if (row["output_type"], row["oracle_value"]) == ("pmf", "1") and target(row) in events
        ),
    )
    assert_scores(study.board(), folder, "matched")
    assert_scores(study.board(tag="horizon:2"), folder, "matched_h2")
