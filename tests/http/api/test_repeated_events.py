"""An event that is sent again is skipped if it means the same, however it is spelled."""

from itertools import product

from tests.support.studies import RULE, Study, event, refused

LABELS = ["home", "away"]
SPELLINGS = [
    outcomes | rule
    for outcomes, rule in product([{}, {"outcomes": LABELS}], [{}, {"resolution_rule": RULE}])
]


def test_the_study_s_outcomes_and_rule_may_be_spelled_out_or_left_out(server):
    study = Study(server, mode="retrospective", kind="categorical", outcomes=LABELS)
    study.send("events", *(event(f"e{n}", **fields) for n, fields in enumerate(SPELLINGS)))
    for n, fields in enumerate(SPELLINGS):
        again = [event(f"e{stored}", **fields) for stored in range(4)]
        receipt = study.send("events", *again, event(f"new {n}", **fields))
        assert (receipt["count"], receipt["skipped"]) == (1, 4)


def test_other_outcomes_or_another_rule_are_still_a_change(server):
    study = Study(server, mode="retrospective", kind="categorical", outcomes=LABELS)
    own = {"resolution_rule": RULE | {"source": "Another gauge"}}
    study.send("events", event("a"), event("b", **own), event("c"), event("d"), event("e"))
    again = [
        event("a", **own),
        event("b"),
        event("c", outcomes=LABELS[::-1]),
        event("d", resolution_rule=RULE),
        event("e", resolution_rule=RULE, weight=2),
    ]
    assert [row for row, _, _ in refused(study.post("events", again), 409)] == [0, 1, 2, 4]
