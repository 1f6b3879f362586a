"""What the client does when the network or the server fails."""

import pickle
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from forecast_ledger import Client, LoadInterrupted
from forecast_ledger.client import (
    Invalid,
    NoAnswer,
    TooLarge,
    Unavailable,
    UnexpectedReply,
    Unreachable,
)
from tests.support.peers.proxy import after, answer, cut_reply, drop_reply, drop_request
from tests.support.servers import ADMIN_KEY
from tests.support.studies import PLAN, Study, event, forecast, registration

ROW = forecast("e", "m", 0.7)


@pytest.fixture
def study(server):
    study = Study(server, mode="retrospective")
    study.send("events", event("e"))
    return study


@pytest.mark.parametrize("failure", [drop_request, drop_reply, cut_reply, answer(503), answer(504)])
def test_a_write_is_stored_once_whatever_befalls_its_first_tries(client, proxy, study, failure):
    proxy.will(failure, failure)
    load = client.submit_forecasts(study.id, ROW)
    assert (load.count, load.position, study.counts()["forecasts"]) == (1, 2, 1)
    assert len(proxy.seen) == 3
    assert len({seen.headers["idempotency-key"] for seen in proxy.seen}) == 1


def test_two_calls_with_the_same_rows_are_two_writes(client, study):
    for probability in (0.7, 0.2, 0.7):
        client.submit_forecasts(study.id, forecast("e", "m", probability))
    assert [row.probability for row in client.list_forecasts(study.id)] == [0.7, 0.2, 0.7]


def test_retry_after_is_honoured_as_seconds_and_as_a_date(client, proxy, study, waits):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)
    proxy.will(answer(503, {"Retry-After": "7"}), answer(429, {"Retry-After": date}))
    assert client.get_study(study.id).id == study.id
    assert 7 <= waits[0] < 8
    assert 50 < waits[1] < 61


@pytest.mark.parametrize(
    ("header", "tries"), [("86400", 1), ("9" * 400, 1), ("soon", 3), ("-5", 3)]
)
def test_it_neither_waits_for_ever_nor_trips_on_a_bad_header(client, proxy, waits, header, tries):
    proxy.will(*[answer(503, {"Retry-After": header})] * 3)
    with pytest.raises(Unavailable):
        client.list_studies()
    assert len(proxy.seen) == tries
    assert all(0 < wait < 1 for wait in waits)


def test_a_refusal_is_not_retried(client, proxy, study):
    with pytest.raises(Invalid):
        client.submit_forecasts(study.id, forecast("e", "m", 7))
    assert len(proxy.seen) == 1


def test_a_server_that_is_not_there_has_stored_nothing(dead_url, waits):
    with pytest.raises(Unreachable, match="forecast-ledger serve"):
        Client(dead_url, ADMIN_KEY).submit_forecasts("rain", ROW)
    assert len(waits) == 5
    assert waits[0] < waits[2] < waits[4]


def test_a_write_with_no_answer_says_so_and_can_be_settled(client, proxy, study):
    proxy.will(drop_reply, drop_request, answer(503))
    with pytest.raises(LoadInterrupted, match="may or may not have been stored") as caught:
        client.submit_forecasts(study.id, ROW)
    assert caught.value.resume().count == study.counts()["forecasts"] == 1


def test_a_key_is_not_made_twice(client, proxy, study):
    proxy.will(answer(503), drop_reply)
    made = client.make_key("analyst", study.id)
    assert [key.id for key in client.list_keys(study.id)] == [made.id]
    assert study.using(key=made.key).get("").status_code == 200
    proxy.will(*[drop_reply] * 3)
    with pytest.raises(NoAnswer, match="may have been made"):
        client.make_key("analyst", study.id)
    assert len(client.list_keys(study.id)) == 2


def test_a_study_and_a_plan_are_not_locked_twice(client, proxy):
    proxy.will(drop_reply)
    study = client.register_study(registration())
    proxy.will(drop_reply)
    assert client.lock_plan(study.id, PLAN).number == 2
    proxy.will(*[drop_reply] * 3)
    with pytest.raises(NoAnswer) as caught:
        client.lock_plan(study.id, PLAN)
    key = caught.value.detail.split()[-1].rstrip(".")
    assert client.lock_plan(study.id, PLAN, idempotency_key=key).number == 3
    assert len(client.list_plans(study.id)) == 3


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (answer(200), UnexpectedReply),
        (answer(200, body=b"[1]"), UnexpectedReply),
        (answer(404), UnexpectedReply),
        (answer(500, body=ADMIN_KEY.encode()), UnexpectedReply),
        (answer(413), TooLarge),
        (answer(307, {"Location": "/healthz"}), UnexpectedReply),
    ],
)
def test_a_reply_that_is_not_a_ledgers_is_a_clear_error(client, proxy, reply, error):
    for ask in (client.list_studies, lambda: client.leaderboard("rain")):
        proxy.will(reply)
        with pytest.raises(error) as caught:
            ask()
        assert ADMIN_KEY not in str(caught.value)
    assert len(proxy.seen) == 2


def test_a_key_revoked_between_tries_leaves_the_write_in_doubt(proxy, server, study):
    made = study.new_key("model", models=["m"])
    proxy.will(drop_reply, after(lambda: server.request("DELETE", f"/v1/keys/{made['id']}")))
    with pytest.raises(LoadInterrupted, match="may or may not") as caught:
        Client(proxy.url, made["key"]).submit_forecasts(study.id, ROW)
    assert study.counts()["forecasts"] == 1
    from_a_worker = pickle.loads(pickle.dumps(caught.value))
    assert from_a_worker.idempotency_key == caught.value.idempotency_key
    assert str(from_a_worker) == str(caught.value)
