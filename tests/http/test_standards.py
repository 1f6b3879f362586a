"""What ordinary HTTP clients, caches and proxies expect."""

import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from forecast_ledger.records import limits
from tests.support.studies import Study, event, history, ok, refused

GZIP = {"Content-Encoding": "gzip"}
PREFIX = {"X-Forwarded-Prefix": "/tools/ledger/"}


@pytest.fixture(scope="module")
def ledger(open_site):
    site = open_site("sqlite")
    yield site.serve()
    site.close()


@pytest.fixture(scope="module")
def study(ledger):
    models = {"a": [0.7, 0.4] * 10, "b": [0.6, 0.5] * 10}
    return history(ledger, [True, False] * 10, models, visibility="public", title='a href="/b')


@pytest.mark.parametrize("rows", [1, 20_000])
@pytest.mark.parametrize("step", [7_001, 10**8], ids=["in steps", "at once"])
def test_a_gzip_body_is_the_same_request_as_the_plain_one(ledger, rows, step):
    study, retry = Study(ledger, mode="retrospective"), {"Idempotency-Key": "1"}
    body = json.dumps([event(f"e{n}") for n in range(rows)]).encode()
    packed = gzip.compress(body, 1)
    chunks = (packed[start : start + step] for start in range(0, len(packed), step))
    receipt = ok(study.post("events", content=chunks, headers=GZIP | retry), 201)
    assert receipt["count"] == rows
    assert ok(study.post("events", content=body, headers=retry), 201) == receipt


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (lambda: gzip.compress(b" " * (limits.BODY_BYTES + 1), 1), 413, "over 64 MiB"),
        (lambda: gzip.compress(b"[" * 9), 413, "nests"),
        (lambda: gzip.compress(b"[]")[:-4], 422, "gzip"),
        (lambda: gzip.compress(b"[]") * 2, 422, "gzip"),
        (lambda: b"[]", 422, "gzip"),
    ],
    ids=["too large", "too deep", "cut short", "two streams", "not compressed"],
)
def test_a_gzip_body_is_held_to_the_limits_and_must_be_whole(study, body, status, cause):
    response = study.post("events", content=body(), headers=GZIP)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_another_encoding_is_refused_by_name(study):
    response = study.post("events", [], headers={"Content-Encoding": "br"})
    assert (response.status_code, response.headers["Accept-Encoding"]) == (415, "gzip")


def test_allow_names_every_method_of_a_path(study):
    for path, item in ok(study.server.get("/openapi.json"))["paths"].items():
        response = study.server.request("TRACE", re.sub(r"{.*?}", "1", path))
        allowed = set(response.headers["Allow"].split(", ")) - {"HEAD"}
        assert (response.status_code, allowed) == (405, {method.upper() for method in item}), path


@pytest.mark.parametrize("path", ["leaderboard", "log/tile/0/000.p/1", "log/tile/entries/000.p/1"])
def test_if_none_match_takes_lists_and_a_star(study, path):
    first = study.get(path)
    tag = first.headers["ETag"]
    assert "no-cache" in first.headers["Cache-Control"]
    for kept, status in {
        "*": 304,
        f'"other", {tag}': 304,
        tag.removeprefix("W/"): 304,
        '"other", W/"*"': 200,
    }.items():
        response = study.get(path, headers={"If-None-Match": kept})
        assert (response.status_code, response.headers["ETag"]) == (status, tag), kept
        assert response.headers["Cache-Control"] == first.headers["Cache-Control"]
    lines = [("If-None-Match", '"other"'), ("If-None-Match", tag)]
    lines.append(("Authorization", f"Bearer {study.key}"))
    assert study.server.http.get(first.url, headers=lines).status_code == 304


def test_a_star_does_not_hide_a_refusal(study):
    refused(study.get("comparison", a="a", b="nobody", headers={"If-None-Match": "*"}), 422)


def test_a_retry_gets_the_same_key_and_makes_no_other(server, other_server):
    study, retry = Study(server), {"Idempotency-Key": "first"}
    wanted = {"role": "model", "study": study.id, "models": ["b", "a"]}

    def ask(server, body=wanted, **options):
        return server.post("/v1/keys", body, headers=retry, **options)

    with ThreadPoolExecutor(4) as threads:
        first, *again = [ok(each, 201) for each in threads.map(ask, [server, other_server] * 2)]
    assert again == [first] * 3
    assert [key["id"] for key in ok(server.get(f"/v1/keys?study={study.id}"))["items"]] == [
        first["id"]
    ]
    assert study.using(key=first["key"]).get("").status_code == 200
    assert ask(server, wanted | {"label": "x"}).json()["code"] == "idempotency_key_reused"
    assert ok(ask(server, key=study.new_key("organiser")["key"]))["key"] != first["key"]


def test_a_proxy_s_password_is_no_key(study):
    basic, private = {"Authorization": "Basic dXNlcjpwYXNz"}, Study(study.server)
    statuses = [
        study.server.get(path, key=None, headers=basic).status_code
        for path in ("/", f"/studies/{study.id}", "/v1/studies", f"/v1/studies/{private.id}")
    ]
    assert statuses == [200, 200, 200, 401]


@pytest.mark.parametrize(
    "page", ["/", "/sign-in", "/nowhere", "/studies/{}", "/studies/{}/pair?a=a&b=b"]
)
def test_pages_keep_a_proxy_s_sub_path(study, page):
    headers = PREFIX | {"Accept": "text/html"}
    text = study.server.get(page.format(study.id), key=None, headers=headers).text
    addresses = re.findall(r"""=["'](/[^"']*)""", text)
    assert addresses
    assert [each for each in addresses if not each.startswith("/tools/ledger/")] in (
        [],
        ["/"],  # Where the sign-in form leads, which it sends back to the server.
    )
    assert "/tools/ledger/b" not in text
    assert text.rstrip().endswith("</html>")


def test_headers_keep_a_proxy_s_sub_path(study):
    server, home = study.server, f"/studies/{study.id}"
    link = study.get("events", limit=1, headers=PREFIX).links["next"]["url"]
    assert link.startswith(f"/tools/ledger/v1{home}/events?")
    for path in (f"{home}/view", f"{home}/", f"{home}?utm_source=x"):
        response = server.get(path, headers=PREFIX | {"Accept": "text/html"})
        assert response.headers["Location"] == f"/tools/ledger{home}"
    for path, place in (("/sign-in", home), ("/sign-out", "/")):
        response = httpx.post(
            server.url + path,
            data={"key": study.key, "next": home},
            headers=PREFIX | {"Sec-Fetch-Site": "same-origin"},
            trust_env=False,
        )
        assert response.headers["Location"] == f"/tools/ledger{place}"
        assert "; Path=/tools/ledger/;" in response.headers["Set-Cookie"]
    assert ok(server.get("/openapi.json", headers=PREFIX))["servers"] == [{"url": "/tools/ledger"}]
    assert "servers" not in ok(server.get("/openapi.json"))


@pytest.mark.parametrize("prefix", ["//elsewhere.test", "/\\x", '/"><b>', "/a; Secure", "/..", "a"])
def test_a_prefix_that_is_no_plain_path_is_ignored(study, prefix):
    response = study.server.get(f"/studies/{study.id}/view", headers={"X-Forwarded-Prefix": prefix})
    assert response.headers["Location"] == f"/studies/{study.id}"
