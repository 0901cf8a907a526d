"""Which of an exercise's names a piece of code defines, and whether those are still stubs."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from numgrade.course.model import Exercise
from numgrade.intake.handed_out import handed_out
from numgrade.source.statements import Statement, is_placeholder, split_statements

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_DEFINITION = re.compile(r"(?:def|class)[ \t\xa0]++(\w++)[ \t]*+[(:]")
_ASSIGNMENT = re.compile(r"^[ \t`]*+(\w++)[ \t]*+=(?!=)", re.M)
# Pasting can lose the indentation, so the line after a colon always belongs to it.
_BLOCK = re.compile(r"([ \t]*+)(?:.*:\s*\n)?.*+(?:\n(?:\1[ \t)].*+|[ \t\r]*+$))*+", re.M)
_MOST_IN_A_TEXT = 100


@dataclass(frozen=True)
class Definition:
    name: str
    parameters: tuple[str, ...] = ()
    is_stub: bool = False

    def is_for(self, exercise: Exercise, helpers: set[str]) -> bool:
        return self.name not in helpers or self.parameters == exercise.functions.get(self.name, ())


def definitions(statements: list[Statement], exercise: Exercise) -> Iterator[Definition]:
    """The definitions of the exercise's functions, classes and variables among `statements`."""
    for statement in statements:
        found = [definition for definition in _defined_by(statement) if definition.name in exercise.names]
        if exercise.variables and not statement.is_import:
            bound = statement.binds.intersection(exercise.variables)
            found += [Definition(name, is_stub=is_placeholder(statement.node)) for name in bound]
        # A stub may come with code of its own, such as a class's `__init__`.
        if found and plain_form(statement) in map(plain_form, handed_out(exercise).stub):
            found = [replace(definition, is_stub=True) for definition in found]
        yield from found


def attempted_in(text: str, exercise: Exercise, helpers: set[str], variables: bool) -> Iterator[str]:
    """The exercise's names that `text` defines as more than stubs, ignoring case and underscores."""
    found = [each for name in exercise.names for each in _places(text).get(_loosely(name), ())]
    for place in found:
        if place.re is _DEFINITION or (variables and place[1] in exercise.variables):
            lines = _BLOCK.match(text, text.rfind("\n", 0, place.start()) + 1)
            block = textwrap.dedent(lines[0]) if lines else ""
            defined = definitions(split_statements(block), exercise)
            is_attempt = all(each.is_for(exercise, helpers) and not each.is_stub for each in defined)
            if is_attempt and handed_out(exercise).own_text(block):
                yield place[1]


def plain_form(statement: Statement) -> str:
    """The same for statements that differ in comments, docstrings or layout. Empty for one that does nothing."""
    if statement.node is None:
        return statement.text.strip()
    if _is_bare_constant(statement.node) or isinstance(statement.node, ast.Pass):
        return ""
    for node in ast.walk(statement.node):
        if isinstance(node, _Function | ast.ClassDef):
            node.body = [inner for inner in node.body if not _is_bare_constant(inner)]
    try:
        return ast.dump(statement.node)
    except (RecursionError, ValueError):
        return statement.text


@lru_cache(maxsize=32)  # Each text of an upload is searched for every exercise of the course.
def _places(text: str) -> dict[str, list[re.Match[str]]]:
    places: dict[str, list[re.Match[str]]] = {}
    for found in chain(_DEFINITION.finditer(text), _ASSIGNMENT.finditer(text)):
        if len(same := places.setdefault(_loosely(found[1]), [])) < _MOST_IN_A_TEXT:
            same.append(found)
    return places


def _loosely(name: str) -> str:
    return name.replace("_", "").lower()


def _defined_by(statement: Statement) -> Iterator[Definition]:
    if statement.node is None:
        yield from map(Definition, re.findall(r"^[ \t]*+(?:def|class)\s+(\w+)", statement.text, re.M))
    pending: list[ast.AST] = [statement.node] if statement.node else []
    while pending:
        node = pending.pop()
        if isinstance(node, _Function):
            parameters = tuple(a.arg for a in node.args.posonlyargs + node.args.args)
            yield Definition(node.name, parameters, _does_nothing(node))
        elif isinstance(node, ast.ClassDef):
            yield Definition(node.name, is_stub=not node.bases and _does_nothing(node))
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda | ast.Name):
            yield from (Definition(target.id) for target in node.targets if isinstance(target, ast.Name))
        elif not isinstance(node, ast.expr):
            pending.extend(ast.iter_child_nodes(node))


def _does_nothing(node: ast.stmt) -> bool:
    if isinstance(node, _Function | ast.ClassDef):
        return all(map(_does_nothing, node.body))
    if isinstance(node, ast.Raise):
        error = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
        return isinstance(error, ast.Name) and error.id == "NotImplementedError"
    return isinstance(node, ast.Pass) or _is_bare_constant(node)


def _is_bare_constant(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
