"""`forecast-ledger demo`."""

import click


@click.command("demo")
def command() -> None:
    """Take a simulated live study from its lock to its leaderboard.

    It runs its own server in a temporary folder, and touches none of your data.
    """
    from forecast_ledger.cli.demo.quick_study import run_quick_study
    from forecast_ledger.cli.demo.server import temporary_server

    with temporary_server() as (url, key):
        run_quick_study(url, key)
