"""A CSV body is held to the same roles, limits and rules as a JSON one."""

import pytest

from forecast_ledger.records import limits
from tests.support.studies import Study, by_model, event, history, ok, refused

FORECASTS = "event,model,probability,model_version,data_version\n"


def post(study, path, text, *, headers=None, **query):
    headers = {"Content-Type": "text/csv; charset=utf-8", **(headers or {})}
    content = text if isinstance(text, bytes) else text.encode()
    return study.post(path, content=content, headers=headers, params=query)


@pytest.fixture
def study(server):
    study = Study(server, mode="retrospective")
    study.send("events", event("01"), event("02"))
    return study


def test_a_study_can_be_filled_from_spreadsheets(server):
    study = Study(server, mode="retrospective")
    events = (
        "\ufeffID;Question;Closes at;Resolves at;tags.site\r\n01;Rain?;03.04.2020;04.04.2020;NA\r\n"
    )
    assert refused(post(study, "events", events), 422)[0] == (0, "Closes at", "invalid_time")
    assert ok(post(study, "events", events, timezone="Africa/Niamey"), 201)["count"] == 1
    assert ok(post(study, "events", events, timezone="Africa/Niamey"), 200)["skipped"] == 1
    ok(post(study, "forecasts", FORECASTS + "01,emos,70%,1.10,a\n"), 201)
    ok(post(study, "resolutions", "event\toutcome\tsource\n01\tyes\tgauge\n"), 201)
    [stored] = study.items("events")
    assert (stored["closes_at"], stored["tags"]) == ("2020-04-02T23:00:00Z", {"site": "NA"})
    assert study.items("forecasts")[0]["model_version"] == "1.10"
    assert by_model(study.board())["emos"]["scores"]["brier"] == pytest.approx(0.09)


def test_what_the_listings_write_can_be_sent_to_another_study(server):
    fields = {"kind": "categorical", "outcomes": ["0", "-1"]}
    stated = [{"0": 0.25, "-1": 0.75}, {"0": 1e-30, "-1": 1}]
    first = history(server, ["-1", "0"], {"=cmd": stated}, **fields)
    second = Study(server, mode="retrospective", **fields)
    for path in ("events", "forecasts", "resolutions"):
        ok(post(second, path, first.get(path, format="csv").content), 201)
    assert second.board()["models"] == first.board()["models"]
    assert list(by_model(second.board())) == ["=cmd"]


def test_faults_name_rows_and_lines_and_nothing_is_stored(study):
    text = FORECASTS + "01,m,0.5,1,1\n\n03,m,0.5,1,1\n"
    response = post(study, "forecasts", text)
    assert refused(response, 422) == [(1, "event", "unknown_event")]
    assert "Line 4: " in response.json()["detail"]
    response = post(study, "forecasts", text.replace("03,m,0.5", "02,m,70"))
    assert refused(response, 422) == [(1, "probability", "out_of_range")]
    assert "?percent=true" in response.json()["detail"]
    assert refused(post(study, "forecasts", b"event\n\xe9\n"), 422) == [
        (None, None, "invalid_text")
    ]
    assert refused(post(study, "forecasts", text, sheet="a"), 422) == [
        (None, "sheet", "unknown_field")
    ]
    assert ok(post(study, "forecasts", text.replace("03", "02"), dry_run=True), 200)["count"] == 2
    assert study.counts()["forecasts"] == 0


def test_a_bad_cell_does_not_hide_an_unknown_event(study, other_server):
    study.using(server=other_server).send("events", event("elsewhere"))
    text = FORECASTS + "03,m,0.5,1,1\nelsewhere,m,70,1,1\n,m,0.5,1,1\n"
    response = post(study, "forecasts", text)
    assert refused(response, 422) == [
        (0, "event", "unknown_event"),
        (1, "probability", "out_of_range"),
    ]
    assert [each["message"][:6] for each in response.json()["errors"]] == ["Line 2", "Line 3"]


def test_roles_and_models_outrank_faults_in_cells(study):
    text = FORECASTS + "01,mine,oops,1,1\n02,theirs,0.5,1,1\n"
    model = study.acting_as("model", models=["mine"])
    assert refused(post(model, "forecasts", text), 403) == [(1, "model", "wrong_model")]
    assert post(model, "resolutions", "event\n01\n").status_code == 403
    assert post(study.using(key=None), "forecasts", text).status_code == 401
    ok(post(model, "forecasts", "event,probability,model_version,data_version\n01,.5,1,1\n"), 201)
    assert study.items("forecasts")[0]["model"] == "mine"


def test_a_retry_adds_nothing_and_other_options_are_not_a_retry(study):
    text, headers = FORECASTS + "01,m,0.5,1,1\n", {"Idempotency-Key": "k"}
    first = ok(post(study, "forecasts", text, headers=headers), 201)
    assert ok(post(study, "forecasts", text, headers=headers), 201) == first
    other = post(study, "forecasts", text, headers=headers, percent=True)
    assert other.json()["code"] == "idempotency_key_reused"
    assert study.counts()["forecasts"] == 1


@pytest.mark.parametrize(
    "text",
    [
        FORECASTS + "01,m,0.5,1,1\n" * (limits.ROWS + 1),
        FORECASTS + '01,m, "0.5",1,1\n' * (limits.ROWS + 1),
        FORECASTS + "\n" * limits.CSV_VALUES,
        "event," + ",".join(f"probabilities.{n}" for n in range(2000)),
        "event,probabilities\n01," + "[" * (limits.BODY_CONTAINERS + 1),
        "event;probabilities\n" + f"01;[{'1,' * 999}1]\n" * (limits.CSV_VALUES // 990),
    ],
    ids=["rows", "irregular rows", "blank lines", "columns", "containers", "values in cells"],
)
def test_limits(study, text):
    assert post(study, "forecasts", text).status_code == 413


def test_a_body_is_only_ever_csv(study):
    for body in (b"PK\x03\x04\0\0", b"PAR1\0\0", b'{"event": "01"}', b""):
        assert post(study, "forecasts", body).status_code == 422
