"""The deadlines that timestamps and large batches go by follow the amendments."""

from contextlib import closing

from forecast_ledger.records.times import to_micros
from forecast_ledger.store.db.postgres import Postgres
from forecast_ledger.store.db.sqlite import Sqlite
from forecast_ledger.store.read.deadlines import live_deadlines
from tests.support.studies import DAY, Study, amendment, event, move


def test_a_moved_event_has_just_its_latest_deadline(server):
    study, site = Study(server), server.site
    file = site.data_dir / "ledger.sqlite3"
    with closing(Postgres(site.database_url) if site.is_postgres else Sqlite(file)) as database:

        def days():
            deadlines, start = live_deadlines(database)[study.id], to_micros(study.start)
            times = {day: start + to_micros(day * DAY) for day in range(1, 9)}
            return [day for day, at in times.items() if deadlines.any_between(at, at)]

        study.send("events", event("a", study.start + DAY), event("b", study.start + 2 * DAY))
        assert days() == [1, 2]
        study.send("amendments", move("a", study.start + 7 * DAY))
        assert days() == [2, 7]
        study.send("amendments", move("a", study.start + 5 * DAY), amendment("b", note="Dry"))
        study.send("events", event("c", study.start + 3 * DAY))
        assert days() == [2, 3, 5]
