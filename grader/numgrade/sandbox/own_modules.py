"""Importing the student's own modules as their main file is loaded: a failing statement is passed over."""

import signal
import sys
from contextlib import suppress
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from numgrade.runtime.outcome import LimitReached
from numgrade.statements import compile_statement, future_flags, split_statements


def import_from(folder: Path, cpu_seconds: float) -> None:
    class TolerantLoader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            # Intake has decoded the file already, whatever coding it still declares.
            statements = split_statements(Path(self.path).read_text(encoding="utf-8"))
            flags = future_flags(statements)
            signal.signal(signal.SIGVTALRM, _interrupt)
            for node in filter(None, (statement.node for statement in statements)):
                with suppress(Exception, SystemExit, LimitReached):
                    signal.setitimer(signal.ITIMER_VIRTUAL, cpu_seconds)
                    exec(compile_statement(node, self.path, flags), vars(module))
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    sys.path.insert(0, str(folder))
    for package in [folder, *filter(Path.is_dir, folder.rglob("*"))]:
        sys.path_importer_cache[str(package)] = FileFinder(str(package), (TolerantLoader, [".py"]))


def _interrupt(*_: object) -> None:
    raise LimitReached("cpu_seconds")
