"""Whole runs of a command or a yardstick, with their time, CPU time and memory."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from bench import figures

# A process starts with its parent's peak memory as its own, so a small one stands between.
_MEASURING = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    kibibytes: float
    printed: dict


def script(library, path):
    return run(sys.executable, Path(__file__).with_name("yardsticks") / f"with_{library}.py", path)


def run(*command, environment=None):
    measuring = [sys.executable, "-S", "-c", _MEASURING, *command]
    done = subprocess.run(measuring, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return Run(*map(float, done.stderr.split()[-3:]), json.loads(done.stdout or "{}"))


def print_times(work, ours, theirs, *, target):
    """The CPU time is that of the command alone, without a server's."""
    figures.print_times(
        work, *([one.seconds for one in runs] for runs in (ours, theirs)), target=target
    )
    cpu = ([one.cpu_seconds for one in runs] for runs in (ours, theirs))
    figures.print_times("Its CPU time", *cpu, target="")
