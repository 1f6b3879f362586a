"""`score` puts only some rows before the ledger's rules. It must refuse and store as all would."""

import numpy as np
import polars as pl
import pytest

from forecast_ledger.importers.admission import snapshot_of
from forecast_ledger.importers.as_sent import event_records, forecast_records, resolution_records
from forecast_ledger.importers.history import History
from forecast_ledger.importers.options import registration
from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.events import EventWrite
from forecast_ledger.ledger.entries.forecasts import ForecastWrite
from forecast_ledger.ledger.entries.plans import StudyWrite
from forecast_ledger.ledger.entries.resolutions import ResolutionWrite
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.refusals import Refusal
from forecast_ledger.records.validation import validate_rows

ROWS, DAY = 150, 86_400 * 10**6
NUMBER = ["1.5", "-1e100", None, "2e100"]
# The first value of each field is the usual one. Of the others, some are allowed and some are not.
EVENT = {
    "closes_at": [9 * DAY, 10 * DAY, 11 * DAY, 10**18],
    "weight": [1.0, 0.0, -1.0, 1e300],
    "tags.site": ["a", None, " ", "x" * 999],
    "question": [None, "Why?", "x" * 99_999],
}
FORECAST = {
    "model": ["m", "n", "@benchmark", "a\nb"],
    "issued_at": [DAY, None, 9 * DAY, 9 * DAY + 1],
    "model_version": ["1", "2", " "],
}
KINDS = {
    "binary": ({"outcome": ["true", "false", None]}, {"probability": [0.5, 0.0, 1.0]}),
    "categorical": (
        {"outcome": ["a", "b", None, "c"], "outcomes": [["a", "b"], ["a", "a"], ["a", "b", "c"]]},
        {
            "probabilities": [[0.5, 0.5], [0.3, 0.695], [0.3, 0.6]],
            "labels": [["a", "b"], ["a", "c"]],
        },
    ),
    "point": ({"outcome": NUMBER}, {"value": [1.0, -1e100, 2e100]}),
    "sample": (
        {"outcome": NUMBER},
        {
            "samples": [
                [2.0, 1.0],
                [3.0, 1.0, 2.0],
                [1.0],
                [0.0] * 10_001,
                [0.0, 2e100],
                [-2e100, 0.0],
            ]
        },
    ),
    "quantile": (
        {"outcome": NUMBER},
        {
            "quantiles": [
                {"0.1": low, "0.9": high}
                for low, high in [(1.0, 1.0), (0.0, 9.0), (1.1, 1.0), (1.0, None), (-2e100, 0.0)]
            ]
        },
    ),
}


def by_every_rule(history, study):
    ledger = Ledger((first := StudyWrite(study)).study)
    append(ledger, first, now=20 * DAY, sent_by="test")
    for write, records in (
        (EventWrite, event_records(history.events)),
        (ForecastWrite, forecast_records(history.forecasts)),
        (ResolutionWrite, resolution_records(history.resolved, history.kind)),
    ):
        append(
            ledger,
            write(ledger, validate_rows(write.record, records)),
            now=20 * DAY,
            sent_by="test",
        )
    return ledger


def held(make_ledger):
    try:
        ledger = make_ledger()
    except Refusal:
        return None
    names = {
        "events": ("closes_at", "resolves_at", "weight", "width"),
        "forecasts": ("event", "version", "issued_at", "probabilities", "start", "size"),
        "resolutions": ("event", "status", "outcome"),
    }
    columns = [getattr(ledger.tables[table], name) for table in names for name in names[table]]
    return ledger.versions.all, [column.values.tolist() for column in columns]


def changes():
    for kind, own in KINDS.items():
        for name, values in (
            own[0] | own[1] | (EVENT | FORECAST if kind == "binary" else {})
        ).items():
            yield from (
                pytest.param(kind, name, v, id=f"{kind}-{name}-{n}") for n, v in enumerate(values)
            )


@pytest.mark.parametrize(("kind", "changed", "value"), list(changes()))
def test_one_odd_row_is_refused_or_stored_as_the_rules_would(kind, changed, value):
    choices = EVENT | KINDS[kind][0], FORECAST | KINDS[kind][1]
    tables = [{name: [values[0]] * ROWS for name, values in of.items()} for of in choices]
    (tables[0] | tables[1])[changed][-2] = value
    ids, place = (
        np.arange(ROWS).astype(str),
        {"unit": pl.lit("row"), "line": pl.int_range(1, ROWS + 1)},
    )
    events = pl.DataFrame(tables[0] | {"id": ids, "resolves_at": 10 * DAY, "source": "test"})
    forecasts = pl.DataFrame(tables[1] | {"event": ids})
    history = History.of(kind, events.with_columns(**place), forecasts.with_columns(**place), [])
    study = registration("test", history, {})
    quick = held(lambda: snapshot_of(history, study).ledger)
    assert quick == held(lambda: by_every_rule(history, study))
    assert quick or value != (choices[0] | choices[1])[changed][0]
