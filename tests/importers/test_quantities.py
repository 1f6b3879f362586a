"""Tables and hubs of quantiles, samples and points, with scores worked out from the formulas."""

import re
import shlex
import uuid

import polars as pl
import pytest
from pytest import approx

from forecast_ledger import Refusal, score
from tests.support.file_commands import fails, importing, scores, substance, succeeds, write
from tests.support.servers import on_sqlite_only
from tests.support.studies import ok

QUANTILES = {0.1: 10, 0.25: 14, 0.5: 20, 0.75: 26, 0.9: 40}  # WIS is 11 for 5, and 6 for 30.
DRAWS = [1, 2, 4, 9]  # The fair CRPS is 1/3 for 3.


def long(part, values, outcomes):
    rows = [
        f"m,{place},2024-01-01,2024-01-08,{outcome},{key},{value}"
        for key, value in reversed(values.items())
        for place, outcome in enumerate(outcomes)
    ]
    header = f"model,location,forecast_date,target_end_date,observed,{part},predicted"
    return "\n".join([header, "NA,0,NA,2023-01-01,7,NA,NA", *rows])


def wide(headings, values, outcomes):
    cells = ",".join(map(str, values))
    rows = [f"2024-01-0{day},{outcome},{cells}" for day, outcome in enumerate(outcomes, 1)]
    return "\n".join([f"date,outcome,{headings}", *rows])


LEVELS = long("quantile_level", QUANTILES, [5, 30])
SAMPLES = long("sample_id", dict(enumerate(DRAWS)), [3])
TABLES = [
    (LEVELS, "--kind quantile", {"m": 8.5}),
    (LEVELS.replace(",0.1,", ",.10,", 1), "--level quantile_level --value predicted", {"m": 8.5}),
    (LEVELS, "--kind point --where quantile_level=0.5", {"m": 162.5}),
    (SAMPLES, "--kind sample", {"m": 1 / 3}),
    (SAMPLES, "--sample sample_id --score crps", {"m": 0.875}),
    *(
        (wide(headings, QUANTILES.values(), [5, 30]), "--kind quantile", {model: 8.5})
        for model, headings in [
            ("model", "q0.1,q0.25,q0.5,q0.75,q0.9"),
            ("model", "10%,25%,50%,75%,90%"),
            ("model", "quantiles.0.1,quantiles.0.25,quantiles.0.5,quantiles.0.75,quantiles.0.9"),
            ("a_1", "a_1_p10,a_1_p25,a_1_p50,a_1_p75,a_1_p90"),
            (
                "Auto-ETS",
                ",".join(f"Auto-ETS-{h}" for h in ["lo-80", "lo-50", "median", "hi-50", "hi-80"]),
            ),
        ]
    ),
    (wide("ens1,ens2,ens3,ens4,ens5", [*DRAWS, ""], [3]), "--kind sample", {"ens": 1 / 3}),
    (wide("a,b,c,d", DRAWS, [3]), "--kind sample --columns m=a,b,c,d", {"m": 1 / 3}),
    (wide("a,b", [1, 2], [-1, 0, 1]), "--kind point --models a,b", {"a": 5 / 3, "b": 14 / 3}),
    (wide("a", [3], [8]), "--kind point --transform log1p", {"a": 0.6576078}),
    ("unique_id,ds,y,a,a-lo-80,a-hi-80,b\nx,1,5,4,0,9,7\n", "--kind point", {"a": 1}),
    ("unique_id,ds,y,a,b\nx,1,5,4,7\n", "--kind point", {"a": 1, "b": 4}),
]


def primary(board):
    return scores(board, board["plan"]["primary_score"])


@pytest.mark.parametrize(("table", "options", "expected"), TABLES)
def test_each_layout_gives_its_scores_as_text_and_typed(table, options, expected, tmp_path):
    text = write(tmp_path, "table.csv", table)
    frame = pl.read_csv(text, null_values="NA", try_parse_dates=True)
    frame.write_parquet(typed := tmp_path / "table.parquet")
    for path in (text, typed):
        assert primary(succeeds("score", path, *shlex.split(options))) == approx(expected)


def assert_imports_as_scored(server, *arguments):
    study = uuid.uuid4().hex
    first = succeeds(*importing(server, study, *arguments, "--create"))
    second = succeeds(*importing(server, study, *arguments))
    for kind in ("events", "forecasts", "resolutions"):
        assert second[kind] == {"new": 0, "already_there": first[kind]["new"]}
    served = ok(server.get(f"/v1/studies/{study}/leaderboard"))
    assert substance(served) == substance(succeeds("score", *arguments))
    return study


