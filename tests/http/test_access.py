import pytest

from tests.support.servers import ADMIN_KEY
from tests.support.studies import (
    DAY,
    PLAN,
    Study,
    event,
    forecast,
    ok,
    outcome,
    refused,
    registration,
)


def organiser_key(server):
    return ok(server.post("/v1/keys", {"role": "organiser"}), 201)


def attempts(study):
    dry = {"params": {"dry_run": "true"}}
    return {
        "read": study.get("leaderboard"),
        "forecast": study.post("forecasts", forecast("e", "m", 0.5), **dry),
        "resolve": study.post("resolutions", outcome("e", True), **dry),
        "define": study.post("events", event("f", study.start + DAY), **dry),
        "plan": study.post("plans", PLAN, **dry),
        "make keys": study.server.post(
            "/v1/keys", {"role": "analyst", "study": study.id}, key=study.key
        ),
    }


def with_an_event(server, **fields):
    study = Study(server, **fields)
    study.send("events", event("e", study.start + DAY))
    return study


@pytest.mark.parametrize(
    ("role", "fields", "allowed"),
    [
        ("analyst", {}, {"read"}),
        ("model", {"models": ["m"]}, {"read", "forecast"}),
        ("model", {"models": ["rival"]}, {"read"}),
        ("resolver", {}, {"read", "resolve"}),
        ("organiser", {}, {"read", "forecast", "resolve", "define", "plan", "make keys"}),
    ],
)
def test_each_role_may_do_just_its_part(server, role, fields, allowed):
    study = with_an_event(server).acting_as(role, **fields)
    statuses = {name: response.status_code for name, response in attempts(study).items()}
    assert {name for name, status in statuses.items() if status < 300} == allowed
    assert {status for status in statuses.values() if status >= 300} <= {403}
    assert server.post("/v1/studies", registration(), key=study.key).status_code == 403


def test_a_private_study_looks_like_no_study_at_all(server):
    private = with_an_event(server)
    for key, status in [(None, 401), ("fl_unknown", 401), (organiser_key(server)["key"], 404)]:
        hidden, unknown = (
            attempts(private.using(key=key)),
            attempts(private.using(key=key, id="none")),
        )
        assert {response.status_code for response in hidden.values()} == {status}
        assert [r.content for r in hidden.values()] == [r.content for r in unknown.values()]
        assert private.id not in server.get("/v1/studies?limit=10000", key=key).text


def test_a_public_study_is_open_to_read_and_not_to_write(server):
    public = with_an_event(server, visibility="public")
    for key, refusal in [(None, 401), (organiser_key(server)["key"], 403)]:
        statuses = {name: r.status_code for name, r in attempts(public.using(key=key)).items()}
        assert statuses == dict.fromkeys(statuses, refusal) | {"read": 200}
        assert public.id in server.get("/v1/studies?limit=10000", key=key).text
    assert (
        public.using(key="fl_mistyped").get("leaderboard").headers["www-authenticate"] == "Bearer"
    )


def test_an_organiser_runs_its_own_studies_and_no_others(server):
    mine, theirs = organiser_key(server), organiser_key(server)
    body = registration()
    study = Study(server, key=mine["key"], id=body["id"])
    analyst = study.new_key("analyst", label="The desk")
    assert server.post("/v1/studies", body, key=mine["key"]).status_code == 200
    assert server.post("/v1/studies", body, key=theirs["key"]).status_code == 409

    [listed] = ok(server.get("/v1/keys", key=mine["key"]))["items"]
    assert listed | {"key": analyst["key"]} == analyst
    assert ok(server.get("/v1/keys", key=theirs["key"], params={"study": study.id}))["items"] == []
    for role in ("admin", "organiser"):
        assert server.post("/v1/keys", {"role": role}, key=mine["key"]).status_code == 403
    for target in (analyst, mine):
        assert (
            server.request("DELETE", f"/v1/keys/{target['id']}", key=theirs["key"]).status_code
            == 404
        )
    assert server.request("DELETE", f"/v1/keys/{analyst['id']}", key=mine["key"]).status_code == 204


def test_a_revoked_key_stops_at_once_in_every_process(server, other_server):
    study = with_an_event(server)
    rows = [forecast("e", "m", 0.5), forecast("unknown", "m", 0.5), forecast("e", "rival", 0.5)]
    for row in rows:
        key = study.new_key("model", models=["m"])
        elsewhere = study.using(server=other_server, key=key["key"])
        elsewhere.send("forecasts", rows[0])
        assert server.request("DELETE", f"/v1/keys/{key['id']}").status_code == 204
        assert elsewhere.post("forecasts", row).status_code == 401
        assert elsewhere.get("forecasts").status_code == 401
    assert study.counts()["forecasts"] == len(rows)


def test_a_key_with_one_model_need_not_name_it(server):
    study, row = with_an_event(server), forecast("e", "m", 0.5)
    del row["model"]
    key = study.new_key("model", models=["emos"])
    study.using(key=key["key"]).send("forecasts", row)
    assert [(row["model"], row["sent_by"]) for row in study.items("forecasts")] == [
        ("emos", key["id"])
    ]
    two = study.acting_as("model", models=["a", "b"])
    assert refused(two.post("forecasts", row), 422) == [(0, "model", "missing")]


def test_mixed_faults_get_403_else_422_else_409(server):
    study = with_an_event(server)
    study.send("resolutions", outcome("e", True))
    sender = study.acting_as("model", models=["m"])
    rows = [forecast("e", "m", 0.5), forecast("unknown", "m", 0.5), forecast("e", "rival", 70)]
    assert [sender.post("forecasts", rows[:n]).status_code for n in (3, 2, 1)] == [403, 422, 409]


def test_secrets_are_neither_stored_nor_logged(server):
    key = Study(server).new_key("analyst")["key"]
    stored = repr(server.site.sql("SELECT * FROM keys")) + server.log.read_text()
    assert key not in stored
    assert ADMIN_KEY not in stored


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"role": "analyst"}, "study"),
        ({"role": "admin", "study": "x"}, "study"),
        ({"role": "model", "study": "x"}, "models"),
        ({"role": "resolver", "study": "x", "models": ["m"]}, "models"),
        ({"role": "owner"}, "role"),
    ],
)
def test_a_key_must_fit_its_role(server, body, field):
    assert [fault[1] for fault in refused(server.post("/v1/keys", body), 422)] == [field]
