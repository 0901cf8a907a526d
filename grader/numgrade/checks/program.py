"""The student's program: loading it a statement at a time, and finding places in it."""

import ast
import linecache
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePath

from numgrade.model.findings import Place
from numgrade.model.limits import Limits
from numgrade.model.messages import printable
from numgrade.model.work import Cell, Interface, Work
from numgrade.runtime.frames import Line
from numgrade.runtime.outcome import Failure
from numgrade.runtime.session import Caller, Session
from numgrade.source.statements import (
    Statement,
    compile_statement,
    future_flags,
    needed_for,
    split_statements,
)

_CONTEXT = 2  # Lines shown on each side of the marked one.
_WIDEST = 200

Located = tuple[str, Statement]  # With the name of its file.

# A whole class hands in the handout's own cells. A long one's syntax tree is too large to keep.
_split_again = lru_cache(64)(split_statements)
_SHORT_CELL = 5000


@dataclass(frozen=True)
class PassedOver:
    line: Line
    statement: Statement
    failure: Failure

    @property
    def located(self) -> Located:
        """Two cells with the same text share their statements."""
        return self.line[0], self.statement


@dataclass
class Program:
    session: Caller
    work: Work | None = None  # None for code that is loaded already, as in a running notebook.
    statements: list[Located] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    branches: dict[int, Line] = field(default_factory=dict)  # By their mark.
    label: Callable[[str], str] = os.path.basename  # What to call a file that is not part of `work`.
    _behind: dict[str, list[Located]] = field(default_factory=dict)

    def behind(self, name: str) -> list[Located]:
        """The statements that define `name` and all that it uses."""
        if name not in self._behind:
            needed = needed_for([name], [statement for _, statement in self.statements])
            self._behind[name] = [self.statements[i] for i in needed]
        return self._behind[name]

    def marks_of(self, name: str) -> set[int] | None:
        """The branches of `name` and of its helpers; None where some are not marked."""
        if self.work is None or self.work.modules:
            return None
        behind = self.behind(name) if self.branches else []
        return {mark for _, statement in behind for mark in statement.marks}

    def place(self, at: Line) -> Place | None:
        filename, line = at
        file, number, text = self.source(filename)
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not text or not 1 <= line <= len(lines):
            return None
        start = max(1, line - _CONTEXT)
        excerpt = tuple(printable(text[:_WIDEST]) for text in lines[start - 1 : line + _CONTEXT])
        return Place(file, line, number, excerpt, start)

    def source(self, filename: str) -> tuple[str, int | None, str]:
        """What the student calls the file, the number of the cell, and its text."""
        # The child names the file, so nothing but the work's own text may be looked up for it.
        if self.work is None:
            return self.label(filename), None, "".join(linecache.getlines(filename))
        for cell in self.work.cells:
            if filename == _filename(self.work, cell):
                return self.work.file, cell.number, cell.text
        path = PurePath(filename).as_posix()
        name = max((name for name in self.work.modules if path.endswith(f"/{name}")), key=len, default="")
        return name, None, self.work.modules.get(name, "")


def load_program(
    work: Work, statements: list[Located], session: Session, interface: Interface, limits: Limits
) -> Program:
    """Run each statement. One that fails costs only the names that it would have defined."""
    program = Program(session, work, statements)
    flags = future_flags([statement for _, statement in statements])
    answering = {id(statement) for name in interface.variables for _, statement in program.behind(name)}
    for filename, statement in statements:
        line, failure = statement.error_line, _syntax_error(statement.error)
        if statement.node:
            program.branches |= {mark: (filename, at) for mark, at in statement.marks.items()}
            try:
                code = compile_statement(statement.node, filename, flags)
            except (SyntaxError, RecursionError) as error:  # Such as `return` outside a function.
                line = getattr(error, "lineno", None) or statement.line
                failure = _syntax_error(getattr(error, "msg", str(error)))
            else:
                seconds = limits.answer_seconds if id(statement) in answering else None
                if not (failed := session.execute(code, seconds).failure):
                    continue
                line, failure = statement.line, failed
        program.passed_over.append(PassedOver((filename, line), statement, failure))
    return program


def statements_of(work: Work) -> list[Located]:
    """The work's statements, less the handout's self-check and experiment."""
    found = [
        (_filename(work, cell), statement)
        for cell in work.cells
        for whole in (_split_again if len(cell.code) < _SHORT_CELL else split_statements)(cell.code)
        for statement in _separate_imports(whole)
    ]
    statements = [statement for _, statement in found]
    ours = {"numgrade_self_check"}.union(
        *(statement.binds for statement in statements if _imports_numgrade(statement))
    )
    if _experiment_is_idle(statements):
        ours.add("experiment")
    return [(name, s) for name, s in found if not _imports_numgrade(s) and not _is_about(s, ours)]


def _experiment_is_idle(statements: list[Statement]) -> bool:
    """The handout's `experiment()` only plots. One of the student's own may set what their functions need."""
    experiments = [s for s in statements if "experiment" in s.binds]
    others = [s for s in statements if "experiment" not in s.binds and not _is_about(s, {"experiment"})]
    if any("experiment" in s.text and "experiment" in s.reads for s in others):
        return False
    if any(s.declares for s in experiments):
        return False
    data = {name for s in others if not s.is_definition and not s.is_import for name in s.binds}
    touched = {name for s in experiments if data for name in data & s.reads}
    return not touched or not any(s.is_definition and touched & s.reads for s in others)


def _filename(work: Work, cell: Cell) -> str:
    return f"<work {work.file} {cell.number or ''}>"


def _imports_numgrade(statement: Statement) -> bool:
    node = statement.node
    return isinstance(node, ast.ImportFrom) and (node.module or "").startswith("numgrade")


def _is_about(statement: Statement, names: set[str]) -> bool:
    """Whether it defines or only calls one of these functions."""
    node = statement.node
    called = node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
    defined = node.name if isinstance(node, ast.FunctionDef) else None
    return (called.id if isinstance(called, ast.Name) else defined) in names


def _separate_imports(statement: Statement) -> Iterator[Statement]:
    """`import seaborn, numpy` still gives numpy where seaborn is not installed."""
    if isinstance(node := statement.node, ast.Import):
        for alias in node.names:
            yield Statement(statement.line, statement.text, ast.copy_location(ast.Import([alias]), node))
    else:
        yield statement


def _syntax_error(text: str) -> Failure:
    return Failure("raised", text, ("SyntaxError",))