@pytest.mark.parametrize(("table", "options"), [TABLES[n][:2] for n in (0, 3, 10, 12)])
@on_sqlite_only
def test_an_import_gives_the_same_board_and_can_be_run_again(server, table, options, tmp_path):
    path = write(tmp_path, "table.csv", table)
    assert_imports_as_scored(server, path, *options.split(), "--horizon", "P1D")


@pytest.mark.parametrize(("table", "kind"), [(LEVELS, "quantile"), (SAMPLES, "sample")])
def test_advice_names_the_kind(table, kind, tmp_path):
    more = [table.splitlines()[1].replace(",7,", f",{outcome},") for outcome in (8, 9)]
    said = fails("score", write(tmp_path, "table.csv", "\n".join([table, *more])))
    assert said.endswith(f"--kind {kind}\n")


THREE = long("quantile_level", QUANTILES, [5, 30, 7])


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        (THREE.replace("30,0.25,14", "30,0.25,21"), "--kind quantile", "Line 4: .* never fall"),
        (THREE.replace("30,0.25,14", "30,0.25,NA"), "--kind quantile", "0.25 is missing"),
        (THREE + "\nm,1,2024-01-01,2024-01-08,30,0.95,50", "--kind quantile", "no level 0.95"),
        (THREE.replace("30,0.25,14", "30,0.5,14"), "--kind quantile", "already has a forecast"),
        (THREE.replace("30,0.9,40", "30,0.9,1e101"), "--kind quantile", "Line 4: .* between"),
        (THREE.replace("30,0.9,40", "30,0.9,inf"), "--kind quantile", "Line 4 has 'inf'"),
        (THREE.replace(",0.9,", ",1,"), "--kind quantile", "between 0 and 1"),
        (THREE.replace(",30,", ",yes,"), "--kind quantile", "not a number"),
        (THREE.replace(",30,", ",-1e101,"), "--kind quantile", "Line 4: .* outcome"),
        (THREE, "--kind point", "already has a forecast"),
        (THREE, "--kind quantile --score brier", "--score: .* Choose wis"),
        (THREE, "--kind quantile --benchmark uniform", "--benchmark: .* cannot use uniform"),
        (THREE, "--kind quantile --benchmark persistence", "--base-rate-by"),
        (THREE, "--kind sample", "--sample"),
        (THREE, "--value predicted --outcome observed", "--kind"),
        (SAMPLES + "\nm,1,2024-01-01,2024-01-08,3,0,1", "--kind sample", "Line 7: .* samples"),
        (wide("q1,q2,q3", [1, 2, 3], [5]), "--kind quantile", "plainly"),
        (wide("sales,price", [1, 2], [5]), "--kind point", "--models"),
    ],
)
@on_sqlite_only
def test_bad_input_is_refused_and_stores_nothing(server, table, options, said, tmp_path):
    arguments, study = [write(tmp_path, "t.csv", table), *options.split()], uuid.uuid4().hex
    for command in (["score"], importing(server, study, "--create")):
        assert re.search(said, fails(*command, *arguments))
    assert server.get(f"/v1/studies/{study}").status_code == 404


def test_a_crossing_is_found_among_many_equal_quantiles():
    frame = pl.DataFrame({"outcome": 1.0, "q0.1": [0.0] * 499 + [0.1], "q0.9": 0.0})
    with pytest.raises(Refusal, match=r"Row 500: .* never fall"):
        score(frame, kind="quantile")


def test_a_benchmark_may_be_a_constant():
    frame = pl.DataFrame({"outcome": [5, 30], "m": [4, 31]})
    assert score(frame, kind="point", benchmark=5).benchmark.scores["squared_error"] == 312.5


def test_a_contest_may_have_a_column_for_each_quantity():
    sheet = {"name": ["a", "b"], "q1": [1, 2], "q2": [3, 4]}
    board = score(sheet, events={"q": ["q1", "q2"], "outcome": [1, 5]}, kind="point", model="name")
    assert {row.model: row.scores["squared_error"] for row in board.models} == {"a": 2, "b": 1}


def test_the_words_of_quantities_may_name_models_of_probabilities():
    frame = {
        "outcome": [1, 0],
        "value.x": [0.8, 0.3],
        "value.y": [0.6, 0.1],
        "persistence": [0.4, 0.6],
    }
    board = score(frame, models="value.x", benchmark="persistence")
    assert board.benchmark.scores["brier"] == approx(0.36)


OUTPUT = {
    "quantile": QUANTILES | {0.99: 50},
    "sample": dict(enumerate([3, 4, 6, 11])),
    "mean": {None: 8},
    "median": {None: 7},
    "cdf": {10: 0.9, 2.5: 0.2},
}
ORACLE = [("quantile", None, 5), ("cdf", "2.5", 0), ("cdf", "10", 1)]
TASK = {"reference_date": "2024-01-06", "location": "01", "target_end_date": "2024-01-13"}


