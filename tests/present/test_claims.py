"""What the headline of a board says."""

from forecast_ledger.present.claims import of_board
from tests.support.simulated.memory_studies import MemoryStudy, day
from tests.support.studies import HOUR, event, forecast, outcome


def test_a_board_with_no_ranks_does_not_qualify_a_verdict_that_it_does_not_state():
    study, ids = MemoryStudy({"min_coverage": 0}), [f"e{n}" for n in range(300)]
    study.send(1, "events", *(event(id, day(3 + n), horizon=HOUR) for n, id in enumerate(ids)))
    forecasts = [forecast(id, "a", 0.9 + n % 3 / 100) for n, id in enumerate(ids)]
    forecasts += [forecast(id, "bc"[n % 2], 0.3) for n, id in enumerate(ids)]
    study.send(2, "forecasts", *forecasts)
    study.send(304, "resolutions", *(outcome(id, True) for id in ids))
    board = study.board(306)
    assert (board.origins["scored"], board.verdicts.better) == (0, "a")
    headline, detail = of_board(board)
    assert headline == "Outcomes are in, but no model can be ranked."
    assert "The verdict" not in detail
