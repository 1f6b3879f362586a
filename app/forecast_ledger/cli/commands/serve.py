"""`forecast-ledger serve`."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from forecast_ledger.cli.operating import explaining_failures, load_settings

if TYPE_CHECKING:
    from starlette.types import ASGIApp


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option("--workers", default=1, type=click.IntRange(1), help="How many processes to run.")
def command(host: str, port: int, workers: int) -> None:
    """Migrate the database and run the service.

    With no settings it uses an embedded database in your data directory, and saves the first
    admin key there as admin.key, and the key that signs checkpoints as signing.key.

    \b
    Examples:
      forecast-ledger serve
      LEDGER_DATABASE_URL=postgresql://ledger@localhost/ledger forecast-ledger serve --workers 4
    """
    import logging.config
    import os
    import tempfile

    import uvicorn

    from forecast_ledger.service.operating.server_log import log_config
    from forecast_ledger.service.operating.startup import prepare

    logging.config.dictConfig(log_config())
    with explaining_failures():
        prepare(load_settings())
    with ExitStack() as cleanup:
        if workers > 1:
            # Workers keep their metrics in files here, so that any one can report them all.
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ledger-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        uvicorn.run(
            f"{__name__}:{start_worker.__name__}",
            factory=True,
            http="forecast_ledger.http.middleware.connections:Connection",
            ws="none",
            host=host,
            port=port,
            workers=workers,
            log_config=log_config(),
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=30,
        )


def start_worker() -> "ASGIApp":
    """Runs in each server process. With `--workers`, those have not been through `main`."""
    from forecast_ledger.cli.main import collect_garbage_less_often
    from forecast_ledger.http.app import create_server

    collect_garbage_less_often()
    return create_server()
