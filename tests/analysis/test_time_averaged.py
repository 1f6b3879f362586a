"""Scores that are averaged over the time that each event was open."""

from datetime import timedelta
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.analysis.board.changes import changes
from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.calibration.decomposition import calibration
from forecast_ledger.analysis.comparison.pair import comparison
from forecast_ledger.analysis.forecasts.matching import Panel
from forecast_ledger.analysis.listings.breakdown import losses
from forecast_ledger.analysis.losses.issued import IssuedOrigins
from forecast_ledger.analysis.report.assembly import report
from forecast_ledger.ledger.memo import Memo
from forecast_ledger.present.sections.report import document
from forecast_ledger.records.asked.queries import CalibrationQuery, ComparisonQuery, LossesQuery
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.records.results.changes import ChangesQuery
from forecast_ledger.records.results.reports import Reproduction
from forecast_ledger.records.sent.events import Event
from forecast_ledger.records.sent.forecasts import Forecast
from forecast_ledger.records.sent.resolutions import Resolution
from forecast_ledger.verify.timeliness import count_in_time
from tests.analysis.test_any_study import scope_at
from tests.support.simulated.memory_studies import MemoryStudy, day
from tests.support.simulated.random_studies import HOURS, MODELS, RandomStudy, hour
from tests.support.studies import DAY, Study, amendment, event, forecast, iso, outcome, withdrawal