def hub(folder, types, suffix="csv", *, oracle=True):
    ids = {
        "quantile": {"required": [*QUANTILES], "optional": [0.99]},
        "cdf": {"required": [2.5, 10]},
    }
    task = {
        "task_ids": {name: {"required": [value]} for name, value in TASK.items()},
        "output_type": {name: {"output_type_id": ids.get(name, {})} for name in OUTPUT},
        "target_metadata": [
            {
                "target_name": "Cases",
                "target_type": "continuous",
                "target_keys": {"location": ["01"]},
            }
        ],
    }
    due = {"relative_to": "reference_date", "end": 0}
    rounds = {"round_id_from_variable": True, "round_id": "reference_date", "submissions_due": due}
    write(folder, "hub-config/tasks.json", {"rounds": [rounds | {"model_tasks": [task]}]})
    write(folder, "hub-config/admin.json", {"name": "Hub", "timezone": "UTC"})
    rows = [
        TASK
        | {
            "output_type": name,
            "output_type_id": key if key is None else str(key),
            "value": float(value),
        }
        for name in types
        for key, value in OUTPUT[name].items()
    ]
    path = write(folder, f"model-output/team-a/2024-01-06-team-a.{suffix}", "")
    getattr(pl.DataFrame(rows), "write_ipc" if suffix == "arrow" else f"write_{suffix}")(path)
    if oracle:
        lines = [f"01,2024-01-13,{name},{key or 'NA'},{value}" for name, key, value in ORACLE]
        header = "location,target_end_date,output_type,output_type_id,oracle_value"
        write(folder, "target-data/oracle-output.csv", "\n".join([header, *lines]))
    else:
        write(folder, "target-data/time-series.csv", "location,date,observation\n01,2024-01-13,5")
    return path


EXPECTED = {"quantile": 11, "sample": 1 / 3, "mean": 9, "median": 2, "cdf": (0.04 + 0.01) / 2}


@pytest.mark.parametrize("output_type", EXPECTED)
@pytest.mark.parametrize(("suffix", "oracle"), [("csv", True), ("parquet", False), ("arrow", True)])
def test_a_hub_is_read_by_the_type_that_is_named_or_its_only_one(
    output_type, suffix, oracle, tmp_path
):
    hub(tmp_path / "all", OUTPUT, suffix, oracle=oracle)
    hub(tmp_path / "one", [output_type], suffix, oracle=oracle)
    for arguments in ([tmp_path / "all", "--output-type", output_type], [tmp_path / "one"]):
        assert primary(succeeds("score", *arguments)) == approx({"team-a": EXPECTED[output_type]})


def test_a_hub_of_several_types_asks_which(tmp_path):
    hub(tmp_path, ["quantile", "mean"])
    assert "--output-type: The files have quantile and mean" in fails("score", tmp_path)


@pytest.mark.parametrize("output_type", ["quantile", "sample", "cdf"])
@on_sqlite_only
def test_a_hub_is_imported_and_then_a_teams_file_adds_nothing(server, output_type, tmp_path):
    path, options = hub(tmp_path, OUTPUT), ["--output-type", output_type]
    study = assert_imports_as_scored(server, tmp_path, *options)
    again = succeeds(*importing(server, study, path, *options * (output_type == "cdf")))
    assert again["forecasts"] == {"new": 0, "already_there": 1}


def test_a_cdf_that_falls_is_refused(tmp_path):
    path = hub(tmp_path, ["cdf"])
    path.write_text(path.read_text().replace("0.9", "0.1"))
    assert "Line 2 of 2024-01-06-team-a.csv: The cdf is lower at '10'" in fails("score", tmp_path)


def test_persistence_is_built_in_only_for_quantities():
    frame = pl.DataFrame({"outcome": [True, False], "m": [0.9, 0.2], "persistence": [0.6, 0.7]})
    assert score(frame, benchmark="persistence").plan.benchmark.model == "persistence"


@pytest.mark.parametrize("output_type", ["quantile", "sample", "median", "cdf"])
@on_sqlite_only
def test_a_round_is_defined_before_its_teams_send_their_files(server, output_type, tmp_path):
    study, options = uuid.uuid4().hex, ["--output-type", output_type]
    path = hub(tmp_path, [output_type])
    path = path.rename(tmp_path / path.name)
    defined = succeeds(
        *importing(server, study, tmp_path, "--create", "--round", "2024-01-06", *options)
    )
    assert (defined["events"]["new"], defined["forecasts"]["new"]) == (1, 0)
    succeeds(*importing(server, study, path))
    board = ok(server.get(f"/v1/studies/{study}/leaderboard"))
    assert primary(board) == approx({"team-a": EXPECTED[output_type]})
