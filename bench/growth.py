"""How amendments, entrants, withdrawals and their listings grow from 100,000 forecasts to 1M."""

from statistics import median

import orjson

from bench import figures
from bench.figures import duration, timed
from tests.support.studies import (
    DAY,
    Study,
    amendment,
    event,
    forecast,
    move,
    notice,
    ok,
    outcome,
    withdrawal,
)

MODELS, DAYS, TARGET = [f"m{number}" for number in range(20)], 1_000, 12
READS = {
    "A page of 10,000 amendments": "amendments?limit=10000",
    "All amendments as CSV": "amendments?format=csv",
    "A page of 10,000 amended events": "events?limit=10000",
    "A page of 10,000 forecasts with rationales": "forecasts?limit=10000",
    "The entrants": "models",
    "The notices": "notices",
    "What a model owes": "events?state=owed&model=m1",
    "Status": "status",
}


def measure(new_site):
    sizes = []
    for events in (5_000, 50_000):
        with new_site() as site:
            sizes.append(dict(_season(site, events)))
    figures.print_header("Work", "100k", "1M", "Growth", "Target")
    for work, small in sizes[0].items():
        large = sizes[1][work]
        figures.print_row(work, duration(small), duration(large), f"{large / small:.1f}", TARGET)


def _season(site, count):
    """Yields (work, seconds). A fifth of the events move, and a tenth of the rows have a text."""
    study = Study(site.serve(), {"clip": 1e-6})
    closing = {f"e{n}": study.start + (3 + n * DAYS // count) * DAY for n in range(count)}
    ids = list(closing)
    _sent(study, "events", [event(id, at) for id, at in closing.items()])
    yield "Sending the forecasts", sum(_sent(study, "forecasts", _rows(ids, m)) for m in MODELS)
    moves = [move(id, closing[id] + DAY) for id in ids[::5]]
    yield "Moving the events", _sent(study, "amendments", moves)

    def singly(path, rows):
        return median(_sent(study, path, [row]) for row in rows)

    yield "One more move", singly("amendments", (move(id, closing[id] + DAY) for id in ids[1:25:5]))
    yield "One forecast after it", singly("forecasts", (forecast(id, "m0", 0.5) for id in ids[:5]))
    yield "One entrant", singly("models", ({"model": m, "owner": "Lab"} for m in MODELS))
    yield "One notice", singly("notices", (notice("retitle", title=id) for id in ids[:5]))

    study.server.stop()
    study.server = site.serve()
    study.counts()
    yield "The first note after a restart", singly("amendments", [amendment("e0", note="Wet")])
    halfway = study.start + DAYS // 2 * DAY
    study.travel_to(halfway)
    due = [outcome(id, n % 3 == 0) for n, id in enumerate(ids) if closing[id] + 3 * DAY < halfway]
    _sent(study, "resolutions", due[:-10])
    earlier = study.board()["as_of"]["position"]
    _sent(study, "resolutions", due[-10:])
    for work, path in (READS | {"What changed": f"changes?from_position={earlier}"}).items():
        seconds, response = timed(study.server.get, f"/v1/studies/{study.id}/{path}")
        assert response.status_code == 200, response.text
        yield work, seconds
    _sent(study, "amendments", [amendment(ids[-1], close_now=True)])
    yield "The board after a move", timed(study.board)[0]


def _rows(ids, model):
    rows = [forecast(id, model, (n + len(model)) % 97 / 100) for n, id in enumerate(ids)]
    rows[::10] = [row | {"rationale": f"The form before {row['event']}"} for row in rows[::10]]
    rows[5::500] = [withdrawal(id, model) for id in ids[5::500]]
    return rows


def _sent(study, path, rows):
    bodies = [orjson.dumps(rows[first : first + 5_000]) for first in range(0, len(rows), 5_000)]
    return timed(lambda: [ok(study.post(path, content=body), 201) for body in bodies])[0]
