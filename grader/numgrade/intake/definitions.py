"""Which functions a file defines, and whether two files define them alike. The source is only parsed."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from numgrade.intake.sources import Source
from numgrade.model.limits import MIB
from numgrade.runtime.statements import Statement, split_statements

_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Definition:
    name: str
    parameters: tuple[str, ...] = ()
    is_stub: bool = False


def statements_of(source: Source) -> list[Statement]:
    # A syntax tree takes a hundred times the memory of its text, so pasted data stays text.
    if len(source.code) > MIB:
        return [Statement(1, source.code)]
    return [statement for cell in source.cells for statement in split_statements(cell.code)]


def definitions(statements: list[Statement]) -> Iterator[Definition]:
    for statement in statements:
        if statement.node is None:
            yield from map(Definition, re.findall(r"^[ \t]*+def\s+(\w+)", statement.text, re.M))
        pending: list[ast.AST] = [statement.node] if statement.node else []
        while pending:
            node = pending.pop()
            if isinstance(node, _Function):
                parameters = tuple(a.arg for a in node.args.posonlyargs + node.args.args)
                yield Definition(node.name, parameters, all(map(_does_nothing, node.body)))
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda | ast.Name):
                yield from (Definition(target.id) for target in node.targets if isinstance(target, ast.Name))
            elif not isinstance(node, ast.ClassDef | ast.expr):
                pending.extend(ast.iter_child_nodes(node))


def imported_names(statements: list[Statement]) -> set[str]:
    """The names taken from other modules; "*" may be one."""
    imports = [statement for statement in statements if isinstance(statement.node, ast.ImportFrom)]
    return {name for statement in imports for name in statement.binds}


def graded_code(statements: list[Statement], functions: Collection[str]) -> list[str]:
    """The `functions` and all that they use, without comments, docstrings, layout or trials."""
    binding: dict[str, list[int]] = {}
    for index, statement in enumerate(statements):
        for name in statement.binds | _changed(statement):
            # A function replaces whatever had its name.
            earlier = [] if isinstance(statement.node, _Function) else binding.get(name, [])
            binding[name] = earlier
            earlier.append(index)
    used: set[int] = set()
    pending = [*functions, "*"]
    while pending:
        for index in binding.pop(pending.pop(), []):
            used.add(index)
            pending += _globals_read(statements[index])
    return list(dict.fromkeys(_plain(statements[index]) for index in sorted(used)))


def _does_nothing(node: ast.stmt) -> bool:
    if isinstance(node, ast.Raise):
        error = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
        return isinstance(error, ast.Name) and error.id == "NotImplementedError"
    return isinstance(node, ast.Pass) or _is_remark(node)


def _is_remark(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _changed(statement: Statement) -> set[str]:
    """The global that `options["tol"] = 0` changes."""
    targets = statement.node.targets if isinstance(statement.node, ast.Assign) else []
    owners = [target.value for target in targets if isinstance(target, ast.Subscript | ast.Attribute)]
    return {owner.id for owner in owners if isinstance(owner, ast.Name)}


def _globals_read(statement: Statement) -> set[str]:
    if statement.node is None:
        return set()
    nodes = list(ast.walk(statement.node))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} - local


def _plain(statement: Statement) -> str:
    if statement.node is None:
        return statement.text.strip()
    for node in ast.walk(statement.node):
        if isinstance(node, _Function | ast.ClassDef):
            node.body = [inner for inner in node.body if not _is_remark(inner)]
    try:
        return ast.dump(statement.node)
    except (RecursionError, ValueError):
        return statement.text
