"""Whatever writes are accepted, at the edges of every limit, each read works and the log verifies.

Writes come from the registry of entry types and reads from the table of routes, so that new ones
are covered as they are added.
"""

import random
from collections import Counter
from datetime import datetime
from functools import partial
from itertools import combinations_with_replacement, product
from typing import get_args

import pytest
from hypothesis import settings

from forecast_ledger import Client
from forecast_ledger.http.pages import routes as pages
from forecast_ledger.kinds.quantity_kind import QuantityKind
from forecast_ledger.ledger.entries.registry import ENTRY_TYPES
from forecast_ledger.records import limits
from forecast_ledger.records.sent.forecasts import VALUE_FIELDS
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.study_kinds import OUTCOME_FORMS, StudyKind
from tests.guarantees.edges import FIRST, LAST, LETTERS, NEAR_THE_END, TIMES, Edges
from tests.releases.released import StoredStudy
from tests.support.proofs import audit, download, faults, key_of, verify
from tests.support.quantities import FIELDS
from tests.support.servers import on_sqlite_only
from tests.support.studies import DAY, RULE, Study, event, forecast, history, ok

MODELS, LABELS = ["m", LETTERS[1] * limits.NAME_LENGTH], ["x", '"' * limits.NAME_LENGTH]
EVENTS = ["e", "f", "g", "=" * limits.NAME_LENGTH]
KNOWN = {
    "id": EVENTS,
    "event": EVENTS,
    "model": MODELS,
    "market": MODELS,
    "models": [MODELS],
    "members": [MODELS],
    "outcomes": [LABELS],
    "outcome": [True, False, *LABELS],
    # These lean towards what leaves something to score.
    "closes_at": TIMES[:-1],
    "resolves_at": [*TIMES[2:], NEAR_THE_END, NEAR_THE_END],
    "starts_at": TIMES[:3],
    "ends_at": TIMES[3:],
    "min_coverage": [0],
    "status": ["resolved"] * 3 + ["void", "disputed"],
    "probabilities": [dict(zip(LABELS, pair, strict=True)) for pair in [(0, 1), (1, 5e-324)]],
    "odds": [dict(zip(names, (1 + 1e-15, 1e9), strict=True)) for names in (LABELS, ("yes", "no"))],
}
ASKED = {"a": MODELS[0], "b": "@benchmark", "model": MODELS[0], "position": 0, "old": 1}
NUMBERS = [-1e100, -1, 0, 5e-324, 1e100]
LEVELS = {"live": [1e-12, 0.5, 1 - 1e-12], "retrospective": [n / 200 for n in range(1, 200)]}


