"""Signing in, writing, running out and signing out, over plain HTTP and under a proxy's path.

Chromium treats a loopback address as secure, so these use a name that it maps to one.
"""

import pytest
from playwright.sync_api import expect

from tests.support.peers.browsers import INSECURE_HOST, follow, tab_on
from tests.support.peers.proxy import Proxy
from tests.support.peers.visitors import aged
from tests.support.studies import DAY, Study, event

pytestmark = pytest.mark.slow


def under_a_path(exchange):
    seen = exchange.seen
    seen.path = seen.path.removeprefix("/ledger")
    headers = {"Host": seen.headers["host"], "X-Forwarded-Prefix": "/ledger"}
    exchange.server.upstream.headers.update(headers)
    exchange.server.upstream.cookies.clear()
    exchange.reply(*exchange.ask_server())


@pytest.fixture(params=["direct", "proxied"])
def root(request, pages):
    with Proxy(pages.url) as proxy:
        proxy.will(*[under_a_path] * 100)
        url = pages.url if request.param == "direct" else f"{proxy.url}/ledger"
        yield url.replace("127.0.0.1", INSECURE_HOST)


def test_a_session_from_start_to_end(browser, pages, root):
    study = Study(pages, title="Trade secrets")
    study.send("events", event("e", study.start + DAY))
    key = study.new_key("organiser")["key"]

    def press(name):
        with tab.expect_navigation():
            tab.get_by_role("button", name=name).click()

    with tab_on(browser, root) as tab:
        tab.goto(f"{root}/studies/{study.id}/amend?event=e")
        assert not tab.evaluate("isSecureContext")
        tab.get_by_label("Key").fill(key)
        press("Sign in")
        tab.get_by_label("Note").fill("Two\nlines")
        tab.get_by_label("Reason").fill("Clarity")
        press("Review")

        [cookie] = tab.context.cookies()
        tab.context.add_cookies([cookie | {"value": aged(study, 13 * 3600)}])
        press("Confirm")
        expect(tab.get_by_role("alert")).to_contain_text("no longer signed in")
        tab.get_by_label("Key").fill(key)
        press("Sign in")
        assert (key in tab.content(), study.items("amendments")) == (False, [])
        press("Confirm")
        assert study.items("amendments")[0]["note"] == "Two\nlines"

        follow(tab, "Forecast Ledger")
        card = tab.get_by_role("listitem").filter(has=tab.locator(f"h2 a[href$='{study.id}']"))
        card.scroll_into_view_if_needed()
        expect(card).to_contain_text("Next deadline")
        with tab.expect_navigation():
            card.get_by_role("link").click()
        press("Sign out")
        assert (tab.url, tab.context.cookies()) == (f"{root}/", [])
        tab.go_back()
        expect(tab.locator("h1")).to_have_text("Sign in")
