"""Telling solved files from stubs, and copies of one version from different versions. Code is only parsed."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from numgrade.course.model import Exercise
from numgrade.intake.handed_out import handed_out
from numgrade.intake.sources import Source
from numgrade.source.statements import Statement, is_placeholder

_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Definition:
    name: str
    parameters: tuple[str, ...] = ()
    is_stub: bool = False


@dataclass(frozen=True, eq=False)
class Version:
    """A file that may be the work on an exercise. It is parsed only when a question needs that."""

    exercise: Exercise
    source: Source
    modules: dict[str, Source]

    @cached_property
    def definitions(self) -> list[Definition]:
        return list(definitions(self.source.statements, self.exercise))

    @cached_property
    def solved_here(self) -> set[str]:
        return {definition.name for definition in self.definitions if not definition.is_stub}

    @cached_property
    def solved(self) -> set[str]:
        """The exercise's names that are more than stubs, here or in a module that they are taken from."""
        theirs = {
            name for own in self.modules.values() for name in Version(self.exercise, own, {}).solved_here
        }
        imports = [
            statement for statement in self.source.statements if isinstance(statement.node, ast.ImportFrom)
        ]
        taken = {name for statement in imports for name in statement.binds}
        stubs = {definition.name for definition in self.definitions}
        return self.solved_here | (theirs - stubs if "*" in taken else theirs & taken)


def distinct_versions(candidates: list[Version]) -> list[Version]:
    """One file for each different solution. Of copies, the earliest in `candidates` stands for all."""
    solved = [version for version in candidates if version.solved]
    # A file that only imports the functions from another candidate is a trial of that one.
    solved = [
        version
        for version in solved
        if version.solved_here or not any(version.solved <= other.solved_here for other in solved)
    ]
    imported = {module.path for version in solved for module in version.modules.values()}
    mains = [version for version in solved if version.source.path not in imported] or solved
    distinct: list[Version] = []
    for version in sorted(mains, key=lambda version: -len(version.solved)):
        if not any(_is_copy(version, kept) for kept in distinct[:10]):
            distinct.append(version)
    return distinct


def _is_copy(version: Version, other: Version) -> bool:
    """Whether `other` holds the same code for all that `version` solves. It may have solved more."""
    mine, theirs = (graded_code(each.source.statements, version.solved) for each in (version, other))
    shared = version.modules.keys() & other.modules.keys()
    return mine == theirs and all(version.modules[path].code == other.modules[path].code for path in shared)


def definitions(statements: list[Statement], exercise: Exercise) -> Iterator[Definition]:
    """Those of the exercise's functions, classes and variables."""
    for statement in statements:
        found = [definition for definition in _defined_by(statement) if definition.name in exercise.names]
        if exercise.variables and not isinstance(statement.node, ast.ImportFrom | ast.Import):
            bound = statement.binds.intersection(exercise.variables)
            found += [Definition(name, is_stub=is_placeholder(statement.node)) for name in bound]
        # A stub may come with code of its own, such as a class's `__init__`.
        if found and _plain(statement) in map(_plain, handed_out(exercise).stub):
            found = [replace(definition, is_stub=True) for definition in found]
        yield from found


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


def graded_code(statements: list[Statement], names: Collection[str]) -> list[str]:
    """The `names` and all that they use, without comments, docstrings, layout or trials."""
    binding: dict[str, list[int]] = {}
    for index, statement in enumerate(statements):
        for name in statement.binds | _changed(statement):
            # A function replaces whatever had its name.
            earlier = [] if isinstance(statement.node, _Function) else binding.get(name, [])
            binding[name] = earlier
            earlier.append(index)
    used: set[int] = set()
    pending = [*names, "*"]
    while pending:
        for index in binding.pop(pending.pop(), []):
            used.add(index)
            pending += _globals_read(statements[index])
    return list(dict.fromkeys(_plain(statements[index]) for index in sorted(used)))


def _does_nothing(node: ast.stmt) -> bool:
    if isinstance(node, _Function | ast.ClassDef):
        return all(map(_does_nothing, node.body))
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
