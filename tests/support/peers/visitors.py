"""Reads pages and fills in their forms as a browser would, with no browser."""

import html
import re
import time
from contextlib import closing
from html.parser import HTMLParser

import httpx

from forecast_ledger.http.pages.account import sessions
from forecast_ledger.service.context import Service
from forecast_ledger.service.operating.settings import Settings
from tests.support.servers import PLAIN_HTTP

OWN_PAGE = {"Sec-Fetch-Site": "same-origin"}


def send(server, method, path, cookie=None, headers=None, **options):
    """With no jar, so that one test's cookie cannot reach another's requests."""
    headers = {"Accept": "text/html"} | (headers or {})
    headers |= {"Cookie": f"ledger_reader={cookie}"} if cookie else {}
    return httpx.request(method, server.url + path, headers=headers, **PLAIN_HTTP, **options)


def sign_in(server, key, headers=OWN_PAGE, **form):
    return send(server, "POST", "/sign-in", headers=headers, data={"key": key, **form})


def cookie_of(server, key):
    return sign_in(server, key).cookies["ledger_reader"].strip('"')


def aged(study, seconds, role="organiser"):
    """The cookie of a key of the study that signed in so long ago."""
    with closing(Service(Settings(data_dir=study.server.site.data_dir))) as service:
        cipher = sessions._cipher(service)
    key = study.new_key(role)["id"].encode()
    return cipher.encrypt_at_time(key, int(time.time()) - seconds).decode()


def said(markup):
    """The words of some HTML, with single spaces."""
    shown = re.sub(r"(?s)<(style|script)\b.*?</\1>|</?(b|a|code)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", shown)).split())


def rows(reply):
    """The words of each row of a page's first table, by the first of them."""
    body = reply.text.split("<tbody>")[1].split("</tbody>")[0]
    return dict(said(row).split(" ", 1) for row in re.findall("(?s)<tr>.*?</tr>", body))


def faults(reply):
    """Each fault that stands beside a field, by the field's name."""
    beside = re.findall(r'<div id="([^"]+)"><p class="fault">([^<]*)', reply.text)
    named = _Form(reply.text).described
    return {named[id]: html.unescape(message) for id, message in beside}


def filled_in(reply):
    """What the page's form would send if its first button were pressed."""
    return _Form(reply.text).values


class Visitor:
    """Someone at a study's pages, signed in with its `key`."""

    def __init__(self, study, *, signed_in=True):
        self.server, self.home = study.server, f"/studies/{study.id}"
        self.cookie = cookie_of(study.server, study.key) if signed_in else None

    def get(self, page="", **options):
        return send(self.server, "GET", self.home + page, self.cookie, **options)

    def submit(self, reply, typed=(), headers=OWN_PAGE):
        """Sends the form on a page, with some fields changed."""
        form = _Form(reply.text)
        values = form.values | dict(typed)
        if form.method == "post":
            return send(self.server, "POST", form.action, self.cookie, headers, data=values)
        return send(self.server, "GET", form.action, self.cookie, params=values)

    def record(self, page, typed=()):
        """Fills in a form and confirms it."""
        review = self.submit(self.get(page), typed)
        assert review.status_code == 200, (faults(review), said(review.text))
        return self.submit(review).raise_for_status()


class _Form(HTMLParser):
    """The first form in a page's `main`."""

    def __init__(self, page):
        super().__init__()
        self.values, self.described, self._pressed, self._field = {}, {}, False, None
        self.feed(re.search("(?s)<form.*?</form>", page.split("<main")[1])[0])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value = given.get("name"), given.get("value", "")
        self.described[given.get("aria-describedby")] = name
        if tag == "form":
            self.method, self.action = given.get("method"), given["action"]
        elif tag in ("select", "textarea"):
            self._field = (tag, name)
        elif tag == "option" and self._field:
            if "selected" in given or self._field[1] not in self.values:
                self.values[self._field[1]] = [value]
        elif tag == "button":
            if name and not self._pressed:
                self.values[name] = [value]
            self._pressed = True
        elif tag == "input" and (
            given.get("type") not in ("radio", "checkbox") or "checked" in given
        ):
            self.values.setdefault(name, []).append(value)

    def handle_data(self, text):
        if self._field and self._field[0] == "textarea":
            self.values[self._field[1]] = [text]

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._field = None
