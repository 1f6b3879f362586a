"""A long array is parsed in parts, and that changes nothing that a sender sees."""

import json

import jiter
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.studies import Study, event, forecast, history, ok, refused

ROWS = 400
DRY = {"params": {"dry_run": "true"}}


@pytest.fixture(scope="module")
def study(server):
    return Study(server, mode="retrospective")


def events(text="?"):
    question = (text * 3000)[:3000] + "?"
    return [event(f"e{n}", question=question, tags={"a": "1", "b": "2"}) for n in range(ROWS)]


def sent_in_chunks(study, body, size=30_000, **options):
    chunks = (body[start : start + size] for start in range(0, len(body), size))
    return study.post("events", content=chunks, **options)


@settings(max_examples=20)
@given(st.text('[]{},"\\é', min_size=1, max_size=9), st.integers(2_000, 90_000), st.booleans())
def test_every_row_is_stored_as_it_was_sent(server, text, size, indented):
    study, rows = Study(server, mode="retrospective"), events(text)
    body = json.dumps(rows, indent=indented or None, ensure_ascii=False).encode("utf-8-sig")
    assert ok(sent_in_chunks(study, body, size))["count"] == ROWS
    stored = study.items("events", limit=ROWS)
    assert [(row["id"], row["question"]) for row in stored] == [
        (row["id"], row["question"]) for row in rows
    ]


@settings(max_examples=30)
@given(st.integers(1, ROWS), st.sampled_from([",,", " ", "],[", ":"]), st.sampled_from(["", "\n"]))
def test_a_slip_between_rows_is_reported_at_its_line_and_column(study, row, slip, gap):
    rows = [gap + json.dumps(each) for each in events()]
    slip = "," if row == ROWS else slip
    body = f"[{','.join(rows[:row])}{slip}{','.join(rows[row:])}]".encode()
    with pytest.raises(ValueError, match="line") as whole:
        jiter.from_json(body)
    response = sent_in_chunks(study, body, **DRY)
    assert refused(response, 422) == [(None, None, "malformed_json")]
    assert f"{whole.value}." in response.json()["detail"]


def test_faults_are_numbered_through_the_whole_array(study):
    rows, at_fault = events(), [0, 150, 300, ROWS - 1]
    for row in at_fault:
        rows[row]["weight"] = -1
    response = sent_in_chunks(study, json.dumps(rows).encode(), **DRY)
    assert refused(response, 422) == [(row, "weight", "out_of_range") for row in at_fault]


def test_text_that_is_not_unicode_is_found_in_its_row(study):
    body = json.dumps(events()).encode()
    for row in (at_fault := [200, 201, 333, ROWS - 1]):
        body = body.replace(b'"e%d"' % row, b'"\xff"')
    response = sent_in_chunks(study, body, **DRY)
    assert refused(response, 422) == [(row, "id", "invalid_text") for row in at_fault]


def test_another_s_model_late_in_the_array_outranks_an_early_fault(server):
    sender = history(server, [None], {}).acting_as("model", models=["m"])
    rows = [forecast("e0", "m", 2)] * 100 + [forecast("e0", "m", 1)] * 20_000
    response = sender.post("forecasts", [*rows, forecast("e0", "x", 1)])
    assert refused(response, 403) == [(20_100, "model", "wrong_model")]
