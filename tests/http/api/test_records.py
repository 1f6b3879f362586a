"""Writing records and listing them."""

from forecast_ledger.records.sent.events import EventRead
from forecast_ledger.records.sent.forecasts import ForecastRead
from forecast_ledger.records.sent.resolutions import ResolutionRead
from tests.support.studies import (
    DAY,
    HOUR,
    PAST,
    PLAN,
    RULE,
    Study,
    correction,
    dispute,
    event,
    forecast,
    history,
    iso,
    ok,
    outcome,
    refused,
    registration,
    void,
)


def ids(study, path="events", **query):
    return [row.get("id") or row["event"] for row in study.items(path, **query)]


def test_registering_again_changes_nothing(server):
    body = registration()
    first = ok(server.post("/v1/studies", body), 201)
    assert (first["kind"], first["mode"], first["visibility"]) == ("binary", "live", "private")
    assert ok(server.post("/v1/studies", body), 200) == first
    assert ok(server.post("/v1/studies", body | {"kind": "binary"}), 200) == first


def test_every_field_comes_back_as_sent(server):
    study = Study(server, mode="retrospective", kind="categorical")
    rule = RULE | {"revisions": "First print", "missing_data": "Void", "void_if": "No reading"}
    sent = {
        ("events", EventRead): event(
            "e",
            outcomes=["b", "a"],
            resolution_rule=rule,
            weight=0.1,
            tags={"città": "Zürich"},
            covariates={"x": -1e-7},
        ),
        ("forecasts", ForecastRead): forecast(
            "e",
            "m",
            {"a": 1e-38, "b": 1},
            issued_at=iso(PAST - HOUR),
            data_cutoff="2019-12-31T01:02:03.000004Z",
        ),
        ("resolutions", ResolutionRead): outcome(
            "e", "a", known_at=iso(PAST + HOUR), data_version="v", reason="Two\nlines"
        ),
    }
    for position, ((path, kind), row) in enumerate(sent.items(), 1):
        receipt = ok(study.post(path, row), 201)
        [listed] = study.items(path)
        assert listed == listed | row | {
            "position": position,
            "recorded_at": receipt["recorded_at"],
        }
        assert kind(**listed).model_dump(mode="json", exclude_unset=True) == listed


def test_exact_repeats_are_skipped_and_changes_refused(server):
    study = history(server, [True], {})
    assert ok(study.post("events", event("e0")), 200) == {
        "study": study.id,
        "count": 0,
        "skipped": 1,
        "dry_run": False,
    }
    assert ok(study.post("events", [event("e0"), event("new")]), 201)["count"] == 1
    assert (
        ok(study.post("resolutions", [outcome("new", True), outcome("e0", True)]), 201)["count"]
        == 1
    )
    changed = study.post("events", event("e0", weight=2))
    assert refused(changed, 409) == [(0, "id", "already_defined")]
    assert ids(study) == ids(study, "resolutions") == ["e0", "new"]


def test_a_live_study_skips_a_repeat_of_an_event_that_has_closed(server):
    study = Study(server)
    row = event("e", study.start + HOUR)
    study.send("events", row)
    study.travel_to(study.start + DAY)
    assert ok(study.post("events", row), 200)["count"] == 0


def test_a_dry_run_checks_everything_and_stores_nothing(server):
    study, dry = history(server, [True], {}), {"params": {"dry_run": "true"}}
    before = study.counts()
    receipt = ok(study.post("events", [event("e0"), event("new")], **dry), 200)
    assert (receipt["count"], receipt["dry_run"], "position" in receipt) == (1, True, False)
    assert ok(study.post("forecasts", forecast("e0", "m", 0.5), **dry), 200)["count"] == 1
    assert study.post("resolutions", outcome("e0", False), **dry).status_code == 409
    assert (study.counts(), study.board()["models"]) == (before, [])


def test_an_event_from_another_process_can_be_forecast_at_once(server, other_server):
    study = Study(server)
    for id in "ab":
        study.send("events", event(id, study.start + DAY))
        assert (
            study.using(server=other_server).send("forecasts", forecast(id, "m", 0.5))["count"] == 1
        )


def test_a_pool_and_a_model_cannot_share_an_id(server):
    pool = {"id": "pool", "kind": "linear", "members": ["a", "b"]}
    study = history(server, [None], {"m": [0.5]}, {"combinations": [pool]})
    assert refused(study.post("forecasts", forecast("e0", "pool", 1)), 409) == [
        (0, "model", "id_taken")
    ]
    assert study.post("plans", PLAN | {"combinations": [pool | {"id": "m"}]}).status_code == 409


