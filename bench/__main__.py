"""python -m bench [PART ...]"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from bench import boards, figures, writes
from tests.support.postgres import Cluster, find_programs
from tests.support.servers import Site

PARTS = {"writes": writes.compare, "boards": boards.compare}


def main(parts):
    programs = find_programs() or sys.exit("The benchmark needs PostgreSQL's server programs.")
    with closing(Cluster(programs)) as cluster:
        figures.print_header("Work", "Forecast Ledger", "Baseline", "Ratio", "Target")
        for part in parts or PARTS:
            with (
                tempfile.TemporaryDirectory() as folder,
                closing(Site(Path(folder), cluster.new_database())) as site,
            ):
                PARTS[part](site)


main(sys.argv[1:])
