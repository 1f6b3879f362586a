"""Runs contestants in turns, and prints their medians side by side."""

import time
from statistics import median


def in_turns(rounds, *contestants):
    """Each contestant's results. Taking turns spreads the machine's moods over all of them."""
    results = [[contestant() for contestant in contestants] for _ in range(rounds)]
    return list(zip(*results, strict=True))


def timed(work, *arguments):
    """How many seconds `work` took, and what it returned."""
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def print_header(*names):
    print("\n| " + " | ".join(names) + " |\n" + "|---" * len(names) + "|", flush=True)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def print_times(work, ours, theirs, *, target):
    ours, theirs = median(ours), median(theirs)
    ratio = f"{theirs / ours:.{1 if theirs > ours else 2}f}"
    print_row(work, duration(ours), duration(theirs), ratio, target)


def print_rates(work, ours, theirs, *, target):
    ours, theirs = median(ours), median(theirs)
    print_row(work, f"{ours:,.0f}/s", f"{theirs:,.0f}/s", f"{ours / theirs:.1f}", target)
