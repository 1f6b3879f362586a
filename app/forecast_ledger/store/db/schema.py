"""The tables. `migrations/` builds them, and adds the triggers that make them append-only.

Every key of a study's table starts with the study, and no write spans two studies, so the tables
can be distributed by study. JSON is held as text, exactly as it was hashed.
"""

from datetime import datetime
from typing import Any, get_args

import sqlalchemy as sa
from sqlalchemy.engine import Dialect

from forecast_ledger.ledger.tables import TABLES
from forecast_ledger.proofs.entries import EntryKind
from forecast_ledger.records.times import from_micros, to_micros


class Instant(sa.TypeDecorator[int]):
    """Microseconds since the Unix epoch. PostgreSQL holds them as `timestamptz`."""

    impl = sa.BigInteger
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> sa.types.TypeEngine[Any]:
        native = sa.DateTime(timezone=True) if dialect.name == "postgresql" else sa.BigInteger()
        return dialect.type_descriptor(native)

    def process_bind_param(self, value: int | None, dialect: Dialect) -> datetime | int | None:
        return from_micros(value) if value is not None and dialect.name == "postgresql" else value

    def process_result_value(self, value: datetime | int | None, dialect: Dialect) -> int | None:
        return to_micros(value) if isinstance(value, datetime) else value


metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "uq": "%(table_name)s_%(column_0_N_name)s_unique",
        "fk": "%(table_name)s_%(referred_table_name)s_fk",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)


def _required(name: str, kind: type[sa.types.TypeEngine[Any]]) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _numbered(name: str, *rest: sa.schema.SchemaItem) -> sa.Table:
    """A table whose rows are numbered from 0 within their study, in the order of its log."""
    return sa.Table(
        name,
        metadata,
        sa.Column("study", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        _required("position", sa.Integer),
        *rest,
        sqlite_with_rowid=False,
    )


def _in_an_entry() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["study", "position"], ["entries.study", "entries.position"])


keys = sa.Table(
    "keys",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("digest", sa.LargeBinary, nullable=False, unique=True),
    _required("role", sa.Text),
    sa.Column("study", sa.Text),
    sa.Column("models", sa.Text),
    sa.Column("label", sa.Text),
    _required("created_at", Instant),
    sa.Column("revoked_at", Instant),
    sa.CheckConstraint("role IN ('admin', 'organiser', 'model', 'resolver', 'analyst')", "role"),
)

# The public half of each key that has signed for this ledger. The last one signs now.
signers = sa.Table(
    "signers",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    _required("public_key", sa.LargeBinary),
    _required("adopted_at", Instant),
)

studies = sa.Table(
    "studies",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _required("title", sa.Text),
    sa.Column("description", sa.Text),
    _required("kind", sa.Text),
    sa.Column("outcomes", sa.Text),
    _required("mode", sa.Text),
    _required("visibility", sa.Text),
    sa.Column("resolution_rule", sa.Text),
    sa.Column("weights_meaning", sa.Text),
    sa.Column("out_of_sample", sa.Boolean),
    sa.Column("levels", sa.Text),
    sa.Column("unit", sa.Text),
    sa.CheckConstraint(
        "kind IN ('binary', 'categorical', 'ordinal', 'quantile', 'sample', 'point')", "kind"
    ),
    sa.CheckConstraint("mode IN ('live', 'retrospective')", "mode"),
    sa.CheckConstraint("visibility IN ('private', 'public')", "visibility"),
)

# The one row of a study that changes, and only forwards. Locking it serialises the study's writes.
heads = sa.Table(
    "heads",
    metadata,
    sa.Column("study", sa.Text, sa.ForeignKey("studies.id"), primary_key=True),
    *(_required(counted, sa.Integer) for counted in TABLES),
    _required("frontier", sa.LargeBinary),
    _required("recorded_at", Instant),
    _required("clock", Instant),
)

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("study", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    _required("kind", sa.Text),
    _required("recorded_at", Instant),
    _required("sent_by", sa.Text),
    _required("count", sa.Integer),
    _required("manifest", sa.LargeBinary),
    _required("leaf", sa.LargeBinary),
    sa.Column("seed", sa.LargeBinary),
    _required("version", sa.Integer),
    sa.CheckConstraint(f"kind IN {get_args(EntryKind)}", "kind"),
    sa.CheckConstraint("(position = 0) = (kind = 'study')", "study_first"),
    sqlite_with_rowid=False,
)

