"""Tells whether events that are named only for their times are those that a study holds."""

from itertools import chain

import polars as pl

from forecast_ledger.importers.history import refuse_rows
from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.fields import Columns
from forecast_ledger.records.refusals import Conflict


def refuse_other_events(events: pl.DataFrame, listing: Columns) -> None:
    """An event that is named for its time is the stored one only if all that is said of it agrees.

    Otherwise rows of one day, in another order, would give one site the other's outcome.
    """
    stored_tags = dict(zip(listing["id"], listing["tags"], strict=True))
    crowded = {
        event.partition(" #")[0] for event in chain(stored_tags, events["id"]) if " #" in event
    }
    known = events.filter(~pl.col("new"))
    differing = []
    for row in known.iter_rows(named=True):
        theirs = {f"tags.{name}": value for name, value in stored_tags[row["id"]].items()}
        if row["stored_question"] != row["id"]:
            theirs["question"] = row["stored_question"]
        # Where the time is shared, what the files leave unsaid cannot be taken to agree.
        unsure = row["id"].partition(" #")[0] in crowded
        others = (
            n for n, value in theirs.items() if row.get(n) != value and (unsure or row.get(n))
        )
        differing.append(next(others, None))
    message = (
        "Nothing but its time and turn names the event {id}, and the study has it with another "
        "{what}. Give the rows in the order, and with the --tags, of the first import. In a new "
        "study, tell events apart with --id COLUMN,COLUMN."
    )
    others_found = known.with_columns(what=pl.Series(differing, dtype=pl.String)).drop_nulls("what")
    refuse_rows(others_found, Code.ALREADY_DEFINED, message, kind=Conflict)
