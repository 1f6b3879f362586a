"""`forecast-ledger backup`."""

from pathlib import Path

import click

from forecast_ledger.cli.operating import existing_ledger, load_settings
from forecast_ledger.cli.printing import print_text


@click.command("backup")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--without-database",
    is_flag=True,
    help="Copy only the data directory's keys and records. On PostgreSQL, run pg_dump afterwards.",
)
def command(folder: Path, without_database: bool) -> None:
    """Copy the embedded database and the keys to a new folder, for an operator.

    Run it with the server's settings. The server may keep running. The folder is itself a data
    directory, with secrets and sealed forecasts in it.

    \b
    Example:
      forecast-ledger backup /backups/2026-06-01
    """
    from forecast_ledger.records.refusals import Unavailable
    from forecast_ledger.store.backups import back_up
    from forecast_ledger.store.db.sqlite import Sqlite

    settings = load_settings()
    if folder.exists():
        raise click.ClickException(f"{folder} exists already. Name a new folder.")
    if settings.database_url and not without_database:
        raise click.ClickException(
            "This ledger is in PostgreSQL, which only its own tools can copy. Run this again with "
            "--without-database, and then run pg_dump."
        )
    with existing_ledger(settings) as (database, signer):
        embedded = database if isinstance(database, Sqlite) and not without_database else None
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            back_up(settings.data_dir, folder, database=embedded)
        except (OSError, Unavailable) as error:
            cause = error.__cause__ or error
            raise click.ClickException(f"No backup was made in {folder}: {cause}") from None
    print_text(f"Backed up to {folder}{'' if embedded else ', without the database'}.")
    if not (folder / signer.key.path.name).exists():
        print_text(f"The signing key is not in it. Keep a copy of {signer.key.path} too.")
