"""The ledger's tables, and the triggers that keep them append-only."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INSTANT = sa.BigInteger().with_variant(sa.DateTime(timezone=True), "postgresql")
COUNTED = ("entries", "plans", "events", "versions", "forecasts", "resolutions")

# Each table's keys. SQLite's REPLACE deletes a row that clashes on one, and fires no trigger.
APPEND_ONLY: dict[str, list[tuple[str, ...]]] = {
    "studies": [("id",)],
    "entries": [("study", "position")],
    "subtrees": [("study", "level", "number")],
    "signers": [("number",)],
    "timestamps": [("study", "size")],
    "restarts": [("study", "number")],
    "plans": [("study", "number")],
    "events": [("study", "number"), ("study", "id")],
    "versions": [("study", "number")],
    "forecasts": [("study", "number")],
    "resolutions": [("study", "number")],
    "replies": [("study", "request")],
}

# Two tables allow one kind of update each. These conditions describe every other.
KEY_FIELDS = ("id", "digest", "role", "study", "models", "label", "created_at")
FORBIDDEN_UPDATES = {
    "heads": " OR ".join(
        ["NEW.study <> OLD.study"]
        + [f"NEW.{name} < OLD.{name}" for name in (*COUNTED, "recorded_at", "clock")]
        + ["(NEW.entries = OLD.entries AND NEW.frontier <> OLD.frontier)"]
    ),
    "keys": " OR ".join(
        ["OLD.revoked_at IS NOT NULL"]
        + [f"NEW.{name} {{differs}} OLD.{name}" for name in KEY_FIELDS]
    ),
}
GUARDED = APPEND_ONLY | {"heads": [("study",)], "keys": [("id",), ("digest",)]}


def upgrade() -> None:
    create_registry()
    create_log()
    create_signing()
    create_records()
    if op.get_bind().dialect.name == "postgresql":
        guard_postgresql()
    else:
        guard_sqlite()


def required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def create(name: str, key: list[str], *items: Any, checks: dict[str, str] | None = None) -> None:
    op.create_table(
        name,
        *items,
        sa.PrimaryKeyConstraint(*key, name=f"{name}_pk"),
        *(sa.CheckConstraint(rule, f"{name}_{label}") for label, rule in (checks or {}).items()),
        sqlite_with_rowid=len(key) == 1,
    )


def create_numbered(name: str, *items: Any, checks: dict[str, str] | None = None) -> None:
    common = [required("study", sa.Text), required("number", sa.Integer)]
    create(
        name, ["study", "number"], *common, required("position", sa.Integer), *items, checks=checks
    )


def in_an_entry(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["study", "position"], ["entries.study", "entries.position"], f"{table}_entries_fk"
    )


def create_registry() -> None:
    create(
        "keys",
        ["id"],
        required("id", sa.Text),
        required("digest", sa.LargeBinary),
        required("role", sa.Text),
        *(sa.Column(name, sa.Text) for name in ("study", "models", "label")),
        required("created_at", INSTANT),
        sa.Column("revoked_at", INSTANT),
        sa.UniqueConstraint("digest", name="keys_digest_unique"),
        checks={"role": "role IN ('admin', 'organiser', 'model', 'resolver', 'analyst')"},
    )
    create(
        "studies",
        ["id"],
        *(required(name, sa.Text) for name in ("id", "title", "kind", "mode", "visibility")),
        *(sa.Column(name, sa.Text) for name in ("description", "outcomes", "resolution_rule")),
        sa.Column("weights_meaning", sa.Text),
        sa.Column("out_of_sample", sa.Boolean),
        checks={
            "kind": "kind IN ('binary', 'categorical', 'ordinal')",
            "mode": "mode IN ('live', 'retrospective')",
            "visibility": "visibility IN ('private', 'public')",
        },
    )


def create_log() -> None:
    create(
        "heads",
        ["study"],
        required("study", sa.Text),
        *(required(name, sa.Integer) for name in COUNTED),
        required("frontier", sa.LargeBinary),
        required("recorded_at", INSTANT),
        required("clock", INSTANT),
        sa.ForeignKeyConstraint(["study"], ["studies.id"], "heads_studies_fk"),
    )
    create(
        "entries",
        ["study", "position"],
        required("study", sa.Text),
        required("position", sa.Integer),
        required("kind", sa.Text),
        required("recorded_at", INSTANT),
        required("sent_by", sa.Text),
        required("count", sa.Integer),
        required("manifest", sa.LargeBinary),
        required("leaf", sa.LargeBinary),
        sa.Column("seed", sa.LargeBinary),
        checks={
            "kind": "kind IN ('study', 'plan', 'events', 'forecasts', 'resolutions')",
            "study_first": "(position = 0) = (kind = 'study')",
        },
    )
    create(
        "subtrees",
        ["study", "level", "number"],
        required("study", sa.Text),
        *(required(name, sa.Integer) for name in ("level", "number")),
        required("hash", sa.LargeBinary),
    )
    create(
        "replies",
        ["study", "request"],
        required("study", sa.Text),
        *(required(name, sa.LargeBinary) for name in ("request", "body")),
        required("receipt", sa.Text),
    )


def create_signing() -> None:
    create(
        "signers",
        ["number"],
        sa.Column("number", sa.Integer, nullable=False, autoincrement=False),
        required("public_key", sa.LargeBinary),
        required("adopted_at", INSTANT),
    )
    create(
        "timestamps",
        ["study", "size"],
        required("study", sa.Text),
        required("size", sa.Integer),
        required("checkpoint", sa.Text),
        required("reply", sa.LargeBinary),
        required("stamped_at", INSTANT),
    )
    create(
        "restarts",
        ["study", "number"],
        required("study", sa.Text),
        required("number", sa.Integer),
        *(required(name, sa.Text) for name in ("origin", "abandoned")),
        required("restarted_at", INSTANT),
    )


def create_records() -> None:
    create_numbered(
        "plans", required("locked_at", INSTANT), required("document", sa.Text), in_an_entry("plans")
    )
    create_numbered(
        "events",
        *(required(name, sa.Text) for name in ("id", "question")),
        *(required(name, INSTANT) for name in ("closes_at", "resolves_at")),
        required("weight", sa.Double),
        *(
            sa.Column(name, sa.Text)
            for name in ("outcomes", "resolution_rule", "tags", "covariates")
        ),
        required("fingerprint", sa.BigInteger),
        in_an_entry("events"),
        sa.UniqueConstraint("study", "id", name="events_study_id_unique"),
        checks={
            "resolves_after_closing": "resolves_at >= closes_at",
            "weight": "weight BETWEEN 0 AND 1e12",
        },
    )
    create_numbered(
        "versions",
        *(required(name, sa.Text) for name in ("model", "model_version", "data_version")),
        in_an_entry("versions"),
    )
    create_numbered(
        "forecasts",
        *(required(name, sa.Integer) for name in ("event", "version")),
        required("issued_at", INSTANT),
        sa.Column("data_cutoff", INSTANT),
        sa.Column("probability", sa.Double),
        sa.Column("probabilities", sa.Text),
        checks={
            "probability": "probability BETWEEN 0 AND 1",
            "one_form": "(probability IS NULL) <> (probabilities IS NULL)",
            "cutoff": "data_cutoff <= issued_at",
        },
    )
    create_numbered(
        "resolutions",
        required("event", sa.Integer),
        required("status", sa.Text),
        sa.Column("outcome", sa.Integer),
        *(sa.Column(name, sa.Text) for name in ("source", "data_version", "reason")),
        sa.Column("known_at", INSTANT),
        required("correction", sa.Boolean),
        required("fingerprint", sa.BigInteger),
        in_an_entry("resolutions"),
        sa.ForeignKeyConstraint(
            ["study", "event"], ["events.study", "events.number"], "resolutions_events_fk"
        ),
        checks={
            "status": "status IN ('resolved', 'void', 'disputed')",
            "outcome": "(status = 'resolved') = (outcome IS NOT NULL)",
        },
    )


def guard_postgresql() -> None:
    op.execute(
        """
        CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            RAISE EXCEPTION USING
                MESSAGE = 'The ledger is append-only: ' || TG_OP || ' on ' || TG_TABLE_NAME,
                ERRCODE = 'integrity_constraint_violation';
        END $$
        """
    )
    for table in GUARDED:
        forbidden = FORBIDDEN_UPDATES.get(table, "true").format(differs="IS DISTINCT FROM")
        for name, when in {
            "no_update": f"UPDATE ON {table} FOR EACH ROW WHEN ({forbidden})",
            "no_delete": f"DELETE OR TRUNCATE ON {table} FOR EACH STATEMENT",
        }.items():
            op.execute(f"CREATE TRIGGER {name} BEFORE {when} EXECUTE FUNCTION refuse_change()")
            # Otherwise a session could switch it off by claiming to be a replica.
            op.execute(f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER {name}")


def guard_sqlite() -> None:
    for table, keys in GUARDED.items():
        same_key = (" AND ".join(f"{name} = NEW.{name}" for name in key) for key in keys)
        clashes = " OR ".join(f"EXISTS (SELECT 1 FROM {table} WHERE {same})" for same in same_key)
        forbidden = FORBIDDEN_UPDATES.get(table, "1").format(differs="IS NOT")
        for name, when in {
            "no_update": f"UPDATE ON {table} WHEN {forbidden}",
            "no_delete": f"DELETE ON {table}",
            "no_replace": f"INSERT ON {table} WHEN {clashes}",
        }.items():
            op.execute(
                f"CREATE TRIGGER {table}_{name} BEFORE {when} "
                f"BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: {table}'); END"
            )
