"""Settings of the interpreter and the allocator that suit a server."""

import ctypes
import gc
import platform
import sys

_M_ARENA_MAX = -8


def tune_process() -> None:
    # A large batch is many young objects and no cycles: collecting as it is parsed only costs time.
    gc.freeze()
    gc.set_threshold(50_000)
    # A thread that holds a study's lock must not wait long for the interpreter after each query.
    sys.setswitchinterval(0.0005)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each thread keeps, for itself alone, the memory that its largest read freed.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
