"""The benchmark's command line."""

import sys
import tempfile
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import click

from bench import (
    boards,
    crowds,
    figures,
    files,
    growth,
    hubs,
    kernels,
    proofs,
    refusals,
    rush,
    scale,
    writes,
)
from bench.shapes import SHAPES
from tests.support.peers.postgres import Cluster, find_programs
from tests.support.servers import Site

database_option = click.option(
    "--database", type=click.Choice(["postgres", "sqlite"]), default="postgres"
)


@contextmanager
def new_site(database="postgres"):
    with tempfile.TemporaryDirectory() as folder:
        if database == "sqlite":
            with closing(Site(Path(folder))) as site:
                yield site
            return
        programs = find_programs() or sys.exit("The benchmark needs PostgreSQL's server programs.")
        with (
            closing(Cluster(programs)) as cluster,
            closing(Site(Path(folder), cluster.new_database())) as site,
        ):
            yield site


@click.group()
def main():
    """Run it on a machine that is doing nothing else."""


@main.command()
@click.argument(
    "parts",
    nargs=-1,
    type=click.Choice(["writes", "boards", "proofs", "files", "hubs", "kernels", "crowds"]),
)
def ratios(parts):
    """Race the baselines on PostgreSQL, and check that the answers agree."""
    figures.print_header("Work", "Forecast Ledger", "Baseline", "Ratio", "Target")
    for name, part in {
        "writes": writes,
        "boards": boards,
        "proofs": proofs,
        "hubs": hubs,
        "files": files,
    }.items():
        if name in parts or not parts:
            with new_site() as site:
                part.compare(site)
    if "boards" in parts or not parts:
        with new_site("sqlite") as site:
            boards.compare_on_sqlite(site)
    if "kernels" in parts or not parts:
        kernels.compare()
    if "crowds" in parts or not parts:
        crowds.compare()


@main.command("scale")
@click.argument("shapes", nargs=-1, required=True, type=click.Choice(list(SHAPES)))
@click.option(
    "--whole/--no-whole", default=True, help="Also export, verify, audit, score and import."
)
@database_option
def scale_command(shapes, whole, database):
    """Time everything else, once, with a column for each shape."""
    columns = []
    for name in shapes:
        with new_site(database) as site:
            columns.append({})
            for work, figure in scale.measure(site, SHAPES[name], whole=whole):
                click.echo(f"{name}: {work}: {figure}", err=True)
                columns[-1][work] = figure
    figures.print_header("Work", *shapes)
    for work in max(columns, key=len):
        figures.print_row(work, *(column.get(work, "") for column in columns))


@main.command()
@database_option
def many(database):
    """Time 5,000 small studies."""
    figures.print_header("5,000 small studies", database)
    with new_site(database) as site:
        for row in scale.measure_many(site):
            figures.print_row(*row)


@main.command("growth")
@database_option
def growth_command(database):
    """Time amendments, entrants, notices and their listings at 100,000 forecasts and at 1M."""
    growth.measure(partial(new_site, database))


@main.command("rush")
@database_option
def rush_command(database):
    """Time single forecasts while a reader works the server hard."""
    with new_site(database) as site:
        rush.measure(site)


@main.command("refusals")
def refusals_command():
    """Time the refusal of requests that are far over each limit."""
    with new_site("sqlite") as site:
        refusals.measure(site)


main()
