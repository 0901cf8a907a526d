"""Cutting source into top-level statements, so that a broken one takes no other with it."""

import __future__

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

from numgrade.source.branches import instrument_branches

# A line at the margin that can only continue the statement above it.
_CONTINUES = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
# The errors that more lines could still cure.
_UNFINISHED = re.compile(r"never closed|triple-quoted|unexpected EOF")
# Lines at the margin that one statement may span, in a file that has an error somewhere.
_LONGEST = 200
_ALTERS_OWNER = re.compile(r"(partial_)?fit(_|$)|pop$")
_ALTERS_ARGUMENT = re.compile(r"shuffle|fill_diagonal|copyto")
_SHOWS = {"print", "display", "len", "type"}


@dataclass(frozen=True)
class Statement:
    """A top-level statement. `node` has the whole source's line numbers; text that does not parse has an `error`."""

    line: int
    text: str
    node: ast.stmt | None = None
    error: str = ""
    error_line: int = 0

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node)) if self.node else []

    @cached_property
    def binds(self) -> set[str]:
        """The global names that running it would define."""
        if self.node is None:
            return {a or b for a, b in re.findall(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=", self.text, re.M)}
        return set(bound_by(self.node))

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it uses, now or when what it defines is called."""
        names = [node for node in self.nodes if isinstance(node, ast.Name)]
        local = {node.arg for node in self.nodes if isinstance(node, ast.arg)}
        if self.is_definition:
            local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
            local -= self.declares
        updated = {root_name(node.target) for node in self.nodes if isinstance(node, ast.AugAssign)}
        return {name.id for name in names if isinstance(name.ctx, ast.Load) or name.id in updated} - local

    @cached_property
    def changes(self) -> set[str]:
        """The globals that it may alter in place, now or when what it defines is called."""
        owners = set()
        for node in self.nodes:
            if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
                owners.add(root_name(node))
            elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
                # A call whose result is dropped is there for its effect: `errors.append(e)`, `clean(table)`.
                is_method = isinstance(call.func, ast.Attribute)
                owners |= {root_name(call)} if is_method else set()
                if _ALTERS_ARGUMENT.match(_called(call)) or not (is_method or _called(call) in _SHOWS):
                    owners |= {argument.id for argument in call.args if isinstance(argument, ast.Name)}
            elif isinstance(node, ast.Call) and _ALTERS_OWNER.match(_called(node)):
                owners.add(root_name(node))
        return owners & self.reads

    @cached_property
    def declares(self) -> set[str]:
        """The globals that a call of what it defines may set."""
        nodes = self.nodes if "global" in self.text else ()
        return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}

    @cached_property
    def branches(self) -> dict[int, int]:
        """The line of each branch in a definition, by its number. Asking for them instruments `node`."""
        has_branches = self.is_definition and re.search("if|except|match", self.text)
        return instrument_branches(self.nodes) if has_branches else {}

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)

    @property
    def has_functions(self) -> bool:
        return self.is_definition or "def " in self.text or "lambda" in self.text

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


Located = tuple[str, Statement]  # With the name of its file.


def split_statements(source: str) -> list[Statement]:
    lines = re.split(r"\r\n|\r|\n", source)
    if isinstance(whole := _parse(lines), ast.Module):
        return _statements(whole, lines)
    edges = sorted({0, len(lines), *(i for i, line in enumerate(lines) if not _CONTINUES.match(line))})
    statements: list[Statement] = []
    at = 0
    while at < len(edges) - 1:
        start = edges[at]
        spanned, parsed = _next_piece(lines, edges[at : at + _LONGEST])
        at += spanned
        if isinstance(parsed, ast.Module):
            statements += _statements(ast.increment_lineno(parsed, start), lines)
        else:
            # Python counts the piece's lines from 1, in its message too.
            error = re.sub(r" \(detected at line \d+\)| on line \d+", "", parsed.msg)
            line = min(start + (parsed.lineno or 1), edges[at])
            if isinstance(parsed, IndentationError) and (above := _finished(lines[start : line - 1])):
                statements += _statements(ast.increment_lineno(above, start), lines)
                start = line - 1
            statements.append(Statement(start + 1, "\n".join(lines[start : edges[at]]), None, error, line))
    return statements


def _next_piece(lines: list[str], edges: list[int]) -> tuple[int, ast.Module | SyntaxError]:
    """The shortest piece from the first edge that parses, else the broken one; and the edges it spans."""
    broken = None
    for spanned, stop in enumerate(edges[1:], 1):
        parsed = _parse(lines[edges[0] : stop])
        if isinstance(parsed, ast.Module):
            return spanned, parsed
        if lines[edges[spanned - 1]].startswith("@") and stop != edges[-1]:
            continue
        broken = broken or (spanned, parsed)
        if not _UNFINISHED.search(parsed.msg):
            break
    assert broken
    return broken


def _finished(lines: list[str]) -> ast.Module | None:
    """The statement above a stray indented line, unless that line could have been part of it."""
    parsed = _parse(lines)
    if not isinstance(parsed, ast.Module) or not parsed.body:
        return None
    body = getattr(parsed.body[-1], "body", None)
    return parsed if body is None or isinstance(body[-1], ast.Return) else None


def _statements(module: ast.Module, lines: list[str]) -> list[Statement]:
    statements = []
    for node in module.body:
        first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", []))])
        statements.append(Statement(first, "\n".join(lines[first - 1 : node.end_lineno]), node))
    return statements


def _parse(lines: list[str]) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("\n".join(lines))
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "too deeply nested")


def bound_by(node: ast.AST) -> Iterator[str]:
    """The names that `node` assigns, defines or imports, outside any function or class."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        else:
            pending.extend(ast.iter_child_nodes(node))


def root_name(node: ast.AST | None) -> str:
    """The name that an expression starts from: "table" for `table.loc[rows].mean()`, and "" if there is none."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def is_placeholder(node: ast.AST | None) -> bool:
    """Whether it is `answer = ...`, as a stub asks for a variable."""
    value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
    return isinstance(value, ast.Constant) and value.value is ...


def future_flags(statements: list[Statement]) -> int:
    """The compiler's flags that carry `from __future__ import annotations` to statements compiled one by one."""
    lazy = any(isinstance(s.node, ast.ImportFrom) and s.node.module == "__future__" for s in statements)
    return __future__.annotations.compiler_flag if lazy else 0


def compile_statement(node: ast.stmt, filename: str, flags: int) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        return compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True, optimize=0)
