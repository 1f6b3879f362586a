"""`forecast-ledger recover`."""

import click

from forecast_ledger.cli.operating import existing_ledger, load_settings
from forecast_ledger.cli.printing import print_text

_yes_option = click.option("--yes", is_flag=True, help="Do not ask for confirmation.")


@click.group("recover")
def command() -> None:
    """Go on after losing the signing key or signed entries, or after a wrong clock.

    Run it with the server's settings. `key` and `log` are last resorts, and every reader can see
    that they were used.

    \b
    Examples:
      forecast-ledger recover clock
      forecast-ledger recover key
      forecast-ledger recover log rain
    """


@command.command("key")
@_yes_option
def key(yes: bool) -> None:
    """Make this server's signing key the ledger's. With no key file, make a new key.

    \b
    Example:
      forecast-ledger recover key
    """
    with existing_ledger(load_settings()) as (_, signer):
        if signer.key.is_current():
            raise click.ClickException(
                f"{signer.key.path} is already the ledger's key. To retire it, move it away first."
            )
        if not yes:
            click.confirm("Every study's verifier key will change. Go on?", abort=True, err=True)
        signer.key.replace()
    print_text(
        f"The ledger now signs with {signer.key.path}. Back it up, give it to every server, and "
        "publish each study's new log.verifier_key."
    )


@command.command("log")
@click.argument("study")
@_yes_option
def log(study: str, yes: bool) -> None:
    """Go on under a new origin with a study whose signed entries are lost for good.

    \b
    Example:
      forecast-ledger recover log rain
    """
    from forecast_ledger.proofs.log_origins import study_of

    with existing_ledger(load_settings()) as (_, signer):
        abandoned = signer.lost_checkpoint(study)
        if abandoned is None and study not in map(study_of, signer.displaced_origins()):
            raise click.ClickException(
                f"Nothing that this server signed for a study {study!r} has been lost."
            )
        if not yes:
            question = "The study will show for good that it lost signed entries. Go on?"
            click.confirm(question, abort=True, err=True)
        if abandoned:
            signer.restart(study, abandoned)
        signer.give_up_displaced(study)
        verifier_key = signer.identity(study).verifier_key
    print_text(f"The log goes on under a new origin. Publish its verifier key:\n{verifier_key}")


@command.command("clock")
@_yes_option
def clock(yes: bool) -> None:
    """Set back the studies that were read while the system clock was ahead.

    Put the system clock right first. A study that was also written to cannot be set back, and
    then the exit code is 1.

    \b
    Example:
      forecast-ledger recover clock
    """
    from forecast_ledger.records.times import format_instant
    from forecast_ledger.store import clocks

    with existing_ledger(load_settings()) as (database, _):
        now, found = clocks.find_fast(database)
        if not found:
            raise click.ClickException(
                f"No study is ahead of the database's clock, which says {format_instant(now)}. "
                "If that is wrong, put it right first."
            )
        only_read = [fast.study for fast in found if fast.recorded_at <= now]
        if only_read and not yes:
            question = f"Set {', '.join(only_read)} back to {format_instant(now)}?"
            click.confirm(question, abort=True, err=True)
        mended = clocks.set_back(database, only_read) if only_read else []
    for fast in found:
        if fast.study in mended:
            print_text(
                f"{fast.study}: set back. Its readers may have seen the forecasts of events that "
                f"close before {format_instant(fast.clock)}, so tell its organiser."
            )
        else:
            print_text(
                f"{fast.study}: NOT set back, since it has an entry dated "
                f"{format_instant(fast.recorded_at)}. Restore a backup from before the clock went "
                "wrong, or go on in a new study."
            )
    if len(mended) < len(found):
        raise click.exceptions.Exit(1)
