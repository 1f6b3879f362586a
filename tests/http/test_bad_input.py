"""Bad input gets a problem that names the row, the field and the remedy, and stores nothing."""

import json

import pytest

from tests.support.studies import (
    DAY,
    PAST,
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
)

GOOD = {
    "events": event("new"),
    "forecasts": forecast("e0", "m", 0.5),
    "resolutions": outcome("e0", True),
}
NEXT = {"events": {"id": "other"}, "forecasts": {"event": "e1"}, "resolutions": {"event": "e1"}}


@pytest.fixture(scope="module")
def study(server):
    return history(server, [None, None], {})


@pytest.mark.parametrize(
    ("path", "field", "value", "code", "remedy"),
    [
        ("forecasts", "probability", float("nan"), "invalid_number", "finite number"),
        ("forecasts", "probability", float("inf"), "invalid_number", "finite number"),
        ("forecasts", "probability", 10**400, "invalid_number", "finite number"),
        ("forecasts", "probability", True, "invalid_number", "finite number"),
        ("forecasts", "probability", "0.7", "invalid_number", "without quotes"),
        ("forecasts", "probability", 70, "out_of_range", "send 0.7"),
        ("forecasts", "probability", -0.01, "out_of_range", "from 0 to 1"),
        ("forecasts", "probability", None, "missing", "the chance of yes"),
        ("forecasts", "probabilty", 0.5, "unknown_field", "check its name"),
        ("forecasts", "event", "nowhere", "unknown_event", "register the event"),
        ("forecasts", "event", 1, "wrong_type", "in quotes"),
        ("forecasts", "model", "@benchmark", "invalid_text", "reserved"),
        ("forecasts", "model", "a\x00b", "invalid_text", "printable"),
        ("forecasts", "model", "a\nb", "invalid_text", "one line"),
        ("forecasts", "model", "a\u202eb", "invalid_text", "printable"),
        ("forecasts", "model", " ", "invalid_text", "not blank"),
        ("forecasts", "model", "\ud83d", "invalid_text", "UTF-8"),
        ("forecasts", "model", "m" * 501, "too_long", "at most 500"),
        ("forecasts", "data_version", "", "invalid_text", "not blank"),
        ("forecasts", "issued_at", iso(PAST + 2 * DAY), "issued_after_closing", "Leave out later"),
        ("forecasts", "data_cutoff", iso(PAST + 2 * DAY), "cutoff_after_forecast", "no later than"),
        ("events", "closes_at", "2020-01-01T00:00:00", "invalid_time", "an offset"),
        ("events", "closes_at", "1577836800", "invalid_time", "an offset"),
        ("events", "closes_at", 1577836800, "invalid_time", "an offset"),
        ("events", "closes_at", "2020-02-30T00:00:00Z", "invalid_time", "no such time"),
        ("events", "closes_at", "0001-01-01T00:00:00+10:00", "invalid_time", "year from 1000"),
        ("events", "resolves_at", iso(PAST - DAY), "resolves_before_closing", "later time"),
        ("events", "question", "Rain\x00?", "invalid_text", "NUL"),
        ("events", "weight", -1, "out_of_range", "greater than or equal to 0"),
        ("events", "outcomes", ["yes", "no"], "not_allowed", "Remove it"),
        ("resolutions", "outcome", 1, "invalid_outcome", "true or false"),
        ("resolutions", "outcome", "true", "invalid_outcome", "without quotes"),
        ("resolutions", "outcome", None, "missing", "Send the outcome"),
        ("resolutions", "source", None, "missing", "where the outcome came from"),
        ("resolutions", "status", "cancelled", "unknown_choice", "'void'"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_field_is_named_with_its_remedy(study, path, field, value, code, remedy):
    before = study.counts()
    rows = [GOOD[path], GOOD[path] | NEXT[path] | {field: value}]
    response = study.post(path, content=json.dumps(rows))
    assert refused(response, 422) == [(1, field, code)]
    assert remedy in response.json()["detail"]
    assert study.counts() == before


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (b"", (None, None, "malformed_json")),
        (b'{"event": "e0",}', (None, None, "malformed_json")),
        (b'{"probability": 0.1, "probability": 0.9}', (None, None, "malformed_json")),
        ('{"event": "e0"}'.encode("utf-16"), (None, None, "malformed_json")),
        ('[{}, {"event": "é"}]'.encode("latin-1"), (1, "event", "invalid_text")),
        (b"[7]", (0, None, "wrong_type")),
        (b"null", (0, None, "wrong_type")),
    ],
)
def test_a_body_that_is_not_rows_of_json_is_refused(study, body, fault):
    assert refused(study.post("forecasts", content=body), 422) == [fault]


def test_a_byte_order_mark_changes_nothing(study):
    body = json.dumps(GOOD["forecasts"]).encode("utf-8-sig")
    assert ok(study.post("forecasts", content=body, params={"dry_run": "true"}))["count"] == 1


def test_a_mistyped_dry_run_does_not_write(study):
    response = study.post("forecasts", GOOD["forecasts"], params={"dryrun": "true"})
    assert refused(response, 422) == [(None, "dryrun", "unknown_field")]


def test_an_unknown_label_is_refused_with_the_known_ones(server):
    study = history(server, [None], {}, kind="categorical", outcomes=["dog", "cat"])
    for path, field, row in [
        ("forecasts", "probabilities", forecast("e0", "m", {"dog": 0.5, "Cat": 0.5})),
        ("resolutions", "outcome", outcome("e0", "Cat")),
        ("resolutions", "outcome", outcome("e0", True)),
    ]:
        response = study.post(path, row)
        assert refused(response, 422) == [(0, field, "unknown_label")]
        assert "'dog', 'cat'" in response.json()["detail"]


def test_a_correction_needs_something_to_correct_and_a_reason(server):
    study = history(server, [True, None], {})
    rows = [outcome("e0", False, correction=True), correction(outcome("e1", True))]
    assert refused(study.post("resolutions", rows), 409) == [
        (0, "event", "already_resolved"),
        (1, "correction", "nothing_to_correct"),
    ]


def test_every_event_needs_a_rule_and_its_outcomes(server):
    study = Study(server, mode="retrospective", kind="ordinal", resolution_rule=None)
    faults = refused(study.post("events", event("e")), 422)
    assert faults == [(0, "outcomes", "missing"), (0, "resolution_rule", "missing")]


@pytest.mark.parametrize(
    ("plan", "fields", "field"),
    [
        ({"primary_score": "rps"}, {}, "plan.primary_score"),
        ({"clip": 0}, {}, "plan.clip"),
        ({"benchmark": {"kind": "constant"}}, {}, "plan.benchmark.probability"),
        ({"benchmark": {"kind": "constant", "probability": 50}}, {}, "plan.benchmark.probability"),
        ({"benchmark": {"kind": "climate"}}, {}, "plan.benchmark"),
        ({"benchmark": {"kind": "uniform", "window": 3}}, {}, "plan.benchmark.window"),
        ({"lead_times": ["P1M"]}, {}, "plan.lead_times.0"),
        ({"lead_times": ["P1D", "PT24H"]}, {}, "plan.lead_times"),
        ({"period": "PT0S"}, {}, "plan.period"),
        ({"starts_at": iso(PAST + DAY), "ends_at": iso(PAST)}, {}, "plan.ends_at"),
        (
            {"combinations": [{"id": "a", "kind": "linear", "members": ["a"]}]},
            {},
            "plan.combinations",
        ),
        ({}, {"id": "Rain in Niamey"}, "id"),
        ({}, {"outcomes": ["a", "b"]}, "outcomes"),
        ({}, {"kind": "ordinal", "outcomes": ["a", "a"]}, "outcomes"),
        (
            {"benchmark": {"kind": "constant", "probabilities": {"a": 0.5, "c": 0.5}}},
            {"kind": "categorical", "outcomes": ["a", "b"]},
            "plan.benchmark.probabilities",
        ),
    ],
)
def test_a_study_that_does_not_hold_together_is_refused(server, plan, fields, field):
    faults = refused(server.post("/v1/studies", registration(plan, **fields)), 422)
    assert [fault[1] for fault in faults] == [field]


@pytest.mark.parametrize(
    ("path", "field", "value"),
    [
        ("leaderboard", "plan", 2),
        ("leaderboard", "lead", "P1D"),
        ("leaderboard", "tag", "airport"),
        ("leaderboard", "since", "2020-01-01"),
        ("leaderboard", "format", "xml"),
        ("losses", "limit", 10_001),
        ("losses", "cursor", "é"),
        ("events", "event", "\x00"),
    ],
)
def test_a_bad_query_names_its_parameter(study, path, field, value):
    assert [fault[1] for fault in refused(study.get(path, **{field: value}), 422)] == [field]
