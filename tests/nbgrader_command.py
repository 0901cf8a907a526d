"""The `nbgrader` command, each time in a new process. Those are forked, since its imports take three seconds."""

import multiprocessing
import os
import sys

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["pytest", "nbgrader.apps.nbgraderapp"])


def nbgrader(*arguments, folder, status=0):
    """What it prints. Each test's exchange lies beside its folders, and nobody's own Jupyter settings take part."""
    shared = folder.parent / "jupyter"
    shared.mkdir(exist_ok=True)
    (folder.parent / "exchange").mkdir(exist_ok=True)
    (shared / "nbgrader_config.py").write_text(
        f"c.Exchange.root = {str(folder.parent / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(shared / 'cache')!r}\n",
        encoding="utf-8",
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment["JUPYTER_CONFIG_DIR"] = str(shared)
    process = _PROCESSES.Process(target=_run, args=(arguments, folder, environment, shared / "log"))
    process.start()
    process.join()
    printed = (shared / "log").read_text(encoding="utf-8")
    assert process.exitcode == status, printed
    return printed


def _run(arguments, folder, environment, log):
    from nbgrader.apps.nbgraderapp import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with log.open("w") as stream:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
    sys.argv = ["nbgrader", *map(str, arguments)]
    main()
