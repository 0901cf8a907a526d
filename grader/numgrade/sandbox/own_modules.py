"""Importing the student's own modules as their main file is loaded: a failing statement is passed over."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from numgrade.runtime.outcome import LimitReached
from numgrade.sandbox.scratch import walk
from numgrade.source.statements import compile_statement, future_flags, split_statements

# Told of each statement before it runs, and of None after it, so that the grader knows where a child died.
# It answers False for one that has killed a child before.
Gate = Callable[[str | None], bool]


def import_from(folder: str, gate: Gate) -> None:
    class TolerantLoader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            # Intake has decoded the file already, whatever coding it still declares.
            statements = split_statements(Path(self.path).read_text(encoding="utf-8"))
            flags = future_flags(statements)
            for i, statement in enumerate(statements):
                if statement.node and gate(f"{self.path} {i}"):
                    with suppress(Exception, SystemExit, LimitReached):
                        exec(compile_statement(statement.node, self.path, flags), vars(module))
                    gate(None)

    sys.path.insert(0, folder)
    inside = [f"{parent}/{name}" for parent, folders, _ in walk(folder) for name in folders]
    for package in [folder, *inside]:
        sys.path_importer_cache[package] = FileFinder(package, (TolerantLoader, [".py"]))
