"""A correction may not say what no result would heed."""

from tests.support.studies import (
    DAY,
    HOUR,
    PAST,
    Study,
    correction,
    dispute,
    event,
    history,
    iso,
    outcome,
    refused,
    void,
)


def test_a_correction_that_adds_known_at_is_refused_and_points_to_a_void(server):
    study = Study(server)
    study.send("events", *(event(id, study.start + DAY) for id in "abc"))
    study.travel_to(study.start + 3 * DAY)
    early = {"known_at": iso(study.start + HOUR)}
    study.send("resolutions", outcome("a", True), outcome("b", True, **early), dispute("c"))

    response = study.post("resolutions", correction(outcome("a", True, **early)))
    assert refused(response, 422) == [(0, "known_at", "not_allowed")]
    assert "void it" in response.json()["detail"]
    repeating, settling = outcome("b", False, **early), outcome("c", True, **early)
    rows = map(correction, [void("a", **early), repeating, settling])
    assert study.send("resolutions", *rows)["count"] == 3


def test_in_history_it_may_date_the_correction_but_not_the_first_outcome(server):
    study = history(server, [True], {"m": [0.8]})
    backdated = correction(outcome("e0", True, known_at=iso(PAST - DAY)))
    assert refused(study.post("resolutions", backdated), 422) == [(0, "known_at", "not_allowed")]
    revised = correction(outcome("e0", False, known_at=iso(PAST + 30 * DAY)))
    assert study.send("resolutions", revised)["count"] == 1
