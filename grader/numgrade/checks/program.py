"""The student's program: loading it a statement at a time, and finding places in it."""

import ast
import itertools
import linecache
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from numgrade.model.findings import Place
from numgrade.model.messages import printable
from numgrade.model.work import Cell, Work
from numgrade.runtime.outcome import Failure, Line
from numgrade.runtime.session import Caller, Runner, Session
from numgrade.runtime.statements import Statement, compile_statement, future_flags, split_statements

_CONTEXT = 2  # Lines shown on each side of the marked one.
_LONGEST_BODY = 25
_WIDEST = 200


@dataclass(frozen=True)
class PassedOver:
    line: Line
    binds: set[str]
    failure: Failure


@dataclass
class Program:
    runner: Caller
    work: Work | None = None  # None for functions that were defined already, as in a running notebook.
    definitions: dict[str, Line] = field(default_factory=dict)
    passed_over: list[PassedOver] = field(default_factory=list)
    label: Callable[[str], str] = os.path.basename  # What to call a file that is not part of `work`.

    def place(self, at: Line, whole: bool = False) -> Place | None:
        """With `whole`, the excerpt is the function that begins at this line."""
        filename, line = at
        file, number, text = self._source(filename)
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not text or not 1 <= line <= len(lines):
            return None
        start, stop = max(1, line - _CONTEXT), line + _CONTEXT
        if whole:
            body = itertools.takewhile(lambda text: text[:1] in " \t)", lines[line : line + _LONGEST_BODY])
            start, stop = line, line + len(list(body))
        excerpt = tuple(printable(text[:_WIDEST]) for text in lines[start - 1 : stop])
        return Place(file, line, number, excerpt, start)

    def _source(self, filename: str) -> tuple[str, int | None, str]:
        # The child names the file, so nothing but the work's own text may be looked up for it.
        if self.work is None:
            return self.label(filename), None, "".join(linecache.getlines(filename))
        for cell in self.work.cells:
            if filename == _filename(self.work, cell):
                return self.work.file, cell.number, cell.text
        path = PurePath(filename).as_posix()
        name = max((name for name in self.work.modules if path.endswith(f"/{name}")), key=len, default="")
        return name, None, self.work.modules.get(name, "")


def live_program(namespace: Mapping[str, Any], runner: Caller | None = None) -> Program:
    codes = {name: value.__code__ for name, value in namespace.items() if hasattr(type(value), "__code__")}
    definitions = {name: (code.co_filename, code.co_firstlineno) for name, code in codes.items()}
    return Program(runner or Session(dict(namespace)), None, definitions)


def load_program(work: Work, statements: list[tuple[str, Statement]], runner: Runner) -> Program:
    """Run each statement. One that fails costs only the names that it would have defined."""
    program = Program(runner, work)
    flags = future_flags([statement for _, statement in statements])
    for filename, statement in statements:
        if statement.node is None:
            line, failure = statement.error_line, _syntax_error(statement.error)
            program.passed_over.append(PassedOver((filename, line), statement.binds, failure))
            continue
        for node in _separate_imports(statement.node):
            binds = Statement(statement.line, "", node).binds
            try:
                line, failed = (
                    statement.line,
                    runner.execute(compile_statement(node, filename, flags)).failure,
                )
            except (SyntaxError, RecursionError) as error:  # Such as `return` outside a function.
                line = getattr(error, "lineno", None) or statement.line
                failed = _syntax_error(getattr(error, "msg", str(error)))
            if failed:
                program.passed_over.append(PassedOver((filename, line), binds, failed))
            else:
                program.definitions.update(dict.fromkeys(binds, (filename, node.lineno)))
    return program


def statements_of(work: Work) -> list[tuple[str, Statement]]:
    """The work's statements, each with its file name, less the handout's self-check and experiment."""
    found = [(_filename(work, cell), s) for cell in work.cells for s in split_statements(cell.code)]
    ours = {"experiment"}.union(*(s.binds for _, s in found if _imports_numgrade(s)))
    return [(name, s) for name, s in found if not _imports_numgrade(s) and not _calls(s, ours)]


def _filename(work: Work, cell: Cell) -> str:
    return f"<work {work.file} {cell.number or ''}>"


def _imports_numgrade(statement: Statement) -> bool:
    node = statement.node
    return isinstance(node, ast.ImportFrom) and (node.module or "").startswith("numgrade")


def _calls(statement: Statement, names: set[str]) -> bool:
    node = statement.node
    called = node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
    return isinstance(called, ast.Name) and called.id in names


def _separate_imports(node: ast.stmt) -> Iterator[ast.stmt]:
    """`import seaborn, numpy` still gives numpy where seaborn is not installed."""
    if isinstance(node, ast.Import):
        yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
    else:
        yield node


def _syntax_error(text: str) -> Failure:
    return Failure("raised", text, ("SyntaxError",))
