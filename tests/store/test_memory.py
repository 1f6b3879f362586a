"""What a process holds is only a cache, and a bounded one."""

import tracemalloc

import pytest

from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.events import EventWrite
from forecast_ledger.ledger.entries.plans import StudyWrite
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.validation import validate_rows
from tests.http.test_observing import samples
from tests.support.studies import event, forecast, history, registration


def test_studies_that_do_not_fit_are_dropped_and_loaded_again_with_the_same_results(site):
    server = site.serve(LEDGER_CACHE_MIB="1")
    studies = [history(server, [True] * 2500, {"m": [n / 4] * 2500}) for n in range(3)]
    for expected in ([1, 0.5625, 0.25], [0.9996, 0.562275, 0.2499]):
        scores = [study.board()["models"][0]["scores"]["brier"] for study in studies]
        assert [round(score, 9) for score in scores] == expected
        for study in studies:
            study.send("forecasts", forecast("e0", "m", 1))
    assert samples(server, "ledger_studies_dropped_total")[()] >= 12


@pytest.mark.parametrize(
    "fields",
    [
        lambda n: {},
        lambda n: {"id": f"{n:0400}"},
        lambda n: {"covariates": {f"c{k}": n + k / 7 for k in range(50)}},
        lambda n: {"tags": {f"t{k}": f"{n:090}" for k in range(10)}},
        lambda n: {"outcomes": [f"team {n} {k}" for k in range(30)]},
    ],
    ids=["plain", "long ids", "covariates", "tags", "labels"],
)
def test_the_estimate_of_a_study_s_size_is_near_the_truth(fields):
    body = registration(mode="retrospective", kind="categorical", outcomes=["a", "b"])
    first = StudyWrite(StudyCreate(**body))
    ledger = Ledger(first.study)
    append(ledger, first, now=0, sent_by="key")
    tracemalloc.start()
    events = validate_rows(Event, [event(str(n)) | fields(n) for n in range(2000)])
    append(ledger, EventWrite(ledger, events), now=1, sent_by="key")
    del events
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 0.5 < ledger.nbytes / held < 3
