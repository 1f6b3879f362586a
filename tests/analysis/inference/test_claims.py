"""Whoever skips, voids or delays can cost a study its verdict, but cannot buy one."""

from urllib.parse import parse_qs

import numpy as np
import pytest

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.board.pair_table import pair_table
from forecast_ledger.analysis.board.sensitivity import sensitivity
from forecast_ledger.analysis.comparison.conditional import conditional
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings import breakdown
from forecast_ledger.present import claims
from forecast_ledger.records.asked.queries import ConditionalQuery, OriginsQuery
from tests.analysis.inference.test_verdicts import field
from tests.support.simulated.array_studies import ArrayStudy
from tests.support.studies import DAY, PAST, iso

STAGES = ["live", "final", "retrospective"]


def study_of(stage, days, models, outcomes, plan=None, *, unsent=False, voided=False, **options):
    """Its outcomes are in, but for those `unsent` or `voided`. It is looked at ten days later."""
    last = float(np.max(days) + np.max(options.get("horizon", 1)))
    window = {"ends_at": iso(PAST + last * DAY), "settlement": "P1D"} if stage == "final" else {}
    mode = "retrospective" if stage == "retrospective" else "live"
    study = ArrayStudy(days, models, (plan or {}) | window, mode=mode, **options)
    sent = np.flatnonzero(~np.broadcast_to(unsent, len(days)))
    study.resolve(np.where(voided, None, outcomes)[sent], events=sent, day=last)
    return Seen(study, last + 10)


class Seen:
    def __init__(self, study, day):
        self.study, self.day, self.scope = study, day, study.scope(day)

    def compare(self, a="a", b="b", **options):
        return self.study.compare(a, b, day=self.day, **options)

    def listed(self, withheld):
        query = parse_qs(withheld.link.removeprefix("origins?"))
        query = OriginsQuery(state=query.get("state", [None])[0], missing=query.get("missing", []))
        return breakdown.origins(Panel(self.scope), query).count


