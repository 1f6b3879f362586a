"""What the cookie is good for, and what it is not."""

import re

import pytest

from tests.support.peers.visitors import OWN_PAGE, Visitor, aged, cookie_of, send, sign_in
from tests.support.servers import ADMIN_KEY
from tests.support.studies import DAY, Study, event, forecast, ok, registration


def test_the_cookie_reads_on_any_server_until_its_key_is_revoked(server, other_server):
    study, other = Study(server), Study(server)
    key = study.new_key("analyst")
    cookie = cookie_of(server, f" {key['key']}\n")
    assert key["key"] not in cookie
    assert send(other_server, "GET", f"/studies/{study.id}", cookie).status_code == 200
    assert send(other_server, "GET", f"/studies/{other.id}", cookie).status_code == 404
    listed = send(server, "GET", "/", cookie).text
    assert (study.id in listed, other.id in listed) == (True, False)

    assert server.request("DELETE", f"/v1/keys/{key['id']}").is_success
    assert send(other_server, "GET", f"/studies/{study.id}", cookie).status_code == 401
    assert sign_in(server, key["key"]).status_code == 401


def test_even_an_admin_s_cookie_can_neither_write_to_the_api_nor_touch_keys(pages):
    study, cookie = Study(pages), cookie_of(pages, ADMIN_KEY)
    home, analyst = f"/v1/studies/{study.id}", study.new_key("analyst")
    for method, path, body in [
        ("POST", "/v1/studies", registration()),
        ("POST", f"{home}/events", [event("e", study.start + DAY)]),
        ("POST", f"{home}/plans", registration()["plan"]),
        ("POST", "/v1/keys", {"role": "admin"}),
        ("GET", "/v1/keys", None),
        ("DELETE", f"/v1/keys/{analyst['id']}", None),
    ]:
        assert send(pages, method, path, cookie, OWN_PAGE, json=body).status_code == 401, path
    assert pages.get(home, key=cookie).status_code == 401
    assert sign_in(pages, cookie).status_code == 401
    assert ok(send(pages, "GET", home, cookie))["counts"]["entries"] == 1


def test_a_sealed_forecast_is_shown_to_the_key_that_sent_it_and_no_other(pages):
    study = Study(pages, visibility="public")
    sender, twin = (study.acting_as("model", models=["m"]) for _ in range(2))
    study.send("events", event("e", study.start + DAY))
    for chance in (0.7771, 0.7772):
        sender.send("forecasts", forecast("e", "m", chance, rationale="Swallows fly low"))
    own = Visitor(sender).get("/event?event=e")
    assert ("77.7%" in own.text, "Swallows" in own.text) == (True, True)
    for reader in (Visitor(study), Visitor(twin), Visitor(study, signed_in=False)):
        for page in ("", "/event?event=e", "/model?model=m", "/pair?a=m&b=@benchmark", "/board"):
            reply = reader.get(page, headers={"If-None-Match": own.headers["ETag"]})
            text = reply.raise_for_status().text
            assert not re.search(r"77\.7%|0\.777\d?\b(?!\d|Z)|Swallows|svg\+xml;base64", text)


def test_no_page_or_chart_is_kept_for_the_back_button(pages, rain):
    for path in ("", "/events", "/charts/skill", "/share"):
        assert Visitor(rain).get(path).headers["Cache-Control"] == "no-store"
    assert rain.get("report", format="html").headers["Cache-Control"] == "no-store"


def test_another_study_s_key_is_offered_the_sign_in_form(pages):
    wanted, other = Study(pages), Study(pages).acting_as("analyst")
    cookie = cookie_of(pages, other.key)
    known, unknown = (send(pages, "GET", f"/studies/{id}", cookie) for id in (wanted.id, "no-such"))
    assert (known.status_code, known.text.replace(wanted.id, "no-such")) == (404, unknown.text)
    assert f'name="next" value="/studies/{wanted.id}"' in known.text


@pytest.mark.parametrize(("age", "status"), [(12 * 3600 - 300, 200), (12 * 3600 + 1, 401)])
def test_the_server_itself_ends_a_session_after_twelve_hours(pages, age, status):
    study = Study(pages)
    assert send(pages, "GET", f"/studies/{study.id}", aged(study, age)).status_code == status


def test_a_spoilt_cookie_leaves_public_studies_open(pages, rain):
    private, cookie = Study(pages), cookie_of(pages, ADMIN_KEY)
    for spoilt in (cookie[:-6], "nonsense"):
        assert send(pages, "GET", f"/studies/{rain.id}", spoilt).status_code == 200
        assert send(pages, "GET", f"/studies/{private.id}", spoilt).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [{}, {"Origin": "null"}, {"Origin": "http://example.test"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_a_form_from_another_site_is_refused(pages, headers):
    for reply in (
        sign_in(pages, ADMIN_KEY, headers),
        send(pages, "POST", "/sign-out", None, headers),
    ):
        assert (reply.status_code, reply.headers.get("set-cookie")) == (403, None)


def test_the_cookie_is_hidden_from_scripts_and_kept_to_https(pages):
    plain = sign_in(pages, ADMIN_KEY, {"Origin": pages.url}).headers["set-cookie"]
    assert ("HttpOnly" in plain, "SameSite=lax" in plain, "Secure" in plain) == (True, True, False)
    proxied = sign_in(pages, ADMIN_KEY, OWN_PAGE | {"Origin": "https://ledger.test"})
    assert "Secure" in proxied.headers["set-cookie"]


@pytest.mark.parametrize("wanted", ["//example.test", "https://example.test", "/\\example.test"])
def test_signing_in_never_leads_to_another_site(pages, wanted):
    assert sign_in(pages, ADMIN_KEY, next=wanted).headers["location"] == "/"


def test_a_private_study_looks_like_one_that_does_not_exist(pages):
    private = Study(pages).id
    known, unknown = (send(pages, "GET", f"/studies/{id}") for id in (private, "no-such"))
    assert (known.status_code, known.text.replace(private, "no-such")) == (401, unknown.text)


def test_a_link_to_a_private_report_asks_for_a_key_and_then_opens(pages):
    link = f"/v1/studies/{Study(pages).id}/report?format=html"
    assert f'name="next" value="{link}"' in send(pages, "GET", link).text
    assert sign_in(pages, ADMIN_KEY, next=link).headers["location"] == link


def test_a_huge_form_is_refused(pages):
    assert sign_in(pages, "k" * 70_000).status_code == 413
