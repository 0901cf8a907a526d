"""Importing the student's own modules as their main file is loaded: a failing statement is passed over."""

import os
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from numgrade.runtime.interpreter import CallbackHandler, compiled
from numgrade.runtime.outcome import LimitReached, failure_of
from numgrade.sandbox.wire import STATEMENT_BEGINS, STATEMENT_ENDS
from numgrade.source.statements import future_flags, split_statements


def import_from(folder: str, tell_grader: CallbackHandler) -> None:
    """Make the modules in `folder` importable.

    The grader is told when each statement begins, so that it knows where a child died, and it refuses one that has
    killed a child before. When a statement ends, it is told which names that failed to define, and why.
    """

    class TolerantLoader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            # Intake has decoded the file already, whatever coding it still declares.
            statements = split_statements(Path(self.path).read_text(encoding="utf-8"))
            flags = future_flags(statements)
            for i, statement in enumerate(statements):
                _, may_run = tell_grader(STATEMENT_BEGINS, f"{self.path} {i}")
                if not may_run:
                    continue
                code, failure = compiled(self.path, statement, flags)
                try:
                    exec(code or "", vars(module))
                except (Exception, SystemExit, LimitReached) as error:
                    failure = failure_of(error)
                undefined = failure and [[*statement.binds], failure.text, failure.types, failure.cause]
                tell_grader(STATEMENT_ENDS, undefined)

    sys.path.insert(0, folder)
    inside = [f"{parent}/{name}" for parent, folders, _ in os.walk(folder) for name in folders]
    for package in [folder, *inside]:
        sys.path_importer_cache[package] = FileFinder(package, (TolerantLoader, [".py"]))
