"""Published forecasts of quantities, sent to a server, give independently computed scores."""

import json

import pandas as pd
import pytest
from pytest import approx

from forecast_ledger import Client
from tests.support.quantities import HUB_LEVELS, terms
from tests.support.requirements import data_set
from tests.support.servers import ADMIN_KEY
from tests.support.studies import DAY, Study, by_model, ok

pytestmark = pytest.mark.slow

NO_BENCHMARK = {"benchmark": {"kind": "none"}}


def loaded(server, kind, rows, spread, **fields):
    """`rows` has a forecast's numbers in `value`, each under the column name in `spread`."""
    study = Study(server, **terms(kind, NO_BENCHMARK, mode="retrospective", **fields))
    events = rows.drop_duplicates("event")
    closes_at = pd.to_datetime(events["made"], utc=True)
    defined = {"id": events["event"], "question": "How many?", "closes_at": closes_at}
    forecasts = rows.assign(column=spread).pivot(
        index=["event", "model"], columns="column", values="value"
    )
    with Client(server.url, ADMIN_KEY) as client:
        client.define_events(
            study.id, pd.DataFrame(defined | {"resolves_at": closes_at + 28 * DAY})
        )
        client.submit_forecasts(study.id, forecasts, model_version="1", data_version="1")
        client.resolve_events(study.id, events[["event", "outcome"]], source="The hub")
    return study


def test_flusight_quantiles(server):
    folder, place = data_set("flusight-rate-change"), ["location", "target_end_date"]
    expected = json.loads((folder / "expected-quantiles.json").read_text())

    def read(path):
        rows = pd.read_csv(path, dtype={"location": str, "output_type_id": str})
        return rows.query("target == 'wk inc flu hosp' and output_type == 'quantile'")

    rows = pd.concat(
        read(path).assign(model=path.parent.name) for path in folder.glob("model-output/*/*")
    )
    truth = read(folder / "target-data/oracle-output.csv").drop_duplicates(place)
    rows = rows.merge(truth[[*place, "oracle_value"]]).rename(
        columns={"oracle_value": "outcome", "reference_date": "made"}
    )
    rows["event"] = rows["made"] + "/" + rows["location"] + "/" + rows["target_end_date"]
    spread = "quantiles." + rows["output_type_id"].astype(float).astype(str)
    study = loaded(server, "quantile", rows, spread, levels=HUB_LEVELS)
    ok(study.post("plans", {"primary_score": "wis", "transform": "log1p", **NO_BENCHMARK}))

    board, logged = study.board(min_coverage=0), by_model(study.board(min_coverage=0, plan=2))
    assert (board["origins"]["scored"], by_model(board).keys()) == (628, expected["models"].keys())
    for model, row in by_model(board).items():
        found = ok(study.get("calibration", model=model, min_coverage=0))
        inside = {each["level"]: each["inside"] for each in found["intervals"]}
        others = {
            "inside_50": inside[0.5],
            "inside_90": inside[0.9],
            "wis_log1p": logged[model]["scores"]["wis"],
        }
        assert row["scores"] | found["parts"] | others == approx(
            expected["models"][model], rel=1e-9
        )


@pytest.mark.parametrize("target", ["Cases", "Deaths"])
@pytest.mark.parametrize(("kind", "name"), [("point", "point"), ("sample", "samples")])
def test_european_points_and_samples(server, kind, name, target):
    folder = data_set("euro-covid-2021")
    expected = json.loads((folder / "expected.json").read_text())[name][target]
    rows = pd.read_csv(folder / f"{name}.csv").dropna().query(f"target_type == '{target}'")
    rows = rows.rename(
        columns={"predicted": "value", "observed": "outcome", "forecast_date": "made"}
    )
    rows["event"] = rows["made"] + "/" + rows["location"] + "/" + rows["target_end_date"]
    study = loaded(
        server,
        kind,
        rows,
        "value" if kind == "point" else "samples." + rows["sample_id"].astype(str),
    )

    board = study.board()
    assert (board["origins"]["scored"], by_model(board).keys()) == (
        expected["n"],
        expected["models"].keys(),
    )
    for model, wanted in expected["models"].items():
        if fit := wanted.pop("mincer_zarnowitz", None):
            found = ok(study.get("calibration", model=model))["mincer_zarnowitz"]
            assert {name: found[name] for name in fit} == approx(fit, rel=1e-9)
        assert {name: by_model(board)[model]["scores"][name] for name in wanted} == approx(
            wanted, rel=1e-9
        )
