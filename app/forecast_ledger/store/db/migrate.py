"""Brings a database's schema up to this release's."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from forecast_ledger.store.db.database import VERSION_TABLE, Database, UnusableDatabase

_PACKAGE = Path(__file__).parents[2]
# A wheel holds the migrations inside the package. A checkout has them at its top level.
_MIGRATIONS = _PACKAGE / "migrations"
if not _MIGRATIONS.is_dir():
    _MIGRATIONS = _PACKAGE.parents[1] / "migrations"


def migrate(database: Database) -> None:
    """Safe to call from several processes at once. All the steps are one transaction."""
    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.migrating() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        if unknown := set(context.get_current_heads()) - known:
            raise UnusableDatabase(
                f"The database has schema {min(unknown)}, from a newer release of Forecast Ledger. "
                "It was left untouched. Upgrade this installation to open it."
            )
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
