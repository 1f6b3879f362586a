"""Short ways to write odds, quotes and decision rules."""

from tests.support.studies import DAY, PAST, Study, event, forecast, ok, outcome


def priced(event, model, **fields):
    return {"event": event, "model": model, "model_version": "1", "data_version": "1", **fields}


def odds(event, model="book", /, **by_label):
    return priced(event, model, odds=by_label)


def quote(event, bid, ask=None, model="market", **fields):
    return priced(event, model, bid=bid, ask=bid if ask is None else ask, **fields)


def rule(id="value", **fields):
    return {"id": id, "model": "a", "market": "market", "margin": 0.05, "cost": 0.02, **fields}


def traded(server, outcomes, forecasts, *rules, horizon=DAY, plan=None):
    """A retrospective study of one event a day, each quoted at 0.5. None leaves a gap."""
    plan = {"decision_rules": list(rules or [rule()]), **(plan or {})}
    study, ids = Study(server, plan, mode="retrospective"), [f"e{i}" for i in range(len(outcomes))]
    study.send("events", *(event(id, PAST + i * DAY, horizon=horizon) for i, id in enumerate(ids)))
    stated = [forecast(id, "a", p) for id, p in zip(ids, forecasts, strict=True) if p is not None]
    study.send("forecasts", *stated, *(quote(id, 0.5) for id in ids))
    ended = [outcome(id, bool(y)) for id, y in zip(ids, outcomes, strict=True) if y is not None]
    study.send("resolutions", *ended)
    return study


def first_rule(study, **query):
    return ok(study.get("decisions", **query))["rules"][0]


def counted(counts):
    return {name: count for name, count in counts.items() if count and name != "total"}
