"""Where a key goes, and where it must not."""

import traceback

import pytest

from forecast_ledger import Client, Refusal
from forecast_ledger.cli.commands import serve
from forecast_ledger.client import (
    Forbidden,
    Invalid,
    Unauthenticated,
    UnexpectedReply,
)
from forecast_ledger.client.transport import destination
from forecast_ledger.client.transport.destination import DEFAULT_URL
from tests.support.peers.proxy import Proxy, answer
from tests.support.servers import ADMIN_KEY
from tests.support.studies import Study, event


@pytest.fixture
def default_server(proxy, monkeypatch, tmp_path):
    """The proxy stands where `serve` does by default, and its admin key is in its data folder."""
    monkeypatch.setattr(destination, "DEFAULT_URL", proxy.url)
    monkeypatch.setenv("LEDGER_DATA_DIR", str(tmp_path))
    (tmp_path / "admin.key").write_text(f"{ADMIN_KEY}\n")
    return proxy


def keys_sent(proxy):
    return {seen.headers.get("authorization") for seen in proxy.seen} - {None}


def test_with_no_settings_it_is_the_local_servers_admin(default_server, server):
    study = Study(server)
    assert Client().get_study(study.id).id == study.id
    assert Client(f"{default_server.url}/").get_study(study.id).id == study.id


def test_the_default_address_is_the_one_that_serve_listens_on():
    defaults = {option.name: option.default for option in serve.command.params}
    assert "http://{host}:{port}".format(**defaults) == DEFAULT_URL


def test_the_local_admin_key_goes_to_no_other_server(default_server, server, monkeypatch):
    with Proxy(server.url) as other:
        Client(other.url).list_studies()
        monkeypatch.setenv("LEDGER_URL", other.url)
        Client().list_studies()
        assert (len(other.seen), keys_sent(other)) == (2, set())


@pytest.mark.parametrize("status", [200, 401, 404])
def test_nor_to_another_program_on_the_default_port(default_server, status):
    default_server.will(answer(status))
    with pytest.raises(UnexpectedReply):
        Client().list_studies()
    assert keys_sent(default_server) == set()


def test_nor_through_a_proxy_that_the_environment_names(default_server, server, monkeypatch):
    with Proxy(server.url) as other:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        Client().list_keys(limit=1)
        assert other.seen == []


def test_a_key_that_is_given_comes_first(default_server, server, monkeypatch):
    study = Study(server)
    monkeypatch.setenv("LEDGER_KEY", study.new_key("analyst")["key"])
    with pytest.raises(Forbidden):
        Client().define_events(study.id, event("e"))
    with pytest.raises(Unauthenticated):
        Client(key="").get_study(study.id)
    assert f"Bearer {ADMIN_KEY}" not in keys_sent(default_server)


def test_a_key_works_until_it_is_revoked_and_is_in_no_repr(client, server):
    study = Study(server)
    made = client.make_key("model", study.id, models="emos", label="Nightly")
    model = Client(server.url, made.key)
    assert model.get_study(study.id).id == study.id
    assert made.key not in f"{made} {made!r} {[made]} {model!r} {vars(model)}"
    client.revoke_key(made.id)
    [listed] = client.list_keys(study.id)
    assert (listed.models, listed.revoked_at is not None) == (["emos"], True)
    with pytest.raises(Unauthenticated):
        model.get_study(study.id)


def test_a_key_in_the_wrong_place_is_in_no_error_and_no_url(client, proxy, server):
    secret = Study(server).new_key("analyst")["key"]
    for misuse in (
        lambda: Client(secret),
        lambda: Client(proxy.url.replace("//", f"//me:{secret}@")),
        lambda: Client(proxy.url, f"{secret}\nsecond line"),
        lambda: Client(proxy.url, f"{secret}é"),
        lambda: client.revoke_key(secret),
        lambda: client.get_study(secret),
    ):
        with pytest.raises(Refusal) as caught:
            misuse()
        assert secret not in "".join(traceback.format_exception(caught.value))
    assert proxy.seen == []


@pytest.mark.parametrize("study", ["../keys", "rain/events", "rain?x=1", "", None])
def test_a_study_id_cannot_lead_to_another_operation(client, proxy, study):
    with pytest.raises(Invalid, match="study: An id is"):
        client.get_study(study)
    assert proxy.seen == []
