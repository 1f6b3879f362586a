"""What a process holds is only a cache."""

from tests.support.studies import forecast, history


def test_studies_that_do_not_fit_in_memory_are_loaded_again_with_the_same_results(site):
    server = site.serve(LEDGER_CACHE_MIB="1")
    studies = [history(server, [True] * 2500, {"m": [n / 4] * 2500}) for n in range(3)]
    for expected in ([1, 0.5625, 0.25], [0.9996, 0.562275, 0.2499]):
        scores = [study.board()["models"][0]["scores"]["brier"] for study in studies]
        assert [round(score, 9) for score in scores] == expected
        for study in studies:
            study.send("forecasts", forecast("e0", "m", 1))