def known(kind, mode):
    """Quantities get extreme numbers, and neither they nor probabilities get the other's fields."""
    if OUTCOME_FORMS[kind] != "number":
        refused = [*FIELDS.values(), "levels", "unit", "transform", "range"]
        return KNOWN | {name: [] for name in refused} | {"primary_score": ["brier", "log", "rps"]}
    ends, levels = list(combinations_with_replacement(NUMBERS, 2)), LEVELS[mode]
    own = {
        "quantile": {
            "primary_score": ["wis"],
            "levels": [levels],
            "quantiles": [{str(t): pair[t > 0.5] for t in levels} for pair in ends],
        },
        "sample": {
            "primary_score": ["crps", "fair_crps"],
            "samples": [*ends, NUMBERS * (limits.SAMPLES // len(NUMBERS))],
        },
        "point": {"primary_score": ["squared_error", "absolute_error"], "value": NUMBERS},
    }
    refused = [*VALUE_FIELDS, *QuantityKind.unused_conventions, "levels", "outcomes"]
    foreign = {name: [] for name in refused if name != "withdrawn"}
    # A benchmark that needs history seldom leaves anything to score.
    benchmarks = [{"kind": "constant", FIELDS[kind]: v} for v in own[kind][FIELDS[kind]][-5:]]
    benchmarks += [{"kind": name} for name in ("base_rate", "persistence", "none")]
    benchmarks += [{"kind": "model", "model": MODELS[0]}]
    common = {"outcome": NUMBERS, "range": ends, "benchmark": benchmarks}
    return KNOWN | foreign | own[kind] | common


def send_until_accepted(post, draw):
    """Draws a few times, adding the fields that were missing. Returns whether a row was stored."""
    missing = []
    for _ in range(12):
        response = post(draw(also=missing))
        if response.status_code not in (409, 422):
            assert response.is_success, response.text
            return response.status_code == 201
        found = response.json()["errors"]
        missing += [fault["field"] for fault in found if fault["code"] == "missing"]
    return False


def register(server, edges, id, **fields):
    fields |= {"id": id, "resolution_rule": RULE}
    also = ["levels"] if fields["kind"] == "quantile" else []
    for _ in range(200):
        if server.post("/v1/studies", edges.record(StudyCreate, also=also) | fields).is_success:
            return StoredStudy(server, id)
    pytest.fail("No registration was accepted.")


def write(study, edges, kinds, stored):
    for entry_type in map(ENTRY_TYPES.get, kinds):
        post, draw = partial(study.post, entry_type.table), partial(edges.record, entry_type.record)
        stored[entry_type.kind] += send_until_accepted(post, draw)


def reads(server):
    """The path and the required parameters of every route that reads one study."""
    for path, methods in ok(server.get("/openapi.json"))["paths"].items():
        if "get" in methods:
            parameters = methods["get"].get("parameters", [])
            yield path, [p["name"] for p in parameters if p["required"] and p["in"] == "query"]
    for route in pages.router.routes:
        fields = [
            p.field_info.annotation.model_fields
            for p in route.dependant.query_params
            if hasattr(p.field_info.annotation, "model_fields")
        ]
        yield route.path, [name for of in fields for name in of if of[name].is_required()]


def assert_whole(study):
    events = study.items("events")
    asked = ASKED | {"event": events[0]["id"] if events else "none"}
    for path, required in reads(study.server):
        if path.count("{") == 1 and "{study}" in path:
            query = {name: asked[name] for name in required}
            response = study.server.get(path.format(study=study.id), params=query)
            # A question may not apply to the study, as one about a model that never forecast.
            refusals = (404, 422) if required or "/charts/" in path else ()
            assert response.status_code in (200, 303, *refusals), (path, response.text)
    with Client(study.server.url, study.key) as client:
        assert study.id in str(client.leaderboard(study.id))
        assert study.id in str(client.report(study.id))
    report = verify(download(study), key_of(study))
    assert report["leaderboard"] == study.board(**report["leaderboard"]["as_of"])
    assert faults(audit(study.server.site, study.id)) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "mode"), list(product(get_args(StudyKind), ["live", "retrospective"]))
)
def test_whatever_is_accepted_can_be_read_and_verified(server, kind, mode):
    seeded, stored = random.Random(f"{kind} {mode} {server.site.is_postgres}"), Counter()
    edges, others = (
        Edges(seeded, known(kind, mode)),
        sorted(ENTRY_TYPES.keys() - {"study", "notices"}),
    )
    wanted = max(settings().max_examples // 100, 1)
    for _ in range(12 * wanted):
        study = register(server, edges, f"s{seeded.getrandbits(60)}", kind=kind, mode=mode)
        write(study, edges, ["events"] * 10 + ["forecasts"] * 24 + others, stored)
        assert_whole(study)
        study.travel_to(datetime.fromisoformat(NEAR_THE_END) + DAY)
        write(study, edges, ["resolutions"] * 10 + others + ["notices"], stored)
        assert_whole(study)
        stored["scored studies"] += study.board()["origins"]["scored"] > 0
        if stored["scored studies"] == wanted:
            return
    pytest.fail(f"Too few studies had anything to score. Stored: {dict(stored)}")


def test_times_that_lie_further_apart_than_any_duration(server):
    old = history(server, [True], {"m": [0.8]})
    old.send("events", event("long") | {"closes_at": FIRST, "resolves_at": LAST})
    old.send("forecasts", forecast("e0", "early", 0.5, issued_at="1900-01-01T00:00:00Z"))
    endless = Study(server, {"ends_at": LAST})
    endless.send("events", event("e", endless.start + DAY) | {"resolves_at": LAST})
    assert_whole(old)
    assert_whole(endless)
    assert endless.board()["final_at"].startswith("9000-")


@pytest.mark.slow
@on_sqlite_only
@pytest.mark.parametrize("path", ["forecasts", "events"])
def test_a_small_table_that_would_make_a_huge_entry_is_refused(server, path):
    labels = [f"{number:03}".ljust(limits.NAME_LENGTH, "x") for number in range(limits.OUTCOMES)]
    study = Study(server, kind="categorical", outcomes=labels)
    study.send("events", event("e", study.start + DAY))
    if path == "forecasts":
        header = ["event,model_version,data_version,model", *(f"probabilities.{x}" for x in labels)]
        lines = [f"e,1,1,m{number},1" + ",0" * (len(labels) - 1) for number in range(300)]
    else:
        header = [
            "question,closes_at,resolves_at,id",
            *(f"tags.{x}" for x in labels[: limits.TAGS]),
        ]
        lines = [f"?,{LAST},{LAST},{number}" + ",v" * limits.TAGS for number in range(6_000)]
    table = "\n".join([",".join(header), *lines])
    response = study.post(path, content=table, headers={"Content-Type": "text/csv"})
    assert (response.status_code, "Written out in full" in response.text) == (413, True)
    assert len(table) < 2**21
