"""`forecast-ledger export`."""

import shlex
from pathlib import Path
from typing import Any

import click

from forecast_ledger.cli.connecting import connect, connection_options
from forecast_ledger.cli.documents import failure
from forecast_ledger.cli.printing import note
from forecast_ledger.cli.queries import QueryCommand


@click.command("export", cls=QueryCommand, records=["asked.queries.AsOfQuery"])
@click.argument("study")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@connection_options
def command(study: str, file: Path | None, force: bool, **moment: Any) -> None:
    """Save a study as one file that anyone can verify.

    FILE is STUDY.jsonl by default. Forecasts of open events stay sealed in it.

    \b
    Examples:
      forecast-ledger export rain
      forecast-ledger export rain june.jsonl --at 2027-07-01T00:00:00Z
    """
    file = file or Path(f"{study}.jsonl")
    if str(file) == "-" or (file.exists() and not file.is_file()):
        raise failure(file, "An export is saved whole or not at all, so name an ordinary file.")
    if file.exists() and not force:
        raise failure(file, "It exists. Name another file, or replace it with --force.")
    with connect() as client:
        key = client.get_study(study).log.verifier_key
        try:
            client.export(study, file, **moment)
        except OSError as error:
            raise failure(file, f"It cannot be written: {error.strerror}.") from None
    verify = shlex.join(["forecast-ledger", "verify", str(file), "--key", key])
    note(f"Saved {file} ({file.stat().st_size:,} bytes). To check it:\n  {verify}")
