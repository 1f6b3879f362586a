"""What the commands that open the server's own database and data directory share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from forecast_ledger.service.operating.settings import Settings
    from forecast_ledger.store.db.database import Database
    from forecast_ledger.store.signing.signer import Signer


def load_settings() -> "Settings":
    from pydantic import ValidationError

    from forecast_ledger.service.operating.settings import Settings

    try:
        return Settings()
    except ValidationError as error:
        causes = (
            f"LEDGER_{str(cause['loc'][0]).upper()}: {cause['msg'].removeprefix('Value error, ')}."
            for cause in error.errors()
        )
        raise click.ClickException("\n".join(causes)) from None


@contextmanager
def explaining_failures() -> Iterator[None]:
    from sqlalchemy.exc import DBAPIError

    from forecast_ledger.records.log import CannotSign
    from forecast_ledger.records.refusals import Unavailable
    from forecast_ledger.store.db.database import UnusableDatabase

    try:
        yield
    except (Unavailable, DBAPIError) as error:
        raise click.ClickException(f"Cannot open the database: {error.__cause__}") from None
    except OSError as error:
        raise click.ClickException(f"Cannot use LEDGER_DATA_DIR: {error}") from None
    except (UnusableDatabase, CannotSign) as error:
        raise click.ClickException(str(error)) from None


@contextmanager
def existing_ledger(settings: "Settings") -> Iterator[tuple["Database", "Signer"]]:
    """The ledger that `serve` would open with these settings. This makes and migrates nothing."""
    from forecast_ledger.service.operating.startup import EMBEDDED_FILE, open_database, open_signer

    absent = "There is no ledger here. Use the server's LEDGER_DATA_DIR and LEDGER_DATABASE_URL."
    with explaining_failures():
        needed = settings.data_dir / ("" if settings.database_url else EMBEDDED_FILE)
        if not needed.exists():
            raise click.ClickException(f"{absent} {needed} does not exist.")
        with closing(open_database(settings)) as database:
            signer = open_signer(settings, database)
            if not signer.key.public_keys():
                raise click.ClickException(f"{absent} The database names no signing key.")
            yield database, signer
