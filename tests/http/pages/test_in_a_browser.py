"""The pages, driven as a reader would drive them."""

import csv
import shlex
import subprocess
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from forecast_ledger.present.charts import plotting
from tests.support.peers.browsers import PHONE, charts_of, fits, follow, open_report
from tests.support.servers import COMMAND
from tests.support.studies import (
    DAY,
    HOUR,
    PAST,
    Study,
    by_model,
    correction,
    event,
    forecast,
    history,
    outcome,
)

pytestmark = pytest.mark.slow

AWKWARD = [
    "..",
    "a/b?c=d&e#f%20+ $x^2$ {{ 7 * 7 }} " + "W" * 100,
    "<img src=x onerror=alert(1)>",
    '"><script>alert(1)</script>',
]


def test_a_reader_goes_from_the_list_to_the_board_a_model_an_event_and_a_pair(tab, rain):
    board = rain.board()
    first, second, _ = (row["model"] for row in board["models"])
    tab.goto("/")
    card = tab.get_by_role("listitem").filter(has=tab.locator(f"a[href$='{rain.id}']"))
    card.scroll_into_view_if_needed()
    expect(card).to_contain_text(f"{first} leads")
    tab.locator(f"a[href$='{rain.id}']").click()
    expect(tab.locator("h1")).to_have_text(f"{first} leads; the data cannot tell it from {second}.")
    expect(tab.locator(".stamp")).to_have_text("Not pre-registered")
    blunt = by_model(board)["blunt"]
    expect(tab.locator(".board tr").filter(has_text="blunt")).to_contain_text(
        f"{blunt['scores']['brier']:.4f}"
    )
    expect(tab.locator(".board tr").filter(has_text="blunt")).to_contain_text("worse")
    assert charts_of(tab) == 1

    follow(tab, "blunt")
    expect(tab.locator(".lede")).to_contain_text("ranks 3 of 3 and is shown to be worse")
    assert charts_of(tab) == 1
    worst = max(rain.items("losses", model="blunt"), key=lambda row: row["brier"])
    follow(tab, f"Will {worst['event']} happen?")
    expect(tab.locator("h1")).to_have_text(f"Will {worst['event']} happen?")
    expect(tab.get_by_role("row").filter(has_text="blunt")).to_contain_text(f"{worst['brier']:.4f}")

    follow(tab, "Leaderboard")
    follow(tab, "Compare two models")
    tab.select_option("[name=a]", "blunt")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Compare").click()
    expect(tab.locator("h1")).to_have_text(f"{first} is better than blunt.")
    assert charts_of(tab) == 3


def test_a_filter_goes_into_the_address_and_follows_the_reader(tab, rain):
    tab.goto(f"/studies/{rain.id}")
    tab.get_by_text("Change the plan").click()
    tab.get_by_label("Origins until").fill("2020-01-10T00:00")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Show").click()
    assert tab.url.endswith(f"/studies/{rain.id}?until=2020-01-10T00:00:00Z")
    expect(tab.locator(".states tbody td").first).to_have_text("10")
    expect(tab.locator(".states")).to_contain_text("290 filtered out")
    follow(tab, "sharp")
    expect(tab.locator(".stamp.exploratory")).to_be_visible()
    expect(tab.locator("main")).to_contain_text("describes 10 origins")


def test_a_permanent_link_shows_the_same_board_after_a_correction(tab, pages):
    study = history(pages, [True], {"a": [0.9], "b": [0.2]}, visibility="public")
    tab.goto(f"/studies/{study.id}")
    follow(tab, "Permanent link")
    study.send("resolutions", correction(outcome("e0", False)))
    tab.reload()
    expect(tab.locator("h1")).to_contain_text("a leads")
    follow(tab, "See the latest board")
    expect(tab.locator("h1")).to_contain_text("b leads")
    tab.goto(f"/studies/{study.id}/event?event=e0")
    expect(tab.locator("dd:has(.stamp)")).to_have_text(["No Latest", "Yes Replaced"])


def test_signing_in_by_keyboard_opens_a_private_study_and_its_downloads(tab, pages, tmp_path):
    study = history(pages, [True, False], {"only": [0.9, 0.2]}, title="Trade secrets")
    key = study.new_key("analyst")["key"]
    tab.goto(f"/studies/{study.id}?lead_time=PT0S")
    assert "Trade secrets" not in tab.content()
    tab.get_by_label("Key").press_sequentially(key)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert tab.url == f"{pages.url}/studies/{study.id}?lead_time=PT0S"
    assert charts_of(tab) == 1
    assert tab.evaluate("document.cookie") == ""
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("link", name="Skip to the content")).to_be_focused()

    with tab.expect_download() as table:
        tab.get_by_role("link", name="CSV", exact=True).click()
    assert "only" in [row["model"] for row in csv.DictReader(table.value.path().open())]
    with open_report(tab) as report:
        assert charts_of(report) > 1
    follow(tab, "Export to verify")
    with tab.expect_download() as export:
        tab.get_by_role("link", name="Download the export").click()
    export.value.save_as(tmp_path / export.value.suggested_filename)
    _, *command = shlex.split(tab.locator("#command").inner_text())
    verified = subprocess.run([*COMMAND, *command], cwd=tmp_path, capture_output=True, text=True)
    assert verified.stdout.startswith(f"VERIFIED: study {study.id}"), verified.stderr

    with tab.expect_navigation():
        tab.get_by_role("button", name="Sign out").click()
    assert tab.goto(f"/studies/{study.id}").status == 401