def test_a_later_plan_cannot_take_the_id_of_a_model_that_an_earlier_one_awaits(server):
    pool = {"id": "pool", "kind": "linear", "members": ["member"]}
    market = {"kind": "model", "model": "market"}
    study = Study(server, {"models": ["late"], "benchmark": market, "combinations": [pool]})
    clashes = [
        {"combinations": [{**pool, "id": id, "members": ["x"]}]}
        for id in ("late", "market", "member")
    ]
    for later in [*clashes, {"models": ["pool"]}]:
        assert refused(study.post("plans", PLAN | later), 409) == [
            (None, "combinations", "id_taken")
        ]
    ok(study.post("plans", PLAN | {"models": ["pool"], "combinations": [pool]}), 201)


def test_listings_filter_by_event_model_and_state(server):
    study = history(server, [True, True, None, None], {"a": [0.1, 0.2, 0.3], "b": [None, 0.4]})
    study.send("resolutions", correction(dispute("e1")), void("e3"))
    states = ("resolved", "disputed", "pending", "void", "open", "overdue")
    assert [ids(study, state=s) for s in states] == [
        ["e0"],
        ["e1"],
        ["e2"],
        ["e3"],
        [],
        ["e1", "e2"],
    ]
    assert ids(study, model="b") == ids(study, "forecasts", model="b") == ["e1"]
    assert [row["probability"] for row in study.items("forecasts", event="e1")] == [0.2, 0.4]
    assert ids(study, "forecasts", model="a", state="pending") == ["e2"]
    assert ids(study, "forecasts", event="none") == ids(study, "forecasts", model="none") == []
    assert [row["standing"] for row in study.items("resolutions", event="e1")] == [False, True]
    assert ids(study, "resolutions", state="void") == ["e3"]


def test_a_model_can_ask_what_it_owes_and_by_when(server):
    study = Study(server, {"lead_times": ["PT0S", "P1D"], "max_age": "P3D"})
    closing = {
        "done": 2 * DAY,
        "soon": HOUR,
        "new": 2 * DAY,
        "will be stale": 3.5 * DAY,
        "void": DAY,
    }
    study.send("events", *(event(id, study.start + after) for id, after in closing.items()))
    study.send("forecasts", forecast("done", "m", 0.5), forecast("will be stale", "m", 0.5))
    study.send("resolutions", void("void"))
    assert {row["id"]: row["due_at"] for row in study.items("events", state="owed", model="m")} == {
        "soon": iso(study.start + HOUR),
        "new": iso(study.start + DAY),
        "will be stale": iso(study.start + 3.5 * DAY),
    }
    study.travel_to(study.start + 2 * HOUR)
    assert ids(study, state="owed", model="m") == ["new", "will be stale"]
    assert refused(study.get("events", state="owed"), 422) == [(None, "model", "missing")]


def test_all_pages_are_as_of_the_first(server):
    study = history(server, [None] * 150, {})
    first = ok(study.get("events", state="pending"))
    study.send("resolutions", outcome("e0", True), outcome("e149", True))
    rest = ok(study.get("events", state="pending", cursor=first["next"]))
    assert [row["id"] for row in first["items"] + rest["items"]] == [f"e{n}" for n in range(150)]
    assert (len(first["items"]), rest["next"], rest["as_of"]) == (100, None, first["as_of"])


def test_studies_and_keys_page_too(server):
    key = ok(server.post("/v1/keys", {"role": "organiser"}))["key"]
    study = Study(server, key=key)
    made = [study.new_key("analyst")["id"] for _ in range(3)]
    first = ok(server.get("/v1/keys", key=key, params={"limit": 2}))
    rest = ok(server.get("/v1/keys", key=key, params={"limit": 2, "cursor": first["next"]}))
    assert ([row["id"] for row in first["items"] + rest["items"]], rest["next"]) == (made, None)
    assert study.id in server.get("/v1/studies", key=key, params={"format": "csv"}).text


def test_text_in_csv_cannot_run_as_a_formula(server):
    study = Study(server, mode="retrospective")
    names = ["=1+1", "+1", "-1", " =1", 'a,"b"']
    study.send("events", *(event(name, question=f"\t{name}\n") for name in names))
    study.send(
        "forecasts", *(forecast(e, model, 1, data_version="@x") for e in names for model in names)
    )
    study.send("resolutions", *(outcome(name, False) for name in names))
    guarded = ["'=1+1", "'+1", "'-1", "' =1", 'a,"b"']
    assert [row["id"] for row in study.csv("events")] == guarded
    assert study.csv("events")[0]["question"] == "'\t=1+1\n"
    assert {row["data_version"] for row in study.csv("losses")} == {"'@x"}
    board = study.csv("leaderboard")
    assert {row["model"] for row in board} == {*guarded, "'@benchmark"}
    assert board[0]["skill_brier"] == "-3.0"


def test_a_resolution_s_flags_are_listed_as_booleans(server):
    [row] = history(server, [True], {}).items("resolutions")
    assert (type(row["correction"]), type(row["standing"])) == (bool, bool)
