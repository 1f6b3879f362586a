"""How the first board and the pairs of a sparse crowd grow with ten times the models and events."""

import time
from functools import partial
from statistics import median

import numpy as np

from bench import figures
from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.ledger.memo import Memo
from tests.support.simulated.array_studies import ArrayStudy

MODELS, EVENTS, FORECASTS_EACH, DAYS, ROUNDS, TARGET = 200, 1_000, 5, 1_000, 5, 12


def compare():
    work = f"CPU, with {FORECASTS_EACH} forecasts by each model"
    sizes = (f"{MODELS * times:,} models, {EVENTS * times:,} events" for times in (1, 10))
    figures.print_header(work, *sizes, "Growth", "Target")
    for matching in ("benchmark_fill", "pairwise"):
        studies = [_crowd(MODELS * times, EVENTS * times, matching) for times in (1, 10)]
        for name, result in {"Board": leaderboard, "Pairs": pair_table}.items():
            runs = figures.in_turns(ROUNDS, *(partial(_cpu, result, study) for study in studies))
            small, large = map(median, runs)
            durations = map(figures.duration, (small, large))
            figures.print_row(f"{name}, `{matching}`", *durations, f"{large / small:.1f}", TARGET)


def _cpu(result, study):
    study.ledger.memo, start = Memo(), time.process_time()
    result(study.scope())
    return time.process_time() - start


def _crowd(models, events, matching):
    random, stated = np.random.default_rng(1), np.full((models, events), np.nan)
    for own in stated:
        own[random.choice(events, FORECASTS_EACH, replace=False)] = random.random(FORECASTS_EACH)
    named = {f"m{number}": own for number, own in enumerate(stated)}
    plan = {"matching": matching, "min_coverage": 0}
    study = ArrayStudy(np.arange(events) * DAYS // events, named, plan)
    return study.resolve(random.integers(2, size=events))
