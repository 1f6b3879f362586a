"""A study on a running server, and short ways to write its records."""

import copy
import csv
import io
import uuid
from datetime import UTC, datetime, timedelta

from forecast_ledger.records.times import format_instant, to_micros
from forecast_ledger.store.db.schema import heads
from tests.support.servers import ADMIN_KEY

RULE = {"source": "Airport gauge", "criteria": "Over 0.2 mm in the day"}
PLAN = {"primary_score": "brier", "benchmark": {"kind": "uniform"}, "clip": None}
PAST = datetime(2020, 1, 1, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def iso(time):
    return format_instant(time)


def registration(plan=None, **fields):
    study = {"id": f"s-{uuid.uuid4().hex[:12]}", "title": "A test", "resolution_rule": RULE}
    return {**study, "plan": PLAN | (plan or {}), **fields}


def event(id, closes_at=PAST, *, horizon=DAY, **fields):
    times = {"closes_at": iso(closes_at), "resolves_at": iso(closes_at + horizon)}
    return {"id": id, "question": f"Will {id} happen?", **times, **fields}


def forecast(event, model, stated, **fields):
    value = {"probabilities" if isinstance(stated, dict) else "probability": stated}
    return (
        {"event": event, "model": model, "model_version": "1", "data_version": "1"} | value | fields
    )


def outcome(event, happened, **fields):
    return {"event": event, "outcome": happened, "source": "Airport gauge", **fields}


def void(event, **fields):
    return {"event": event, "status": "void", "reason": "The gauge broke", **fields}


def dispute(event, **fields):
    return {"event": event, "status": "disputed", "reason": "Two gauges disagree", **fields}


def correction(resolution):
    return {"reason": "The first reading was wrong", **resolution, "correction": True}


def amendment(event, **fields):
    """Times are datetimes."""
    stated = {name: iso(v) if isinstance(v, datetime) else v for name, v in fields.items()}
    return {"event": event, "reason": "The league said so", **stated}


def move(event, closes_at):
    return amendment(event, closes_at=closes_at, resolves_at=closes_at + DAY)


def withdrawal(event, model, **fields):
    return {**forecast(event, model, None), "withdrawn": True, **fields}


def notice(kind, **fields):
    return {"kind": kind, "reason": "The organiser decided so", **fields}


def ok(response, status=None):
    assert response.status_code in ((status,) if status else (200, 201)), response.text
    return response.json()


def refused(response, status):
    """The faults of a refusal, as (row, field, code)."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    return [(fault["row"], fault["field"], fault["code"]) for fault in response.json()["errors"]]


def by_model(board):
    return {row["model"]: row for row in board["models"]}


class Study:
    """Registers a study. `post` and `get` give the response; the rest insist on success."""

    def __init__(self, server, plan=None, *, key=ADMIN_KEY, **fields):
        self.server, self.key = server, key
        self.registered = ok(server.post("/v1/studies", registration(plan, **fields), key=key))
        self.id = self.registered["id"]
        self.start = datetime.fromisoformat(self.registered["registered_at"])

    def using(self, **changes):
        """The same study through another `server` or `key`."""
        other = copy.copy(self)
        vars(other).update(changes)
        return other

    def new_key(self, role, **fields):
        body = {"role": role, "study": self.id, **fields}
        return ok(self.server.post("/v1/keys", body, key=self.key), 201)

    def acting_as(self, role, **fields):
        return self.using(key=self.new_key(role, **fields)["key"])

    def post(self, path, body=None, **options):
        return self.server.post(f"/v1/studies/{self.id}/{path}", body, key=self.key, **options)

    def get(self, path, *, headers=None, **query):
        path = f"/v1/studies/{self.id}/{path}".rstrip("/")
        return self.server.get(path, params=query, key=self.key, headers=headers)

    def send(self, path, *rows):
        return ok(self.post(path, list(rows)))

    def board(self, **query):
        return ok(self.get("leaderboard", **query))

    def items(self, path, **query):
        """Every page of a listing."""
        page = ok(self.get(path, **query))
        items = page["items"]
        while page["next"]:
            page = ok(self.get(path, **query, cursor=page["next"]))
            items += page["items"]
        return items

    def csv(self, path, **query):
        response = self.get(path, format="csv", **query)
        assert response.status_code == 200, response.text
        return list(csv.DictReader(io.StringIO(response.text, newline="")))

    def counts(self):
        return ok(self.get(""))["counts"]

    def travel_to(self, time):
        """Moves the study into the future. Its clock never runs backwards, so it stays there."""
        with self.server.site.engine.begin() as connection:
            connection.execute(
                heads.update().where(heads.c.study == self.id), {"clock": to_micros(time)}
            )


def history(server, outcomes, models, /, plan=None, *, weights=None, **fields):
    """A retrospective study of one event a day, `e0` first. None leaves a gap."""
    study = Study(server, plan, mode="retrospective", **fields)
    weights = weights or [1] * len(outcomes)
    study.send("events", *(event(f"e{i}", PAST + i * DAY, weight=w) for i, w in enumerate(weights)))
    study.send(
        "forecasts",
        *(
            forecast(f"e{i}", model, stated)
            for model, column in models.items()
            for i, stated in enumerate(column)
            if stated is not None
        ),
    )
    study.send(
        "resolutions", *(outcome(f"e{i}", y) for i, y in enumerate(outcomes) if y is not None)
    )
    return study
