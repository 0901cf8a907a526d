"""What code counts on at home or in Jupyter, and the sandbox would lack. The server sets it up once."""

import builtins
import getpass
import multiprocessing.context
import os
import sys
import threading
from types import ModuleType
from typing import Any

_CORES = 4  # A pool starts a thread for each, and threads are limited.


class _Otter(ModuleType):
    """Stands for otter-grader: `otter.Notebook().check("q1")` and all else does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self


def provide() -> None:
    vars(builtins).update(display=lambda *values, **options: print(*values), get_ipython=lambda: None)
    sys.modules["otter"] = _Otter("otter")
    # A ThreadPool takes a lock that processes could share, which needs shared memory. A child is one process.
    multiprocessing.context.BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[assignment,method-assign,return-value]
    os.getlogin = getpass.getuser = lambda: "student"  # A child has no terminal, and cannot read /etc/passwd.
    os.cpu_count = lambda: _CORES