# The hash of each run of 256 ** level entries: what the tiles above the lowest are made of.
subtrees = sa.Table(
    "subtrees",
    metadata,
    sa.Column("study", sa.Text, primary_key=True),
    sa.Column("level", sa.Integer, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    _required("hash", sa.LargeBinary),
    sqlite_with_rowid=False,
)

# An authority's RFC 3161 reply about the text of the checkpoint of `size` entries.
timestamps = sa.Table(
    "timestamps",
    metadata,
    sa.Column("study", sa.Text, primary_key=True),
    sa.Column("size", sa.Integer, primary_key=True),
    _required("checkpoint", sa.Text),
    _required("reply", sa.LargeBinary),
    _required("stamped_at", Instant),
    sqlite_with_rowid=False,
)

# Each time that a study lost signed entries for good, and went on under a new origin.
restarts = sa.Table(
    "restarts",
    metadata,
    sa.Column("study", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    _required("origin", sa.Text),
    _required("abandoned", sa.Text),
    _required("restarted_at", Instant),
    sqlite_with_rowid=False,
)

plans = _numbered(
    "plans", _required("locked_at", Instant), _required("document", sa.Text), _in_an_entry()
)

events = _numbered(
    "events",
    _required("id", sa.Text),
    _required("question", sa.Text),
    _required("closes_at", Instant),
    _required("resolves_at", Instant),
    _required("weight", sa.Double),
    sa.Column("outcomes", sa.Text),
    sa.Column("resolution_rule", sa.Text),
    sa.Column("tags", sa.Text),
    sa.Column("covariates", sa.Text),
    sa.Column("unit", sa.Text),
    sa.Column("opens_at", Instant),
    _required("fingerprint", sa.BigInteger),
    _in_an_entry(),
    sa.UniqueConstraint("study", "id"),
    sa.CheckConstraint("resolves_at >= closes_at", "resolves_after_closing"),
    sa.CheckConstraint("weight BETWEEN 0 AND 1e12", "weight"),
)

versions = _numbered(
    "versions",
    _required("model", sa.Text),
    _required("model_version", sa.Text),
    _required("data_version", sa.Text),
    _in_an_entry(),
)

# No foreign keys: checking them on each row would make a bulk load five times slower.
forecasts = _numbered(
    "forecasts",
    _required("event", sa.Integer),
    _required("version", sa.Integer),
    _required("issued_at", Instant),
    sa.Column("data_cutoff", Instant),
    sa.Column("probability", sa.Double),
    # An array in the order of the event's labels. Odds or a quote are an object of such arrays,
    # in a binary study too: a column of their own would slow the writing of every forecast.
    # A quantity's quantiles, samples or one value are an array too.
    # An empty array withdraws the model's forecast.
    sa.Column("probabilities", sa.Text),
    sa.Column("rationale", sa.Text),
    sa.CheckConstraint("probability BETWEEN 0 AND 1", "probability"),
    sa.CheckConstraint("(probability IS NULL) <> (probabilities IS NULL)", "one_form"),
    sa.CheckConstraint("data_cutoff <= issued_at", "cutoff"),
)

resolutions = _numbered(
    "resolutions",
    _required("event", sa.Integer),
    _required("status", sa.Text),
    sa.Column("outcome", sa.Double),
    sa.Column("source", sa.Text),
    sa.Column("data_version", sa.Text),
    sa.Column("known_at", Instant),
    _required("correction", sa.Boolean),
    sa.Column("reason", sa.Text),
    _required("fingerprint", sa.BigInteger),
    _in_an_entry(),
    sa.ForeignKeyConstraint(["study", "event"], ["events.study", "events.number"]),
    sa.CheckConstraint("status IN ('resolved', 'void', 'disputed')", "status"),
    sa.CheckConstraint("(status = 'resolved') = (outcome IS NOT NULL)", "outcome"),
)

amendments = _numbered(
    "amendments",
    _required("event", sa.Integer),
    _required("reason", sa.Text),
    sa.Column("closes_at", Instant),  # With `close_now`, it is the entry's time.
    sa.Column("resolves_at", Instant),
    _required("close_now", sa.Boolean),
    sa.Column("question", sa.Text),
    sa.Column("note", sa.Text),
    _required("fingerprint", sa.BigInteger),
    _in_an_entry(),
    sa.ForeignKeyConstraint(["study", "event"], ["events.study", "events.number"]),
)

models = _numbered(
    "models",
    _required("model", sa.Text),
    sa.Column("owner", sa.Text),
    sa.Column("description", sa.Text),
    sa.Column("url", sa.Text),
    _required("retired", sa.Boolean),
    _required("fingerprint", sa.BigInteger),
    _in_an_entry(),
)

notices = _numbered(
    "notices",
    _required("kind", sa.Text),
    _required("reason", sa.Text),
    sa.Column("title", sa.Text),
    sa.Column("description", sa.Text),
    _required("fingerprint", sa.BigInteger),
    _in_an_entry(),
    sa.CheckConstraint("kind IN ('publish', 'retitle', 'abandon')", "kind"),
)

# A cache: each whole chunk of a table's rows again, by column. Any of it may be deleted.
# A release that changes the columns or the chunks of `store/read/chunks.py` must delete it all.
packed_chunks = sa.Table(
    "packed_chunks",
    metadata,
    sa.Column("study", sa.Text, primary_key=True),
    sa.Column("of_table", sa.Text, primary_key=True),
    sa.Column("first_row", sa.Integer, primary_key=True),
    _required("content", sa.LargeBinary),
)

# The first reply to each request that came with an idempotency key.
replies = sa.Table(
    "replies",
    metadata,
    sa.Column("study", sa.Text, primary_key=True),
    sa.Column("request", sa.LargeBinary, primary_key=True),
    _required("body", sa.LargeBinary),
    _required("receipt", sa.Text),
    sqlite_with_rowid=False,
)
