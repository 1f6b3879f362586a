"""A resolver who holds back a favourite's losses gets no verdict for it."""

from urllib.parse import parse_qsl

from tests.support.studies import history, ok, outcome


def test_a_claim_is_withheld_until_the_outcomes_held_back_are_sent(server):
    happened = [n % 2 == 0 for n in range(200)]
    sent = [y if y or n % 10 == 1 else None for n, y in enumerate(happened)]
    study = history(server, sent, {"favourite": [0.9] * 200, "honest": [0.5] * 200})

    def verdict():
        pair, board = ok(study.get("comparison", a="favourite", b="honest")), study.board()
        [row] = study.csv("pairs")
        assert pair["better"] == board["verdicts"]["better"] == (row["better"] or None)
        assert pair["withheld"] == board["verdicts"]["withheld"]
        assert row["withheld"] == (pair["withheld"] or {"code": ""})["code"]
        return board["models"][0]["model"], pair["better"], pair["withheld"]

    leader, better, withheld = verdict()
    assert (leader, better, withheld["overdue"]) == ("favourite", None, 80)
    path, _, query = withheld["link"].partition("?")
    overdue = study.items(path, **dict(parse_qsl(query)))
    study.send("resolutions", *(outcome(row["event"], False) for row in overdue))
    assert verdict() == ("honest", "honest", None)