AVERAGED = {"timing": "time_averaged"}
NO_TIME = timedelta(0)
a_third = settings(max_examples=settings().max_examples // 3)


def ten_days(plan=None, **fields):
    """The event opens on day 1, and `m` says 0.9 from its day 2 and 0.6 from its day 5."""
    study = MemoryStudy(AVERAGED | (plan or {}), **fields)
    study.send(1, "events", event("e", day(11), horizon=NO_TIME))
    study.send(3, "forecasts", forecast("e", "m", 0.9))
    study.send(6, "forecasts", forecast("e", "m", 0.6))
    return study


def brier(study, **view):
    return {row.model: row.scores["brier"] for row in study.board(30, **view).models}


def test_the_worked_example():
    study = ten_days()
    study.send(9, "resolutions", outcome("e", True))
    assert study.board(10).origins["scored"] == 0
    board = study.board(12)
    assert (board.models[0].scores["brier"], board.models[0].coverage) == approx((0.101, 0.75))
    assert board.benchmark.scores["brier"] == approx(0.2)
    assert losses(Panel(study.scope(12)), LossesQuery()).columns(slice(1))["brier"] == approx(
        [0.101]
    )
    assert count_in_time(study.scope(12), {}) == (2, 0)
    found = calibration(study.scope(12), CalibrationQuery(model="m"))
    assert found.mean_score == approx(found.corp.mcb - found.corp.dsc + found.corp.unc) == 0.01


def test_a_server_reads_opens_at_from_its_database(server, other_server):
    study = Study(server, AVERAGED)
    opens_at, closes_at = study.start + DAY, study.start + 11 * DAY
    study.send("events", event("e", closes_at, opens_at=iso(opens_at)), event("bare", closes_at))
    study.travel_to(study.start + 3 * DAY)
    study.send("forecasts", forecast("e", "m", 0.9))
    study.travel_to(study.start + 13 * DAY)
    study.send("resolutions", outcome("e", True, known_at=iso(study.start + 9 * DAY)))
    board = study.using(server=other_server).board()
    assert board["models"][0]["scores"]["brier"] == approx((2 * 0.25 + 6 * 0.01) / 10)
    assert "averaged over the time" in server.get(f"/studies/{study.id}", key=study.key).text


def test_withdrawn_old_and_filtered_forecasts_give_way_to_the_benchmark():
    study = ten_days()
    study.lock(6.5, AVERAGED)
    study.send(7, "forecasts", withdrawal("e", "m"))
    study.send(8, "forecasts", forecast("e", "m", 1, model_version="2"))
    study.send(9, "resolutions", outcome("e", True))
    assert brier(study) == approx({"m": (0.5 + 0.03 + 0.16 + 0.25 + 0) / 10})
    assert brier(study, model_version=["2"]) == approx({"m": 7 * 0.25 / 10})
    assert study.board(30, plan=2).excluded_by["before_lock"] == 1

    study = ten_days({"max_age": "P2D"})
    study.send(9, "resolutions", outcome("e", True))
    assert brier(study) == approx({"m": (4 * 0.25 + 0.02 + 0.32) / 10})


def test_a_forecast_made_once_the_outcome_was_known_earns_nothing():
    study = ten_days()
    study.send(9.5, "forecasts", forecast("e", "m", 1), forecast("e", "sniper", 1))
    study.send(11, "resolutions", outcome("e", True, known_at=day(9)))
    assert brier(study) == approx({"m": 0.101})


@pytest.mark.parametrize(("closes", "score"), [(9, 0.101), (21, 0.133)])
def test_no_amendment_changes_what_an_instant_weighs(closes, score):
    study = ten_days()
    study.send(7, "amendments", amendment("e", closes_at=day(closes), resolves_at=day(closes)))
    study.send(25, "resolutions", outcome("e", True))
    assert brier(study) == approx({"m": score})


def test_plans_of_either_timing_share_a_study():
    base_rate = {"benchmark": {"kind": "base_rate"}}
    study = MemoryStudy(base_rate)
    study.lock(0, AVERAGED | base_rate)
    study.send(
        1, "events", event("a", day(2), horizon=NO_TIME), event("b", day(5), horizon=NO_TIME)
    )
    study.send(1, "forecasts", forecast("a", "m", 1), forecast("b", "m", 1))
    study.send(2, "resolutions", outcome("a", True))
    study.send(5, "resolutions", outcome("b", True))
    scores = [study.board(9, plan=plan).benchmark.scores["brier"] for plan in (1, 2, 1)]
    assert scores == approx([(1 / 4 + 1 / 9) / 2, 1 / 4, (1 / 4 + 1 / 9) / 2])


def test_quantities_are_averaged_too():
    plan = AVERAGED | {
        "primary_score": "crps",
        "benchmark": {"kind": "constant", "samples": [0, 0]},
    }
    study = MemoryStudy(plan, kind="sample")
    study.send(1, "events", event("e", day(11), horizon=NO_TIME))
    for on, samples in [(3, [3, 3, 3]), (6, [4, 4])]:
        study.send(on, "forecasts", forecast("e", "m", None, samples=samples))
    study.send(11, "resolutions", outcome("e", 4))
    found = comparison(study.scope(20), ComparisonQuery(a="m", b="@benchmark"))
    assert (found.mean_a, found.mean_b, found.estimate) == approx((1.1, 4, -2.9))


@pytest.mark.parametrize(
    "other",
    [
        {"lead_times": ["P1D"]},
        {"matching": "intersection"},
        {"anytime": "range_adaptive"},
        {"margin_removal": "shin"},
        {"combinations": [{"id": "pool", "kind": "linear", "members": ["a", "b"]}]},
    ],
)
def test_what_it_cannot_be_combined_with_is_refused(other):
    with pytest.raises(Invalid) as caught:
        MemoryStudy(AVERAGED | other)
    assert [fault.field for fault in caught.value.faults] == [f"plan.{name}" for name in other]


def test_nor_can_a_reader_ask_for_it():
    for view in [{"lead_time": DAY}, {"matching": "intersection"}]:
        with pytest.raises(Invalid, match="averages over time"):
            ten_days().board(30, **view)


def test_on_questions_of_by_when_the_honest_forecaster_wins():
    """Each of ten days has the same chance, so yes comes early and no only at the deadline."""
    random, study = np.random.default_rng(0), MemoryStudy(AVERAGED, mode="retrospective")
    study.lock(0, {"unsettled": "ignored"})
    events, forecasts, outcomes = [], [], []
    for n in range(1000):
        chance, opens = random.uniform(0.02, 0.25), n // 2
        waited = min(int(random.geometric(chance)), 11)
        events.append(event(f"e{n}", day(opens + 10), horizon=NO_TIME))
        outcomes.append(outcome(f"e{n}", waited <= 10, known_at=day(opens + min(waited, 10))))
        for gone in range(min(waited, 10)):
            true = 1 - (1 - chance) ** (10 - gone)
            stated = {"honest": true, "low": true**2, "high": true**0.5}
            stated |= {} if gone else {"always no": 0, "honest, once": true}
            forecasts += [
                forecast(f"e{n}", model, p, issued_at=day(opens + gone))
                for model, p in stated.items()
            ]
    for table, rows in [("events", events), ("forecasts", forecasts), ("resolutions", outcomes)]:
        study.send(600, table, *rows)
    averaged, at_the_deadline = study.board(601), study.board(601, plan=2)
    assert (averaged.verdicts.better, averaged.models[-1].model) == ("honest", "always no")
    ranks = {row.model: row.rank for row in at_the_deadline.models}
    assert ranks["always no"] < ranks["honest, once"]


class RandomAveraged(RandomStudy):
    def _plan(self):
        benchmark = self.random.choice([{"kind": "uniform"}, {"kind": "model", "model": "c"}])
        plan = super()._plan() | AVERAGED | {"benchmark": benchmark, "brier_scale": "sum"}
        unused = ("matching", "min_coverage", "lead_times", "combinations", "starts_at")
        return {name: value for name, value in plan.items() if name not in unused}

    def _send(self, kind, body, now):
        if kind is Forecast and self.random.random() < 0.15:
            body = body | {"probability": None, "probabilities": None, "withdrawn": True}
        if kind is Event and self.random.random() < 0.3:
            body = body | {"opens_at": hour(now + self.random.randrange(-2, 2))}
        return super()._send(kind, body, now)

    def brier(self, id, model, happened):
        """Worked out from the log, one stretch of time after another."""
        [(defined, asked)] = [(at, r) for at, r in self.log if isinstance(r, Event) and r.id == id]
        about = [(at, r) for at, r in self.log if getattr(r, "event", None) == id]
        sent = [
            (at if self.live else r.issued_at or asked.closes_at, r)
            for at, r in about
            if isinstance(r, Forecast)
        ]
        sent.sort(key=lambda each: each[0])
        opens = asked.opens_at or min([asked.closes_at, *(at for at, _ in sent)])
        opens = max(asked.opens_at or defined, defined) if self.live else opens
        resolutions = [(at, r) for at, r in about if isinstance(r, Resolution)]
        at, first = next(each for each in resolutions if each[1].status == "resolved")
        usual = asked.resolves_at if not self.live and first is resolutions[0][1] else at
        known, age = first.known_at or usual, self.plan.max_age or 99 * DAY

        def standing(name, time):
            own = [(at, r) for at, r in sent if r.model == name and at <= time]
            fresh = own and not own[-1][1].withdrawn and time < own[-1][0] + age
            return own[-1][1] if fresh else None

        def loss(time):
            labels = asked.outcomes or [True, False]
            fill = self.plan.benchmark.kind == "model" and standing("c", time)
            if fill is None:
                return 0
            own, stated = standing(model, time) or fill, dict.fromkeys(labels, 1)
            if own:
                stated = own.probabilities or {True: own.probability, False: 1 - own.probability}
            total = sum(stated.values())
            return sum((stated[label] / total - (label == happened)) ** 2 for label in labels)

        if opens == asked.closes_at:
            return loss(opens)
        stop = min(known, asked.closes_at)
        cuts = {opens, stop, *(at + later for at, _ in sent for later in (NO_TIME, age))}
        cuts = sorted(cut for cut in cuts if opens <= cut <= stop)
        return sum(loss(a) * ((b - a) / (asked.closes_at - opens)) for a, b in pairwise(cuts))


@a_third
@given(st.integers(0, 10**9))
def test_each_loss_agrees_with_a_plain_reading_of_the_log(seed):
    study = RandomAveraged(Random(seed))
    scope = scope_at(study, HOURS + 9)
    listing = losses(Panel(scope), LossesQuery())
    rows = listing.columns(slice(0, listing.count))
    expected = map(study.brier, rows["event"], rows["model"], rows["outcome"])
    assert rows["brier"] == approx(list(expected), abs=1e-9)


@a_third
@given(st.integers(0, 10**9))
def test_verdicts_rest_on_the_same_losses_and_their_ranges_hold_them(seed):
    panel = Panel(scope_at(RandomAveraged(Random(seed)), HOURS + 9))
    issued = IssuedOrigins(panel, "brier")
    cells, ids = issued.by_origin(("a", "b"), "all"), panel.scope.snapshot.ledger.events.ids
    assert (cells.lows - 1e-12 <= cells.differences).all()
    assert (cells.differences <= cells.highs + 1e-12).all()
    if {"a", "b"} <= set(panel.ranked):
        listing = losses(panel, LossesQuery())
        rows = listing.columns(slice(0, listing.count))
        listed = dict(
            zip(zip(rows["event"], rows["model"], strict=True), rows["brier"], strict=True)
        )
        for place, number in enumerate(issued.periods.events):
            if panel.scored[number] and not issued.states[place]:
                gap = listed[ids[number], "a"] - listed[ids[number], "b"]
                assert cells.differences[0, place] == approx(gap * cells.weights[0, place])


def test_a_range_does_not_depend_on_the_outcome_or_on_when_it_came():
    ranges = set()
    for happened, known in [(True, 2), (True, 9), (False, 11)]:
        study = ten_days()
        study.send(12, "resolutions", outcome("e", happened, known_at=day(known)))
        cells = IssuedOrigins(Panel(study.scope(30)), "brier").by_origin(("m", "@benchmark"), "all")
        ranges.add(
            (cells.lows.item() / cells.weights.item(), cells.highs.item() / cells.weights.item())
        )
    assert list(ranges) == [approx((-0.3 * 0.24 - 0.5 * 0.09, 0.3 * 0.56 + 0.5 * 0.11))]


@settings(max_examples=settings().max_examples // 6)
@given(st.integers(0, 10**9))
def test_every_result_can_be_had_and_nothing_remembered_changes_a_bit(seed):
    study, moments = RandomAveraged(Random(seed)), [10.5, 18.5, 12.5, HOURS + 9]
    warm = [leaderboard(scope_at(study, at)).model_dump_json() for at in moments]
    scope = scope_at(study, HOURS + 9)
    whole = report(scope, Reproduction(checkpoint=None, verifier_key=None, commands=[]))
    assert document(whole).blocks
    for row in changes(scope, ChangesQuery(from_at=hour(15.5))).models:
        assert row.model in MODELS
        assert not row.causes or sum(row.causes.values()) == approx(row.change, abs=1e-12)
    for at, remembered in zip(moments, warm, strict=True):
        study.ledger.memo = Memo()
        assert leaderboard(scope_at(study, at)).model_dump_json() == remembered
