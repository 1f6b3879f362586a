"""`forecast-ledger demo`."""

import click


@click.command("demo")
@click.option("--exit", "leave", is_flag=True, help="Stop once the studies are loaded.")
def command(leave: bool) -> None:
    """Serve four simulated studies to explore in a browser, until Ctrl-C.

    One is live, and resolves while you watch. The demo runs its own server in a temporary folder,
    and touches none of your data.
    """
    import signal
    import time
    from contextlib import closing, suppress

    from forecast_ledger import Client
    from forecast_ledger.cli.demo import football, hub, markets, rain
    from forecast_ledger.cli.demo.server import temporary_server
    from forecast_ledger.cli.printing import clean_exit

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        clean_exit(),
        suppress(KeyboardInterrupt),
        temporary_server() as (url, key),
        Client(url, key) as organiser,
        closing(rain.Rain(organiser, url)) as live,
    ):
        live.begin()
        markets.markets().send(organiser)
        football.football().send(organiser)
        hub.hub().send(organiser)
        live.first_board()
        if leave:
            click.echo(
                "\nFour simulated studies were loaded. Without --exit, you can explore them."
            )
            return
        click.echo(f"\nFour simulated studies are ready. Ctrl-C stops the demo.\n\n    {url}/\n")
        live.run_to_the_end()
        while True:
            time.sleep(60)