def test_a_live_study_explains_each_wait_and_then_moves_on_by_itself(tab, pages):
    study = Study(pages, visibility="public")
    home, closes_at = f"/studies/{study.id}", study.start + DAY
    tab.goto(home)
    expect(tab.locator("h1")).to_contain_text("no events yet")
    expect(tab.locator(".stamp")).to_have_text(["Pre-registered", "Not final"])

    study.send("events", event("e", closes_at, horizon=HOUR))
    study.send("forecasts", forecast("e", "m", 0.111))
    study.send("forecasts", forecast("e", "m", 0.777))
    tab.reload()
    expect(tab.locator("h1")).to_contain_text("sealed")
    tab.goto(f"{home}/event?event=e")
    expect(tab.get_by_role("row").last).to_contain_text("Sealed")
    assert charts_of(tab) == 0

    study.travel_to(closes_at + 2 * DAY)
    tab.reload()
    expect(tab.get_by_role("row").nth(1)).to_contain_text("77.7%")
    assert charts_of(tab) == 1
    tab.goto(home)
    expect(tab.locator("h1")).to_contain_text("outcomes are awaited")
    study.send("resolutions", outcome("e", True))
    expect(tab.locator("h1")).to_contain_text("m is the only ranked model", timeout=30_000)
    assert charts_of(tab) == 1


def test_any_name_stays_text_has_a_page_and_fits_a_dark_phone(tab, pages):
    script = AWKWARD[3]
    study = Study(
        pages,
        mode="retrospective",
        visibility="public",
        kind="categorical",
        outcomes=AWKWARD[2:4],
        title=script,
        description=script,
        resolution_rule={"source": script, "criteria": script},
    )
    stated = dict(zip(AWKWARD[2:4], (0.7, 0.3), strict=True))
    days = (PAST + timedelta(days=day) for day in range(len(AWKWARD)))
    study.send("events", *(event(id, next(days), question=id, tags={"t": id}) for id in AWKWARD))
    study.send(
        "forecasts", *(forecast(e, m, stated, model_version=m) for e in AWKWARD for m in AWKWARD)
    )
    study.send("resolutions", *(outcome(id, script, source=id) for id in AWKWARD))
    tab.set_viewport_size(PHONE)
    tab.emulate_media(color_scheme="dark")

    def check(heading=None, tab=tab):
        assert fits(tab), tab.url
        assert tab.locator("script, img[src=x]").count() == 0
        assert heading in (None, tab.locator("h1").inner_text())
        charts_of(tab)

    for listing in ("", "/events"):
        tab.goto(f"/studies/{study.id}{listing}")
        check()
        for name in AWKWARD:
            follow(tab, name)
            check(name)
            tab.go_back()
    follow(tab, "Leaderboard")
    follow(tab, "Compare two models")
    check()
    follow(tab, "Leaderboard")
    with open_report(tab) as report:
        report.set_viewport_size(PHONE)
        check(tab=report)
    follow(tab, "Share")
    check()
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 21, 25)"


def test_an_outcome_is_not_broken_across_lines_on_a_phone(tab, pages):
    study = Study(pages, mode="retrospective", visibility="public", kind="categorical")
    study.send("events", event("e", outcomes=["large_decrease", "stable"]))
    study.send("resolutions", outcome("e", "large_decrease"))
    tab.set_viewport_size(PHONE)
    tab.goto(f"/studies/{study.id}/events")
    lines = """cell => {
      const text = new Range();
      text.selectNodeContents(cell);
      return text.getClientRects().length;
    }"""
    assert tab.locator("[data-label=Outcome]").evaluate(lines) == 1


def test_no_label_of_a_chart_is_cut_off_on_a_phone(tab):
    tab.set_viewport_size(PHONE)
    days = plotting.time_axis([0, 4 * 86_400])
    for ticks in ({0: "0", 1: "5"}, {0: "0%", 1: "80%"}, {0: "\N{MINUS SIGN}30%", 1: "100%"}):
        tab.set_content(plotting.draw(days, plotting.Axis(0, 1, ticks), []))
        boxes = tab.locator("text").evaluate_all(
            "all => all.map(text => text.getBBox()).map(box => [box.x, box.x + box.width])"
        )
        assert len(boxes) == 7
        assert all(left >= 0 and right <= plotting.WIDTH for left, right in boxes), boxes
