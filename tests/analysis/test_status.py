"""What a study waits for, and when that needs a person."""

from forecast_ledger.analysis.report.status import status
from forecast_ledger.present.sections.status import document
from forecast_ledger.present.terminal import text
from forecast_ledger.records.results.statuses import StatusQuery
from tests.support.simulated.memory_studies import MemoryStudy, day
from tests.support.studies import HOUR, dispute, event, forecast, notice, outcome, withdrawal


def waiting(study, on, revoked=(), **query):
    found = status(study.snapshot(on), StatusQuery(**query), revoked)
    assert found.needs_attention == any(each.needs_attention for each in found.waiting)
    return [
        (each.model or each.kind, [first.event for first in each.first], each.needs_attention)
        for each in found.waiting
    ]


def test_who_owes_what_and_how_soon():
    study = MemoryStudy({"models": ["a", "b", "c", "d"], "lead_times": ["PT0S", "P1D"]})
    study.send(0, "events", event("late", day(5)), event("soon", day(3)))
    study.send(0, "forecasts", forecast("soon", "a", 0.5), withdrawal("late", "a"), sent_by="leak")
    study.send(0, "forecasts", forecast("soon", "b", 0.5), forecast("soon", "stranger", 0.5))
    study.send(0, "models", {"model": "d", "retired": True})

    assert waiting(study, 1) == [("c", ["soon", "late"], False), ("b", ["late"], False)]
    assert waiting(study, 1.99) == [("c", ["soon", "late"], True), ("b", ["late"], False)]
    assert waiting(study, 1, ["leak"], within="P1D")[0] == ("a", ["soon", "late"], True)
    found = [status(study.snapshot(on), StatusQuery()) for on in (1, 2.5)]
    assert [each.next_deadline.at for each in found] == [day(2), day(3)]
    assert (found[0].next_outcome.event, found[0].next_outcome.at) == ("soon", day(4))


def test_overdue_and_disputed_outcomes_need_a_person_until_the_study_is_abandoned():
    study = MemoryStudy()
    study.send(0, "events", event("late", day(1)), event("argued", day(3)))
    study.send(3.5, "resolutions", dispute("argued"))
    study.send(5, "notices", notice("abandon"))
    assert waiting(study, 1.5) == []
    assert waiting(study, 2.5) == [("overdue", ["late"], True)]
    assert waiting(study, 3.6, grace="P2D") == [
        ("overdue", ["late"], False),
        ("disputed", ["argued"], True),
    ]
    assert waiting(study, 6) == []


def test_it_names_the_claim_that_overdue_outcomes_hold_up():
    study, ids = MemoryStudy(), [f"e{n}" for n in range(300)]
    study.send(0, "events", *(event(id, day(1 + n // 3), horizon=HOUR) for n, id in enumerate(ids)))
    study.send(0, "forecasts", *(forecast(id, "a", 0.8) for id in ids))
    study.send(102, "resolutions", *(outcome(id, True) for id in ids[::2]))
    study.send(104, "resolutions", *(outcome(id, True) for id in ids[1::2]))
    before, after = (status(study.snapshot(on), StatusQuery()) for on in (103, 105))
    said = "Under plan 1, a leads the benchmark, but 150 overdue events could reverse that."
    assert said in text(document(before))
    assert (after.withheld, after.needs_attention) == ([], False)
