"""Headless Chromium, which fails a test on any console error or outside request."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.requirements import lacking

PHONE = {"width": 360, "height": 740}
INSECURE_HOST = "ledger.test"
_QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --no-proxy-server"
)


@contextmanager
def chromium():
    program = shutil.which("chromium") or lacking("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=[*_QUIET.split(), f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1"],
        )


@contextmanager
def tab_on(browser, home):
    """`home` is the start of every address that it may ask for."""
    faults = []

    def requested(request):
        if not request.url.startswith((home, "data:")):
            faults.append(f"It asked for {request.url}")

    def logged(message):
        # Chromium logs the status of a page that is itself a refusal, such as the sign-in form.
        refusal = "status of 4" in message.text and "/charts/" not in message.location["url"]
        offline = "ERR_INTERNET_DISCONNECTED" in message.text
        if message.type in ("error", "warning") and not (refusal or offline):
            faults.append(message.text)

    with browser.new_context(base_url=home) as context:
        tab = context.new_page()
        tab.set_default_timeout(20_000)
        tab.on("request", requested)
        tab.on("console", logged)
        tab.on("pageerror", faults.append)
        yield tab
    assert faults == []


def charts_of(tab):
    """How many charts the page shows, all of which must have been drawn."""
    tab.wait_for_load_state()
    widths = tab.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert all(widths), tab.url
    return len(widths)


def follow(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("link", name=name, exact=True).first.click()


@contextmanager
def open_report(tab):
    """Downloads the report, and opens the file in a tab of its own."""
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Report", exact=True).click()
    with tab.context.new_page() as report:
        report.set_content(download.value.path().read_text())
        yield report


def fits(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
