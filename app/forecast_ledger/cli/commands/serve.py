"""`forecast-ledger serve`."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from forecast_ledger.api.settings import Settings

_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"forecast_ledger": {"level": "INFO"}, "uvicorn": {"level": "INFO"}},
}


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option("--workers", default=1, type=click.IntRange(1), help="How many processes to run.")
def command(host: str, port: int, workers: int) -> None:
    """Migrate the database and run the service.

    With no settings it uses an embedded database in your data directory, and saves the first
    admin key there as admin.key.

    \b
    Examples:
      forecast-ledger serve
      LEDGER_DATABASE_URL=postgresql://ledger@localhost/ledger forecast-ledger serve --workers 4
    """
    import logging.config

    import uvicorn
    from sqlalchemy.exc import DBAPIError

    from forecast_ledger.api.startup import prepare
    from forecast_ledger.records.refusals import Unavailable
    from forecast_ledger.store.migrate import NewerSchema

    logging.config.dictConfig(_LOGGING)
    try:
        prepare(load_settings())
    except (Unavailable, DBAPIError) as error:
        raise click.ClickException(f"Cannot open the database: {error.__cause__}") from None
    except OSError as error:
        raise click.ClickException(f"Cannot use LEDGER_DATA_DIR: {error}") from None
    except NewerSchema as error:
        raise click.ClickException(str(error)) from None
    uvicorn.run(
        "forecast_ledger.api.app:create_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        log_config=_LOGGING,
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=30,
    )


def load_settings() -> "Settings":
    from pydantic import ValidationError

    from forecast_ledger.api.settings import Settings

    try:
        return Settings()
    except ValidationError as error:
        causes = (
            f"LEDGER_{str(cause['loc'][0]).upper()}: {cause['msg'].removeprefix('Value error, ')}."
            for cause in error.errors()
        )
        raise click.ClickException("\n".join(causes)) from None
