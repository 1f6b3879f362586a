"""The pages, charts and reports of quantities."""

import re

import pytest

from forecast_ledger import Client
from forecast_ledger.cli.demo.hub import hub
from tests.support.quantities import stating, terms
from tests.support.servers import ADMIN_KEY
from tests.support.studies import DAY, PAST, Study, event, ok, outcome


def charts_on(pages, path):
    """The last part of the address of each chart on a page, all of which must be drawn."""
    page = pages.get(path)
    assert page.status_code == 200, page.text
    assert not re.search(r"\bnan\b|\bNone\b(?!-Match)", page.text)
    addresses = [
        each.replace("&amp;", "&") for each in re.findall(r'<img src="(/[^"]+)"', page.text)
    ]
    for address in addresses:
        assert pages.get(address).text.startswith("<svg"), address
    return [address.partition("?")[0].rpartition("/")[2] for address in addresses]


def small(pages, kind, count, plan=None, **fields):
    study = Study(pages, **terms(kind, plan, mode="retrospective", **fields))
    study.send("events", *(event(f"e{n}", PAST + n * DAY) for n in range(count)))
    levels = fields.get("levels", [0.1, 0.25, 0.5, 0.75, 0.9])
    rows = (
        stating(kind, f"e{n}", model, [n % 7 + shift + k for k in range(len(levels))], levels)
        for n in range(count)
        for shift, model in enumerate("ab")
        if (n, model) != (5, "b")
    )
    study.send("forecasts", *rows)
    study.send("resolutions", *(outcome(f"e{n}", n % 11 - 1) for n in range(count)))
    return study


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize(
    ("kind", "fields", "of_study", "of_model"),
    [
        ("quantile", {}, ["skill", "parts"], ["fan", "coverage"]),
        (
            "quantile",
            {"levels": [0.9], "plan": {"benchmark": {"kind": "none"}}},
            [],
            ["fan", "coverage"],
        ),
        ("sample", {"plan": {"transform": "sqrt"}}, ["skill"], ["fan", "ranks"]),
        ("point", {"plan": {"benchmark": {"kind": "none"}}}, [], ["fan"]),
    ],
)
def test_every_page_and_report_draws_what_the_kind_has(
    pages, kind, fields, of_study, of_model, count
):
    study = small(pages, kind, count, **fields)
    home = f"/studies/{study.id}"
    assert charts_on(pages, home) == of_study
    assert charts_on(pages, f"{home}/model?model=a") == of_model
    assert "running-total" in charts_on(pages, f"{home}/pair?a=a&b=b")
    assert study.get("report", format="html").text.count("<img") >= len(of_study + of_model)
    assert ("joint test" in study.get("report", format="markdown").text) == (
        kind == "point" and count > 1
    )


def test_the_board_says_what_it_scored_and_what_it_could_not_do(pages):
    study = small(pages, "point", 9, {"benchmark": {"kind": "none"}, "transform": "log1p"})
    board, page = study.board(), pages.get(f"/studies/{study.id}").text
    assert [warning["code"] for warning in board["warnings"]] == ["gaps_not_filled"]
    row = board["models"][0]
    assert row["root_mean_squared_error"] == row["scores"]["squared_error"] ** 0.5
    assert (
        float(study.csv("leaderboard")[0]["root_mean_squared_error"])
        == row["root_mean_squared_error"]
    )
    assert row["reasons"]["beats_benchmark"] == "no_benchmark"
    assert "squared error of log(1 + x)" in page
    assert "A negative forecast or outcome counts as 0." in page


def test_the_fan_is_of_one_place_at_one_horizon(pages):
    made = hub()
    with Client(pages.url, ADMIN_KEY) as client:
        made.send(client)
        assert client.leaderboard("simulated-hub").models[0].beats_benchmark
        assert "Dispersion" in str(client.calibration("simulated-hub", "bold"))

    def fan(**query):
        return ok(
            pages.get("/v1/studies/simulated-hub/calibration", params={"model": "bold", **query})
        )["fan"]

    assert fan()["tags"] == ["place:capital", "weeks ahead:1"]
    assert "place:lakes" in fan()["others"]
    last, sent = fan(series="place:uplands")["points"][-1], made.forecasts[-6]
    assert (sent["model"], sent["event"]) == ("bold", f"uplands/{last['due'][:10]}/1")
    assert (last["quantiles"], last["outcome"]) == (
        list(sent["quantiles"].values()),
        made.resolutions[-2]["outcome"],
    )
    assert fan(series="place:nowhere") is None
