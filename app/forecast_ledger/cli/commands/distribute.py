"""`forecast-ledger distribute`."""

import click

from forecast_ledger.cli.operating import explaining_failures, load_settings


@click.command("distribute")
@click.option("--shards", default=32, show_default=True, type=click.IntRange(1, 1024))
def command(shards: int) -> None:
    """Spread the ledger over a Citus cluster, by study.

    It migrates the database first, keeps what is stored, and can be run again.

    \b
    Example:
      LEDGER_DATABASE_URL=postgresql://ledger@coordinator/ledger forecast-ledger distribute
    """
    from contextlib import closing

    from forecast_ledger.service.operating.startup import open_database
    from forecast_ledger.store.db.citus import distribute
    from forecast_ledger.store.db.migrate import migrate

    settings = load_settings()
    if settings.database_url is None:
        raise click.ClickException("Set LEDGER_DATABASE_URL to the Citus coordinator's URL.")
    with explaining_failures(), closing(open_database(settings)) as database:
        migrate(database)
        tables = distribute(database, shards=shards)
    click.echo(f"Distributed {', '.join(tables)}." if tables else "It is already distributed.")
