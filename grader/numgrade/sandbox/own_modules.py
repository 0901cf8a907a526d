"""Importing the student's own modules as their main file is loaded: a failing statement is passed over."""

import sys
from collections.abc import Callable
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from numgrade.runtime.outcome import LimitReached, failure_of
from numgrade.runtime.rerun import compiled
from numgrade.sandbox.scratch import walk
from numgrade.source.statements import future_flags, split_statements

# Told of each statement before it runs, so that the grader knows where a child died. It answers False for one
# that has killed a child before. Afterwards it is told the names that the statement failed to define, and why.
Gate = Callable[[Any], bool]


def import_from(folder: str, gate: Gate) -> None:
    class TolerantLoader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            # Intake has decoded the file already, whatever coding it still declares.
            statements = split_statements(Path(self.path).read_text(encoding="utf-8"))
            flags = future_flags(statements)
            for i, statement in enumerate(statements):
                if gate(f"{self.path} {i}"):
                    code, failure = compiled(self.path, statement, flags)
                    try:
                        exec(code or "", vars(module))
                    except (Exception, SystemExit, LimitReached) as error:
                        failure = failure_of(error)
                    gate(
                        [[*statement.binds], failure.text, failure.types, failure.cause] if failure else None
                    )

    sys.path.insert(0, folder)
    inside = [f"{parent}/{name}" for parent, folders, _ in walk(folder) for name in folders]
    for package in [folder, *inside]:
        sys.path_importer_cache[package] = FileFinder(package, (TolerantLoader, [".py"]))
