"""Workers on this machine."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.queues import SimpleQueue
from multiprocessing.util import Finalize
from typing import Any, Self

import psutil

from numgrade.checks.plan import Plan
from numgrade.grading import worker
from numgrade.model.garbage import collect_rarely


def available_cores() -> int:
    return len(_our_cores()) or os.cpu_count() or 1


def _our_cores() -> set[int]:
    """Empty where the system does not tell."""
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


class LocalWorkers:
    """None starts until there is something to do. A single job is done in this process, which saves the imports."""

    def __init__(self, jobs: int) -> None:
        self.slots = jobs
        self.can_plan = jobs > 1
        self._pool: ProcessPoolExecutor | None = None

    def start(self, terms: worker.Terms) -> Callable[[], dict[str, bool]]:
        """Warm the workers up. What is returned waits for the protections that hold."""
        if self.slots == 1:
            worker.warm_up(terms)
            return partial(worker.protections, terms)
        return [self.submit(worker.protections, terms) for _ in range(self.slots)][0].result

    def share(self, plan: Plan) -> Plan | worker.Parcel:
        return plan if self.slots == 1 else worker.Parcel.of(plan, {})

    def submit(self, function: Callable[..., Any], *args: Any) -> Future:
        if self.slots == 1:
            return _done_here(function, *args)
        self._pool = self._pool or _new_pool(self.slots)
        try:
            return self._pool.submit(function, *args)
        except BrokenExecutor:  # A worker was killed, which costs only the units that were under way.
            self._pool = None
            return self.submit(function, *args)

    def require_alive(self) -> None:
        """A local pool reports a dead worker by itself."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self.slots == 1:
            worker.retire()
        if self._pool:
            for process in multiprocessing.active_children() if error else []:
                process.kill()  # Their servers notice, and clean up.
            self._pool.shutdown(cancel_futures=True)


def _new_pool(jobs: int) -> ProcessPoolExecutor:
    # A fork need not import anything again. It is safe only on Linux, and while there is a single thread.
    can_fork = sys.platform == "linux" and psutil.Process().num_threads() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    # A worker and its child take turns, which is quickest on one core. Fewer jobs may go wherever there is room.
    cores = context.SimpleQueue()
    for core in _our_cores() if jobs == len(_our_cores()) else [None] * jobs:
        cores.put(core)
    return ProcessPoolExecutor(jobs, context, _begin, (cores,))


def _done_here(function: Callable[..., Any], *args: Any) -> Future:
    future: Future = Future()
    try:
        future.set_result(function(*args))
    except Exception as error:
        future.set_exception(error)
    return future


def _begin(cores: SimpleQueue) -> None:
    if (core := cores.get()) is not None:
        with suppress(OSError):  # Some containers refuse.
            os.sched_setaffinity(0, [core])
    gc.freeze()  # What a fork inherits is the parent's to free.
    collect_rarely()
    Finalize(None, worker.retire, exitpriority=0)  # A forked process ends without running `atexit`.
    _follow_parent()


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()

    def end_with_parent() -> None:
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
