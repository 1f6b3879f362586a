"""An entry that is larger than a chunk is read in steps, and comes out whole."""

from functools import partial
from itertools import pairwise

import pytest

from forecast_ledger.proofs.export import Header, write_export
from forecast_ledger.store import heads, studies
from forecast_ledger.store.db.postgres import Postgres
from forecast_ledger.store.db.sqlite import Sqlite
from forecast_ledger.store.read.log_reading import read_log
from tests.support.proofs import audit, download, faults, key_of, verify
from tests.support.studies import DAY, PAST, Study, event, forecast, outcome

EVENTS, MODELS = 3_000, "abc"


@pytest.fixture
def study(server):
    study = Study(server, mode="retrospective")
    numbers = range(EVENTS)
    study.send("events", *(event(f"e{n}", PAST + n % 2 * DAY) for n in numbers))
    # Every group and the new versions are spread over all the chunks.
    rows = [forecast(f"e{n}", m, n / EVENTS, data_version=f"{n}") for n in numbers for m in MODELS]
    study.send("forecasts", *rows)
    study.send("resolutions", *(outcome(f"e{n}", n % 3 == 0) for n in numbers))
    return study


def test_large_entries_are_verified_and_audited(study):
    result = verify(download(study), key_of(study))
    assert (faults(result), result["export"]["opened"]) == ([], EVENTS * len(MODELS))
    assert faults(audit(study.server.site, study.id)) == []


def test_an_export_offers_a_pause_after_every_chunk_and_writes_little_at_once(study, monkeypatch):
    site, rows_read = study.server.site, [0]
    file = site.data_dir / "ledger.sqlite3"
    database = Postgres(site.database_url) if site.is_postgres else Sqlite(file)
    head, found = heads.read(database, study.id), studies.find(database, study.id)
    reader = database.reader

    def counting(read, connection, values):
        rows = read(connection, values)
        rows_read[0] += len(rows.get("position", ()))
        return rows

    monkeypatch.setattr(database, "reader", lambda query: partial(counting, reader(query)))
    log = read_log(database, found.study, head, size=head.size)
    chunks = write_export(Header("", ""), (item and item.opening for item in log))
    sizes, totals = zip(*((len(chunk), rows_read[0]) for chunk in chunks), strict=True)
    database.close()
    assert totals[-1] == sum(head.rows.values())
    assert max(after - before for before, after in pairwise([0, *totals])) < 2_000
    assert max(sizes) < 300_000 < sum(sizes)
