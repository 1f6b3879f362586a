"""Reads the questions and rules that a report quotes, which a study's state does not hold."""

from functools import partial

import sqlalchemy as sa

from forecast_ledger.analysis.listings.recorded import amended_texts
from forecast_ledger.analysis.report.events import RULES_SHOWN, EventTexts
from forecast_ledger.ledger.snapshot import Snapshot
from forecast_ledger.scoring.arrays import Ints
from forecast_ledger.store.db.database import Database
from forecast_ledger.store.db.schema import events
from forecast_ledger.store.read import loading


def event_texts(database: Database, snapshot: Snapshot) -> EventTexts:
    study = snapshot.study.id

    def of(numbers: Ints) -> list[tuple[str | None, str | None]]:
        texts = amended_texts(snapshot, partial(loading.fetch, database, study), numbers)
        return list(zip(texts["question"], texts["resolution_rule"], strict=True))

    rules, count = snapshot.remembered(
        "rules",
        lambda: _commonest_rules(database, study, snapshot.event_count),
        reads=["events"],
        size=lambda found: sum(len(rule or "") for rule in found[0]),
    )
    return EventTexts(of, rules, count)


def _commonest_rules(
    database: Database, study: str, event_count: int
) -> tuple[dict[str | None, int], int]:
    uses = sa.func.count()
    query = (
        sa.select(events.c.resolution_rule, uses, sa.func.count().over())
        .where(events.c.study == study, events.c.number < event_count)
        .group_by(events.c.resolution_rule)
        # Ties go by the log's order, since databases do not agree on the order of text.
        .order_by(uses.desc(), sa.func.min(events.c.number))
        .limit(RULES_SHOWN)
    )
    with database.reading() as connection:
        rows = connection.execute(query).all()
    return {rule: count for rule, count, _ in rows}, rows[0][2] if rows else 0
