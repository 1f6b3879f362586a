"""`forecast-ledger recover`."""

import click

from forecast_ledger.cli.operating import existing_ledger, load_settings
from forecast_ledger.cli.printing import print_text

_yes_option = click.option("--yes", is_flag=True, help="Do not ask for confirmation.")


@click.group("recover")
def command() -> None:
    """Go on signing after losing the key, or entries that were signed.

    Both are last resorts, and every reader can see that they were used. Run them with the
    server's settings.

    \b
    Examples:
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
