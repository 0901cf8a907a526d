"""What code counts on at home or in Jupyter, and the sandbox would lack. The server sets it up once."""

import builtins
import getpass
import multiprocessing.context
import os
import sys
import threading

from numgrade.instrument.studies.libraries import Inert

_CORES = 4  # A pool starts a thread for each, and threads are limited.


def provide() -> None:
    vars(builtins).update(display=lambda *values, **options: print(*values), get_ipython=lambda: None)
    sys.modules["otter"] = Inert()  # type: ignore[assignment]  # `otter.Notebook().check("q1")` does nothing.
    # A ThreadPool takes a lock that processes could share, which needs shared memory. A child is one process.
    multiprocessing.context.BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[assignment,method-assign,return-value]
    os.getlogin = getpass.getuser = lambda: "student"  # A child has no terminal, and cannot read /etc/passwd.
    os.cpu_count = lambda: _CORES