def equals(seed, count, error=0.1):
    """`a` always says more than the truth, and `b` as much less."""
    random = np.random.default_rng(seed)
    truth = random.uniform(0.2, 0.8, count)
    outcomes = (random.random(count) < truth).astype(int)
    return {"a": truth + error, "b": truth - error}, outcomes, random


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("how", ["unsent", "voided"])
def test_leaving_out_a_favourites_losses_buys_no_claim(stage, how):
    models, outcomes, random = equals(0, 1000)
    models["a"] += 0.05
    hidden = (outcomes == 0) & (random.random(1000) < 0.8)
    seen = study_of(stage, np.arange(1000) // 10, models, outcomes, **{how: hidden})
    board, pair = leaderboard(seen.scope), seen.compare()
    assert (board.models[0].model, board.final) == ("a", stage == "final")
    assert (board.verdicts.better, pair.better, pair_table(seen.scope).pairs[0].better) == (
        None,
    ) * 3
    assert (pair.diebold_mariano.better, pair.anytime.better) == (None, None)
    assert seen.compare(variance="hln").diebold_mariano.better is None
    assert all(row.possibly_best is not False and not row.beats_benchmark for row in board.models)
    assert sensitivity(seen.scope).robust is False

    why, count = pair.withheld, int(hidden.sum())
    assert why == board.verdicts.withheld
    assert (why.code, why.model, why.count) == ("unsettled_origins", "a", count)
    assert seen.listed(why) == count
    open_still = how == "unsent" and stage != "final"
    assert why.overdue == count * open_still
    said = f"a leads, but {count} {'overdue events' if open_still else 'unsettled origins'} could"
    assert pair.verdict == claims.of_board(board).headline == f"{said} reverse that."


@pytest.mark.parametrize("stage", STAGES)
def test_a_plan_may_trust_its_resolver(stage):
    models, outcomes, random = equals(0, 1000)
    hidden = (outcomes == 0) & (random.random(1000) < 0.8)
    plan = {"unsettled": "ignored"}
    pair = study_of(stage, np.arange(1000) // 10, models, outcomes, plan, unsent=hidden).compare()
    assert (pair.better, pair.unsettled, pair.tested_origins) == ("a", 0, pair.origins)


def test_an_event_voided_before_it_closed_holds_nothing_up():
    models, outcomes = field(1000, a=2, b=0.1)
    study = ArrayStudy(np.arange(1000) // 10, models).resolve(
        [None] * 500, events=range(500, 1000), day=0
    )
    pair = study.resolve(outcomes[:500], day=200).compare()
    assert (pair.better, pair.unsettled, pair.tested_origins) == ("b", 0, 500)


def test_voiding_between_the_origin_and_the_close_buys_no_claim():
    models, outcomes, random = equals(0, 1000)
    days, hidden = np.arange(1000) // 10, (outcomes == 0) & (random.random(1000) < 0.8)
    study = ArrayStudy(days, models, {"lead_times": ["PT12H"]}, horizon=0)
    for day in range(100):
        if len(today := np.flatnonzero(hidden & (days == day))):
            study.resolve([None] * len(today), events=today, day=day - 0.1)
    pair = study.resolve(outcomes[~hidden], events=np.flatnonzero(~hidden)).compare()
    assert (pair.better, pair.withheld.model, pair.withheld.count) == (None, "a", hidden.sum())


@pytest.mark.parametrize(
    ("stage", "how", "share"),
    [("final", "voided", 0.1), ("final", "unsent", 0.1), ("live", "voided", 0.2)],
)
@pytest.mark.slow
def test_dropping_some_noes_seldom_gives_a_verdict(stage, how, share):
    bought = {"worst": 0, "ignored": 0}
    for seed in range(20):
        models, outcomes, random = equals(seed, 3650)
        hidden = {how: (outcomes == 0) & (random.random(3650) < share)}
        for rule in bought:
            seen = study_of(
                stage, np.arange(3650) // 10, models, outcomes, {"unsettled": rule}, **hidden
            )
            bought[rule] += leaderboard(seen.scope).verdicts.better is not None
    assert bought["worst"] <= 1 < 10 < bought["ignored"]


def test_a_third_model_that_skips_a_topic_decides_nothing():
    verdicts = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        truth, topic = random.uniform(0.4, 0.6, 3000), np.arange(3000) % 20 < 3
        wrong = truth + random.choice([-1, 1], 3000) * np.where(topic, 0.3, 0.3 * (3 / 17) ** 0.5)
        a, b = np.where(topic, truth, wrong), np.where(topic, wrong, truth)
        models = {"a": a, "b": b, "c": np.where(topic, np.nan, truth)}
        outcomes = (random.random(3000) < truth).astype(int)
        pair = study_of("final", np.arange(3000) // 20, models, outcomes).compare()
        assert (pair.origins, pair.tested_origins, pair.mean_difference > 0) == (2550, 3000, True)
        verdicts += pair.better is not None
    assert verdicts <= 4


@pytest.mark.parametrize("stage", STAGES)
def test_skipping_where_a_rival_is_best_buys_no_claim(stage):
    random = np.random.default_rng(0)
    hard = np.arange(5000) % 5 == 4
    truth = np.where(hard, random.choice([0.02, 0.98], 5000), random.uniform(0.35, 0.65, 5000))
    outcomes = (random.random(5000) < truth).astype(int)
    b = np.where(hard, truth, truth + random.choice([-0.15, 0.15], 5000))
    seen = study_of(
        stage, np.arange(5000) // 25, {"a": np.where(hard, np.nan, truth), "b": b}, outcomes
    )
    board, pair = leaderboard(seen.scope), seen.compare()
    assert [(row.model, row.rank_interval) for row in board.models] == [
        ("a", (1, 2)),
        ("b", (1, 2)),
    ]
    assert (pair.better, pair.p_value, pair.interval[0] < 0 < pair.interval[1]) == (None, 1, True)
    assert (pair.withheld.code, pair.withheld.count) == ("skipped_origins", 1000)
    assert seen.listed(pair.withheld) == 1000
    assert (
        claims.of_board(board).headline == "a leads, but 1,000 skipped origins could reverse that."
    )


@pytest.mark.parametrize("stage", STAGES)
def test_origins_before_a_model_entered_are_not_skips(stage):
    models, outcomes = field(4000, a=0.1, b=1)
    models["a"][:3000] = np.nan
    assert study_of(stage, np.arange(4000) // 10, models, outcomes).compare().better == "a"


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("matching", ["intersection", "benchmark_fill", "pairwise"])
@pytest.mark.parametrize("benchmark", ["a", "market"])
def test_skipping_buys_no_claim_where_the_benchmark_has_a_gap_too(stage, matching, benchmark):
    random, hard = np.random.default_rng(0), np.arange(5000) % 6 == 4
    truth = np.where(hard, random.choice([0.02, 0.98], 5000), random.uniform(0.35, 0.65, 5000))
    outcomes = (random.random(5000) < truth).astype(int)
    b = np.where(hard, truth, truth + random.choice([-0.15, 0.15], 5000))
    models = {benchmark: np.where(hard, np.nan, 0.5), "a": np.where(hard, np.nan, truth), "b": b}
    plan = {"matching": matching, "benchmark": {"kind": "model", "model": benchmark}}
    seen = study_of(stage, np.arange(5000) // 25, models, outcomes, plan)
    pair, rows = seen.compare(), seen.study.rows(seen.day)
    assert (pair.better, pair.withheld.model, pair.withheld.count) == (None, "a", hard.sum())
    assert rows["b"].possibly_best
    assert claims.against_benchmark(rows["b"]) == "unclear"


def test_a_benchmarks_gaps_cost_no_claim_to_a_model_that_beats_it():
    models, outcomes = field(4000, a=0.1, market=0.8)
    models["market"][::3] = np.nan
    plan = {"benchmark": {"kind": "model", "model": "market"}}
    seen = study_of("live", np.arange(4000) // 10, models, outcomes, plan)
    assert seen.compare("a", "@benchmark").better == "a"


def retiring(seed, edge=0):
    """A final board on which `a` has retired on the day that its luck looked best."""
    random, days = np.random.default_rng(seed), np.arange(2000) // 10
    truth, error = random.uniform(0.2, 0.8, 2000), random.choice([-0.1, 0.1], 2000)
    outcomes, a, b = (random.random(2000) < truth).astype(int), truth + error, truth - error
    a -= edge * error
    gains = ((b - outcomes) ** 2 - (a - outcomes) ** 2).reshape(200, 10).sum(axis=1)
    last = 20 + int((gains.cumsum() / np.sqrt(np.square(gains).cumsum()))[20:190].argmax())
    plan = {"ends_at": iso(PAST + 200 * DAY), "settlement": "P1D"}
    study = ArrayStudy(days, {"a": np.where(days <= last, a, np.nan), "b": b}, plan)
    return study.retire("a", day=last + 0.5).resolve(outcomes).compare(day=210)


@pytest.mark.slow
def test_retiring_while_ahead_seldom_buys_a_final_verdict():
    pairs = list(map(retiring, range(60)))
    assert sum(pair.better == "a" for pair in pairs) <= 2
    withheld = [pair for pair in pairs if pair.withheld]
    assert len(withheld) > 5
    assert all(pair.withheld.count == 2000 - pair.origins for pair in withheld)
    assert all(pair.interval[0] < 0 < pair.interval[1] for pair in withheld)
    assert retiring(0, edge=1).better == "a"


def test_a_headline_is_withheld_only_if_nothing_else_stands_in_its_way():
    models, outcomes, random = equals(0, 1000)
    hidden = (outcomes == 0) & (random.random(1000) < 0.8)
    models["twin"] = models["a"] + random.choice([-0.05, 0.05], 1000)
    seen = study_of("live", np.arange(1000) // 10, models, outcomes, unsent=hidden)
    board = leaderboard(seen.scope)
    assert seen.compare().withheld.model == "a"
    assert board.verdicts.withheld is None
    assert "too early to tell" in claims.of_board(board).headline


def test_always_no_wins_nothing_when_each_yes_is_posted_before_closing():
    for seed in range(5):
        outcomes = (np.random.default_rng(seed).random(600) < 0.3).astype(int)
        models = {"a": np.full(600, 0.01), "b": np.full(600, 0.3)}
        study = ArrayStudy(np.arange(600) // 3, models, horizon=0)
        yes, no = np.flatnonzero(outcomes), np.flatnonzero(outcomes == 0)
        study.resolve(outcomes[yes], events=yes, day=-0.5).resolve(outcomes[no], events=no, day=201)
        board = leaderboard(study.scope())
        assert (board.models[0].model, board.verdicts.better) == ("a", None)
        assert (board.verdicts.withheld.count, board.verdicts.withheld.overdue) == (len(yes), 0)
        assert not board.models[0].beats_benchmark


@pytest.mark.parametrize("stage", ["live", "final"])
def test_rare_events_that_have_not_come_yet_give_no_verdict(stage):
    verdicts, models = 0, {"a": np.full(100, 0.002), "b": np.full(100, 0.018)}
    for seed in range(40):
        outcomes = (np.random.default_rng(seed).random(100) < 0.01).astype(int)
        board = leaderboard(study_of(stage, np.arange(100), models, outcomes).scope)
        verdicts += board.verdicts.better is not None
    assert verdicts <= 2


@pytest.mark.slow
def test_a_few_crowded_days_seldom_give_a_verdict():
    verdicts = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        days = np.arange(100).repeat(np.where(random.random(100) < 0.03, 100, 1))
        outcomes, models = (
            random.integers(2, size=100)[days],
            {"a": 0 * days + 0.55, "b": 0 * days + 0.45},
        )
        verdicts += (
            leaderboard(study_of("final", days, models, outcomes).scope).verdicts.better is not None
        )
    assert verdicts <= 4


@pytest.mark.parametrize("stage", STAGES)
def test_a_claim_that_rests_on_corrections_says_so(stage):
    models, outcomes, _ = equals(0, 1000)
    seen = study_of(stage, np.arange(1000) // 10, models, outcomes)
    assert seen.compare().better is None
    corrected = np.flatnonzero(outcomes == 0)[::2]
    seen.study.resolve([1] * len(corrected), events=corrected, day=100.5)
    pair, board = seen.compare(), leaderboard(seen.study.scope(seen.day))
    assert (pair.better, pair.rests_on_corrections) == ("a", True)
    assert "rests on corrections" in pair.verdict
    assert "rests on corrections" in claims.of_board(board).headline


@pytest.mark.parametrize("how", ["unsent", "skipped", "honest"])
def test_a_conditional_test_follows_the_rule_too(how):
    models, outcomes, random = equals(0, 2000)
    covariate = random.choice([-1.0, 1.0], 2000)
    hidden = (outcomes == (covariate > 0)) & (random.random(2000) < 0.38)
    if how == "honest":
        outcomes = np.where(hidden, 1 - outcomes, outcomes)
    if how == "skipped":
        models["c"] = np.where(hidden, np.nan, 0.5)
    days, plan = np.arange(2000) // 10, {"covariates": ["x"], "min_coverage": 0.5}
    options = {
        "unsent": hidden & (how == "unsent"),
        "covariates": [f'{{"x":{x}}}' for x in covariate],
    }
    seen = study_of("final", days, models, outcomes, plan, **options)
    found = conditional(seen.scope, ConditionalQuery(a="a", b="b"))
    assert (found.p_value < 0.001, found.differ) == (True, how == "honest")
    code = {"unsent": "unsettled_origins", "skipped": "skipped_origins"}.get(how)
    assert (found.withheld and (found.withheld.code, found.withheld.count)) == (
        code and (code, hidden.sum())
    )
    assert ("could reverse that" in found.verdict) == (how != "honest")


def test_short_questions_are_decided_while_long_ones_keep_the_whole_open():
    models, outcomes = field(12_000, a=1.5, b=0.1)
    days, horizons = np.arange(12_000) // 400 * 7, np.tile([7, 7, 14, 30, 90], 2400)
    due = np.flatnonzero(days + horizons <= 205)
    study = ArrayStudy(days, models, horizon=horizons).resolve(outcomes[due], events=due, day=205)
    pair, board = study.compare(), leaderboard(study.scope())
    assert (pair.better, pair.unsettled, board.verdicts.better) == (None, 0, None)
    assert (pair.better_within.model, pair.better_within.horizon) == ("b", 14 * DAY)
    assert board.verdicts.better_within == pair.better_within
    said = "On questions due within 14 days, b is better. It is too early for the longer ones."
    assert pair.verdict.endswith(said)
    assert claims.of_board(board).headline.endswith(said)


def test_a_hubs_season_of_35_weeks_gets_a_final_verdict():
    models, outcomes = field(7000, a=1, b=0.1)
    days, horizons = np.arange(7000) // 200 * 7, np.tile([7, 14, 21, 28], 1750)
    pair = study_of("final", days, models, outcomes, horizon=horizons).compare()
    assert (pair.better, pair.proven, pair.diebold_mariano.degrees_of_freedom) == ("b", None, 3)


def test_every_pair_of_a_hundred_live_models_is_tested():
    models, outcomes = field(600, **{f"m{n}": 0.1 + 8 * (n % 2) for n in range(100)})
    table = pair_table(ArrayStudy(np.arange(600) // 6, models).resolve(outcomes).scope())
    assert (len(table.pairs), table.complete) == (4950, True)
