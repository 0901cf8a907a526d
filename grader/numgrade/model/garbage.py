"""Less garbage collection, in the processes that are ours alone."""

import atexit
import gc


def collect_rarely() -> None:
    gc.set_threshold(100_000)  # With Python's 700, importing and parsing set off hundreds of collections.
    atexit.register(gc.freeze)  # Those at the end would go through every library, and free nothing.
