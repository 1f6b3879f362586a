"""What only a browser shows: the keyboard, the live refresh, Back, phones and accessibility."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.peers.browsers import PHONE, fits, follow
from tests.support.studies import DAY, Study, event, forecast, history, outcome

pytestmark = pytest.mark.slow


def sign_in(tab, study, page=""):
    tab.goto(f"/sign-in?next=/studies/{study.id}{page}")
    tab.get_by_label("Key").fill(study.key)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def tab_to(tab, target):
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        tab.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def press(tab, name, role="button"):
    tab_to(tab, tab.get_by_role(role, name=name).first)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def type_in(tab, label, text):
    tab_to(tab, tab.get_by_label(label, exact=True))
    tab.keyboard.type(text)


def confirm(tab):
    press(tab, "Review")
    press(tab, "Confirm")
    expect(tab.locator("h1")).to_have_text("Recorded")


def test_each_form_can_be_done_by_keyboard_alone(tab, pages):
    study = Study(pages)
    study.send("events", event("e", study.start + DAY))
    ann = study.acting_as("model", models=["ann"])
    sign_in(tab, ann)
    press(tab, "You owe forecasts", "link")
    press(tab, "Forecast e", "link")
    type_in(tab, "Probability of yes", "70")
    press(tab, "Review")
    expect(tab.get_by_label("Probability of yes")).to_be_focused()
    tab.keyboard.press("End")
    tab.keyboard.type("%")
    confirm(tab)
    with tab.expect_download() as receipt:
        tab_to(tab, tab.get_by_role("link", name="Save receipt.json"))
        tab.keyboard.press("Enter")
    assert '"seed"' in receipt.value.path().read_text()
    tab.reload()
    press(tab, "Back to the event", "link")
    press(tab, "Withdraw", "link")
    confirm(tab)
    assert [row.get("probability") for row in ann.items("forecasts")] == [0.7, None]

    sign_in(tab, study, "/event?event=e")
    press(tab, "Amend", "link")
    tab_to(tab, tab.get_by_label("Close now"))
    tab.keyboard.press("Space")
    type_in(tab, "Reason", "It began early")
    confirm(tab)

    study.travel_to(study.start + 3 * DAY)
    sign_in(tab, study.acting_as("resolver"))
    press(tab, "1 outcome overdue", "link")
    press(tab, "Resolve e", "link")
    tab_to(tab, tab.get_by_label("No outcome"))
    tab.keyboard.press("ArrowLeft")
    type_in(tab, "Source", "The gauge")
    confirm(tab)
    press(tab, "What is still overdue", "link")
    expect(tab.locator("h1")).to_have_text("0 overdue events")
    assert study.items("amendments")[0]["close_now"]
    assert study.items("events")[0]["outcome"] is False


def test_a_live_page_says_whenever_it_is_not_up_to_date(tab, pages):
    study = Study(pages)
    key = study.new_key("analyst")
    tab.clock.install()
    sign_in(tab, study.using(key=key["key"]))
    status = tab.locator("#watch [role=status]")

    def eventually(locator, text):
        """Skips the pauses between refreshes."""
        for _ in range(150):
            if text in locator.inner_text():
                return
            tab.clock.run_for(4000)
            tab.wait_for_timeout(200)
        pytest.fail(f"It never said '{text}'.")

    tab.locator("h1").dblclick(position={"x": 20, "y": 20})
    expect(status).to_contain_text("Paused")
    study.send("events", event("e", study.start + DAY))
    tab.evaluate("getSelection().removeAllRanges()")
    eventually(tab.locator("h1"), "sealed")
    expect(status).to_be_empty()

    tab.context.set_offline(True)
    eventually(status, "Cannot reach the server")
    tab.context.set_offline(False)
    pages.request("DELETE", f"/v1/keys/{key['id']}")
    eventually(status, "signed out")
    expect(tab.get_by_label("Keep up to date")).not_to_be_checked()
    follow(tab, "Sign in again")
    expect(tab.get_by_label("Key")).to_be_focused()


def test_back_shows_no_private_page_once_the_key_is_revoked(tab, pages):
    study = Study(pages, title="Trade secrets")
    key = study.new_key("analyst")
    sign_in(tab, study.using(key=key["key"]))
    follow(tab, "Events")
    pages.request("DELETE", f"/v1/keys/{key['id']}")
    tab.go_back()
    expect(tab.locator("h1")).to_have_text("Sign in")
    assert "Trade secrets" not in tab.content()


@pytest.mark.parametrize("resolved", [True, None])
def test_many_long_names_fit_a_phone_and_leave_room_for_the_board(tab, pages, resolved):
    names = [f"the_institute_of_very_long_names_{'x' * 60}_v{n}" for n in range(200)]
    models = {
        name: [0.9 - (n * day % 17) / 100 for day in range(1, 31)] for n, name in enumerate(names)
    }
    study = history(pages, [resolved] * 30, models, visibility="public")
    tab.set_viewport_size(PHONE)
    for page in ("/event?event=e0", f"/pair?a={names[0]}&b={names[1]}", ""):
        tab.goto(f"/studies/{study.id}{page}")
        assert fits(tab), page
    if resolved:
        expect(tab.locator(".board tbody th").first).to_be_in_viewport()


def test_large_scores_do_not_run_into_each_other_on_a_phone(tab, pages):
    plan = {"primary_score": "squared_error", "benchmark": {"kind": "constant", "value": 1}}
    study = Study(pages, plan, kind="point", mode="retrospective", visibility="public")
    study.send("events", event("e"))
    study.send("forecasts", forecast("e", "m", None, value=54_321))
    study.send("resolutions", outcome("e", 0))
    tab.set_viewport_size(PHONE)
    tab.goto(f"/studies/{study.id}")
    spilt = "cells => cells.map(cell => cell.scrollWidth > cell.clientWidth)"
    assert tab.locator(".board td.score").evaluate_all(spilt) == [False, False]


@pytest.mark.parametrize(
    ("theme", "size"), [("light", {"width": 1280, "height": 800}), ("dark", PHONE)]
)
def test_axe_finds_no_serious_fault(tab, pages, theme, size):
    study = Study(pages, visibility="public")
    study.send(
        "events", *(event(f"e{n}", study.start + n * DAY, tags={"a": "b"}) for n in (1, 2, 9))
    )
    chances = {"a": 0.9, "b": 0.6, "c": 0.2}
    study.send("forecasts", *(forecast("e1", m, p, rationale="So") for m, p in chances.items()))
    study.travel_to(study.start + 5 * DAY)
    study.send("resolutions", outcome("e1", True))
    tab.set_viewport_size(size)
    tab.emulate_media(color_scheme=theme)
    sign_in(tab, study)
    found = {}

    def check():
        tab.evaluate("document.querySelectorAll('details').forEach((each, n) => each.open = n < 3)")
        faults = Axe().run(tab, options=options).response["violations"]
        for fault in (each for each in faults if each["impact"] in ("serious", "critical")):
            found[tab.url, fault["id"]] = fault["nodes"][0]["html"]
        assert fits(tab), tab.url

    options = {"resultTypes": ["violations"], "preload": False}
    for page in [
        *("", "/events?state=overdue", "/event?event=e1", "/model?model=a", "/pair?a=a&b=b"),
        *("/share", "/board", "/view?tag=x", "/event?event=nothing", "/resolve?event=e1"),
        *("/amend?event=e9", "/forecast?event=e9"),
    ]:
        tab.goto(f"/studies/{study.id}{page}")
        check()
    tab.get_by_label("Model", exact=True).fill("a")
    for chance in ("7", "0.7"):
        tab.get_by_label("Probability of yes").fill(chance)
        press(tab, "Review")
        check()
    press(tab, "Confirm")
    check()
    for page in ("/", "/sign-in", "/docs"):
        tab.goto(page)
        check()
    assert found == {}
