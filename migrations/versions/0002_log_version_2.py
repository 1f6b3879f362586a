"""Version 2 of the log, with amendments, entrants and notices, and room for quantities."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INSTANT = sa.BigInteger().with_variant(sa.DateTime(timezone=True), "postgresql")
NEW_TABLES = ("amendments", "models", "notices")

# For each table: its check on `kind`, and the kinds that this now admits too.
KINDS = {
    "studies": (("binary", "categorical", "ordinal"), ("quantile", "sample", "point")),
    "entries": (("study", "plan", "events", "forecasts", "resolutions"), NEW_TABLES),
}
COUNTED = ("entries", "plans", "events", "versions", "forecasts", "resolutions", *NEW_TABLES)
HEAD_GOES_BACK = " OR ".join(
    ["NEW.study <> OLD.study"]
    + [f"NEW.{name} < OLD.{name}" for name in (*COUNTED, "recorded_at", "clock")]
    + ["(NEW.entries = OLD.entries AND NEW.frontier <> OLD.frontier)"]
)


def upgrade() -> None:
    is_postgresql = op.get_bind().dialect.name == "postgresql"
    is_distributed = is_postgresql and on_citus()
    if is_distributed:
        op.execute("SET LOCAL citus.enable_unsafe_triggers = on")
        op.execute("SET LOCAL citus.multi_shard_modify_mode = sequential")
    add_columns()
    if is_postgresql:
        alter_postgresql()
    else:
        alter_sqlite()
    for table, items in new_tables().items():
        keys = foreign_keys(table)
        create_numbered(table, *items, *([] if is_postgresql else keys))
        if is_distributed:
            distribute(table)
        if is_postgresql:
            # Citus lets a table refer to a distributed one only once it is distributed itself.
            for key in keys:
                parent = key.elements[0].target_fullname.partition(".")[0]
                theirs = [element.target_fullname.partition(".")[2] for element in key.elements]
                op.create_foreign_key(str(key.name), table, parent, [*key.column_keys], theirs)
            guard_postgresql(table)
        else:
            guard_sqlite(table)
    create_packed_chunks()
    if is_postgresql:
        # Floats hardly compress, and trying would take longer than all the rest.
        op.execute("ALTER TABLE packed_chunks ALTER content SET STORAGE EXTERNAL")
        refuse_postgresql("packed_chunks", "no_update", "UPDATE ON packed_chunks FOR EACH ROW")
    else:
        refuse_sqlite("packed_chunks", "no_update", "UPDATE ON packed_chunks")
    if is_distributed:
        distribute("packed_chunks")


def distribute(table: str) -> None:
    op.execute(f"SELECT create_distributed_table('{table}', 'study', colocate_with => 'studies')")


def on_citus() -> bool:
    ask = op.get_bind().scalar
    installed = sa.text("SELECT true FROM pg_extension WHERE extname = 'citus'")
    spread = sa.text("SELECT true FROM pg_dist_partition WHERE logicalrelid = 'studies'::regclass")
    return bool(ask(installed) and ask(spread))


def add_columns() -> None:
    op.add_column("studies", sa.Column("levels", sa.Text))
    op.add_column("studies", sa.Column("unit", sa.Text))
    op.add_column("events", sa.Column("unit", sa.Text))
    op.add_column("events", sa.Column("opens_at", INSTANT))
    op.add_column("forecasts", sa.Column("rationale", sa.Text))
    for name in NEW_TABLES:
        op.add_column("heads", sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    # Its default is dropped again, so that a server of the last release can append nothing.
    op.add_column("entries", sa.Column("version", sa.Integer, nullable=False, server_default="1"))


def kind_in(kinds: tuple[str, ...]) -> str:
    return f"kind IN {kinds!r}"


def alter_postgresql() -> None:
    for table, (old, added) in KINDS.items():
        op.drop_constraint(f"{table}_kind", table)
        op.create_check_constraint(f"{table}_kind", table, kind_in(old + added))
    op.alter_column("entries", "version", server_default=None)
    op.alter_column("resolutions", "outcome", type_=sa.Double)
    op.execute("DROP TRIGGER no_update ON heads")
    refuse_postgresql("heads", "no_update", f"UPDATE ON heads FOR EACH ROW WHEN ({HEAD_GOES_BACK})")


def alter_sqlite() -> None:
    # While a table is rebuilt, each of its rows is looked for among those that refer to it.
    children = ("plans", "events", "versions", "resolutions")
    for child in children:
        op.create_index(f"{child}_by_entry", child, ["study", "position"])
    op.execute("PRAGMA defer_foreign_keys = ON")
    checks = {table: {kind_in(old): kind_in(old + added)} for table, (old, added) in KINDS.items()}
    rebuild_sqlite("studies", checks["studies"])
    rebuild_sqlite("entries", checks["entries"] | {" DEFAULT '1'": ""})
    rebuild_sqlite("resolutions", {"outcome INTEGER": "outcome DOUBLE"})
    for child in children:
        op.drop_index(f"{child}_by_entry")
    op.execute("DROP TRIGGER heads_no_update")
    refuse_sqlite("heads", "no_update", f"UPDATE ON heads WHEN {HEAD_GOES_BACK}")


def rebuild_sqlite(table: str, changes: dict[str, str]) -> None:
    """SQLite cannot alter a check or a column, so the table is made again with the same rows."""
    connection = op.get_bind()
    definition, *triggers_and_indexes = connection.exec_driver_sql(
        "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql IS NOT NULL "
        "ORDER BY type <> 'table'",
        (table,),
    ).scalars()
    for old, new in changes.items():
        assert definition.count(old) == 1, f"The table {table} is not as the last release left it."
        definition = definition.replace(old, new)
    for statement in (
        f"CREATE TABLE rebuilt AS SELECT * FROM {table}",
        f"DROP TABLE {table}",
        definition,
        f"INSERT INTO {table} SELECT * FROM rebuilt",
        "DROP TABLE rebuilt",
        *triggers_and_indexes,
    ):
        connection.exec_driver_sql(statement)


def required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def new_tables() -> dict[str, list[Any]]:
    return {
        "amendments": [
            required("event", sa.Integer),
            required("reason", sa.Text),
            *(sa.Column(name, INSTANT) for name in ("closes_at", "resolves_at")),
            required("close_now", sa.Boolean),
            *(sa.Column(name, sa.Text) for name in ("question", "note")),
        ],
        "models": [
            required("model", sa.Text),
            *(sa.Column(name, sa.Text) for name in ("owner", "description", "url")),
            required("retired", sa.Boolean),
        ],
        "notices": [
            *(required(name, sa.Text) for name in ("kind", "reason")),
            *(sa.Column(name, sa.Text) for name in ("title", "description")),
            sa.CheckConstraint(kind_in(("publish", "retitle", "abandon")), "notices_kind"),
        ],
    }


def foreign_keys(table: str) -> list[sa.ForeignKeyConstraint]:
    parents = {"entries": ("position", "position")}
    parents |= {"events": ("event", "number")} if table == "amendments" else {}
    return [
        sa.ForeignKeyConstraint(
            ["study", own], [f"{parent}.study", f"{parent}.{theirs}"], f"{table}_{parent}_fk"
        )
        for parent, (own, theirs) in parents.items()
    ]


def create_numbered(table: str, *items: Any) -> None:
    op.create_table(
        table,
        required("study", sa.Text),
        *(required(name, sa.Integer) for name in ("number", "position")),
        *items,
        required("fingerprint", sa.BigInteger),
        sa.PrimaryKeyConstraint("study", "number", name=f"{table}_pk"),
        sqlite_with_rowid=False,
    )


def create_packed_chunks() -> None:
    op.create_table(
        "packed_chunks",
        *(required(name, sa.Text) for name in ("study", "of_table")),
        required("first_row", sa.Integer),
        required("content", sa.LargeBinary),
        sa.PrimaryKeyConstraint("study", "of_table", "first_row", name="packed_chunks_pk"),
    )


def guard_postgresql(table: str) -> None:
    refuse_postgresql(table, "no_update", f"UPDATE ON {table} FOR EACH ROW")
    refuse_postgresql(table, "no_delete", f"DELETE OR TRUNCATE ON {table} FOR EACH STATEMENT")


def refuse_postgresql(table: str, name: str, when: str) -> None:
    op.execute(f"CREATE TRIGGER {name} BEFORE {when} EXECUTE FUNCTION refuse_change()")
    op.execute(f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER {name}")


def guard_sqlite(table: str) -> None:
    clash = f"SELECT 1 FROM {table} WHERE study = NEW.study AND number = NEW.number"
    refuse_sqlite(table, "no_update", f"UPDATE ON {table}")
    refuse_sqlite(table, "no_delete", f"DELETE ON {table}")
    refuse_sqlite(table, "no_replace", f"INSERT ON {table} WHEN EXISTS ({clash})")


def refuse_sqlite(table: str, name: str, when: str) -> None:
    op.execute(
        f"CREATE TRIGGER {table}_{name} BEFORE {when} "
        f"BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: {table}'); END"
    )
