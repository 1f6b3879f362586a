"""Large studies in memory, made from arrays without the cost of a record for each row."""

import numpy as np
import orjson

from forecast_ledger.analysis.board.leaderboard import leaderboard
from forecast_ledger.analysis.comparison.pair import comparison
from forecast_ledger.analysis.sample.scope import Scope
from forecast_ledger.ledger.appending import append
from forecast_ledger.ledger.entries.plans import StudyWrite
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.ledger.state import Ledger
from forecast_ledger.records.asked.queries import ComparisonQuery, View
from forecast_ledger.records.sent.studies import StudyCreate
from forecast_ledger.records.times import to_micros
from tests.support.studies import DAY, PAST, registration

_DAY, _START = to_micros(DAY), to_micros(PAST)


def instant(days):
    return _START + np.rint(np.multiply(days, _DAY)).astype(np.int64)


def _stored(columns):
    if columns[0].ndim == 1:
        return {"probability": np.concatenate(columns)}
    rows = (row[~np.isnan(row)].tolist() for column in columns for row in column)
    return {"probabilities": [orjson.dumps(row).decode() for row in rows]}


class ArrayStudy:
    """Times are in days. Events and forecasts, of which NaN is a gap, are all there on day -1.

    A forecast of a quantity is a row, which NaN pads if it has fewer samples than the others.
    """

    def __init__(
        self, days, models, plan=None, *, horizon=1, weights=1, covariates=None, tags=None, **fields
    ):
        write = StudyWrite(StudyCreate(**registration(plan, id="arrays", **fields)))
        self.ledger, count = Ledger(write.study), len(days)
        append(self.ledger, write, now=int(instant(-2)), sent_by="organiser")
        self.due = np.add(days, horizon)
        closes_at, blank = instant(days), [None] * count
        names, columns = list(models), [np.asarray(column, float) for column in models.values()]
        stated = [np.flatnonzero(~np.isnan(own.reshape(count, -1)[:, 0])) for own in columns]
        events = np.concatenate(stated)
        self._enter(
            -1,
            events={
                "id": [f"e{number}" for number in range(count)],
                "closes_at": closes_at,
                "resolves_at": instant(self.due),
                "weight": np.broadcast_to(weights, count),
                "fingerprint": np.zeros(count),
                "covariates": covariates or blank,
                "tags": [orjson.dumps(own).decode() for own in tags] if tags else blank,
                "outcomes": blank,
            },
            versions={"model": names, "model_version": names, "data_version": names},
            forecasts={
                "event": events,
                "version": np.repeat(np.arange(len(names)), list(map(len, stated))),
                "issued_at": closes_at[events],
                **_stored([column[some] for column, some in zip(columns, stated, strict=True)]),
            },
        )

    def resolve(self, outcomes, *, events=None, day=None):
        """By default the first events, as the last of them falls due. None is a void."""
        events = np.arange(len(outcomes)) if events is None else np.asarray(events)
        outcomes = np.asarray(outcomes).tolist()
        rows = {
            "event": events,
            "status": ["void" if outcome is None else "resolved" for outcome in outcomes],
            "outcome": outcomes,
            "known_at": [None] * len(events),
            "fingerprint": np.zeros(len(events)),
        }
        self._enter(self.due[events].max() if day is None else day, resolutions=rows)
        return self

    def retire(self, model, *, day):
        row = {"model": [model], "owner": [None], "retired": [True], "fingerprint": [0]}
        self._enter(day, models=row)
        return self

    def scope(self, day=None):
        """By default, just after the last entry."""
        times = self.ledger.entries.recorded_at.values
        whole = Snapshot(self.ledger, len(times) - 1, int(times[-1]))
        return Scope.of(whole.earlier(whole.at + 1 if day is None else int(instant(day))), View())

    def rows(self, day=None):
        return {row.model: row for row in leaderboard(self.scope(day)).models}

    def compare(self, a="a", b="b", *, day=None, **options):
        return comparison(self.scope(day), ComparisonQuery(a=a, b=b, **options))

    def _enter(self, day, **tables):
        entries = self.ledger.entries
        position, at = len(entries), max(int(instant(day)), entries.recorded_at.values[-1] + 1)
        entries.extend({"position": [position], "recorded_at": [at], "sent_by": ["anyone"]})
        for name, rows in tables.items():
            count = len(next(iter(rows.values())))
            self.ledger.tables[name].extend({**rows, "position": np.full(count, position)})
