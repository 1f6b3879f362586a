"""The Giacomini-White test through HTTP."""

import numpy as np
import pytest
import scipy
from pytest import approx

from tests.support.simulated import vectors
from tests.support.studies import DAY, PAST, Study, event, forecast, ok, outcome, refused

X = [1, 0, 2, 1, 3, 0, 2, 3, 2, 0, 1, 1]


def study_of(server, y, models, covariates, plan=None, *, days=None, weights=None, **fields):
    """One event a day by default. A covariate of None is left out."""
    plan = {"covariates": list(covariates)} | (plan or {})
    study = Study(server, plan, **{"mode": "retrospective"} | fields)
    start = study.start + DAY if fields.get("mode") == "live" else PAST
    events = [
        event(
            f"e{i}",
            start + int(i if days is None else days[i]) * DAY,
            weight=1 if weights is None else weights[i],
            covariates={name: float(x[i]) for name, x in covariates.items() if x[i] is not None},
        )
        for i in range(len(y))
    ]
    study.send("events", *events)
    rows = [forecast(f"e{i}", m, float(p)) for m, ps in models.items() for i, p in enumerate(ps)]
    study.send("forecasts", *rows)
    if fields.get("mode") == "live":
        study.travel_to(start + (len(y) + 1) * DAY)
    study.send("resolutions", *(outcome(f"e{i}", bool(each)) for i, each in enumerate(y)))
    return study


def regimes(count, seed=0):
    """`a` knows the outcome's chance when x is low, and `b` when it is high."""
    random = np.random.default_rng(seed)
    x, chance = random.uniform(0, 10, count), random.choice([0.1, 0.9], count)
    models = {"a": np.where(x < 5, chance, 0.5), "b": np.where(x < 5, 0.5, chance)}
    return random.random(count) < chance, models, x


def test_the_known_answers(server):
    study = study_of(server, vectors.Y, {"a": vectors.A, "b": vectors.B}, {"x": X})
    found = ok(study.get("conditional", a="a", b="b", variance="bartlett"))
    assert (found["wald"], found["p_value"]) == approx((5.2848890352, 0.0711870387))
    assert found["degrees_of_freedom"] == [2]
    [slope] = found["slopes"]
    assert (found["intercept"]["estimate"], slope["estimate"]) == approx(
        (-0.026710526, 0.108157895)
    )
    assert slope["break_even"] == approx(0.026710526 / 0.108157895)
    assert (slope["better_when_low"], slope["better_when_high"]) == ("a", "b")
    assert (found["share_favouring_a"], found["share_favouring_b"]) == approx((0.25, 0.75))

    short = ok(study.get("conditional", a="a", b="b"))
    assert (short["reason"], short["p_value"]) == ("insufficient_data", None)
    assert short["slopes"] == [slope]


def test_a_weighted_panel_agrees_with_the_formulas(server):
    y, models, x = regimes(360)
    random, days = np.random.default_rng(1), np.arange(360) // 3
    z, w = 2000 + random.normal(size=360), random.choice([0.0, 1, 3], 360, p=[0.05, 0.6, 0.35])
    w[::3] = 1
    lacking = [None if i % 30 == 1 else value for i, value in enumerate(z)]
    study = study_of(server, y, models, {"x": x, "z": lacking}, days=days, weights=w.tolist())
    found = ok(study.get("conditional", a="a", b="b"))
    assert (found["origins"], found["dropped"], found["periods"]) == (348, 12, 120)

    w[1::30], n, nu = 0, 120, 9
    d, h = (models["a"] - y) ** 2 - (models["b"] - y) ** 2, np.stack([np.ones(360), x, z], 1)
    waves = np.sqrt(2 / n) * np.cos(np.pi * np.outer(np.arange(1, nu + 1), np.arange(n) + 0.5) / n)
    totals = w.reshape(n, 3).sum(axis=1)

    def mean_and_covariance(values):
        sums = (h * (w * values)[:, None]).reshape(n, 3, 3).sum(axis=1)
        mean = sums.sum(axis=0) / w.sum()
        terms = waves @ ((sums - np.outer(totals, mean)) / totals.mean())
        return mean, terms.T @ terms / nu / n

    mean, covariance = mean_and_covariance(d)
    wald = mean @ np.linalg.solve(covariance, mean)
    assert found["wald"] == approx(wald, rel=1e-5)
    assert found["p_value"] == approx(scipy.stats.f.sf(wald * 7 / 27, 3, 7), rel=1e-4)
    bread = np.linalg.inv(h.T @ (h * w[:, None]) / w.sum())
    beta = bread @ mean
    errors = np.sqrt(np.diag(bread @ mean_and_covariance(d - h @ beta)[1] @ bread))
    radii = scipy.stats.t.ppf(0.975, nu) * errors
    intervals = [term["interval"] for term in [found["intercept"], *found["slopes"]]]
    assert np.array(intervals) == approx(np.stack([beta - radii, beta + radii], 1), rel=1e-4)
    assert 4 < found["slopes"][0]["break_even"] < 6
    assert "favours 'a' when 'x' is below" in found["verdict"]
    assert "'z'" not in found["verdict"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"x": [7] * 60}, "collinear_covariates"),
        ({"x": [0, 1e-310] * 30}, "collinear_covariates"),
        ({"x": [None] * 60}, "no_data"),
        ({"b": [0.3] * 60}, "identical"),
        ({"y": [1] * 60}, "zero_variance"),
        ({"b": [0] * 60}, "infinite_loss"),
    ],
)
def test_what_has_no_test_says_why(server, changes, reason):
    y, _, x = regimes(60)
    data = {"y": y, "x": x, "b": [0.6] * 60} | changes
    models, plan = {"a": [0.3] * 60, "b": data["b"]}, {"primary_score": "log"}
    study = study_of(server, data["y"], models, {"x": data["x"]}, plan)
    found = ok(study.get("conditional", a="a", b="b"))
    assert (found["reason"], found["statistic"]) == (reason, None)
    assert ok(study.get("report"))["conditional"][-1]["reason"] == reason


def test_only_the_registered_test_on_the_final_board_confirms(server):
    y, models, x = regimes(60)
    plan = {"covariates": ["x"], "ends_at": "2099-01-01T00:00:00Z"}
    study = study_of(server, y, models, {"x": x, "z": x**2}, plan, mode="live")

    def standing(**query):
        found = ok(study.get("conditional", a="a", b="b", **query))
        return found["confirmatory"], found["exploratory"]

    assert standing() == (False, False)
    study.travel_to(PAST.replace(year=2100))
    assert standing() == (True, False)
    assert standing(covariate="z") == standing(clip=0.1) == (False, True)
    assert standing(variance="bartlett") == standing(scope="pair") == (False, False)
    unknown = study.get("conditional", a="a", b="b", covariate="humidity")
    assert refused(unknown, 422) == [(None, "covariate", "unknown_choice")]


def test_a_plan_with_no_covariates_needs_them_named(server):
    asked = Study(server).get("conditional", a="@benchmark", b="@benchmark")
    assert refused(asked, 422) == [(None, "covariate", "missing")]
