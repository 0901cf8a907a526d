"""The statements of a piece of work that grading runs, cell by cell."""

import ast
from collections.abc import Collection, Iterator
from functools import lru_cache

from numgrade.model.work import Interface, Work
from numgrade.source.slicer import needed_for
from numgrade.source.statements import Located, Statement, is_placeholder, root_name, split_statements

# A whole class hands in the handout's own cells. A long one's syntax tree is too large to keep.
_split_cached = lru_cache(64)(split_statements)
_SHORT_CELL = 5000


def graded_cells(work: Work, names: Collection[str]) -> list[list[Located]]:
    """Each cell's statements. `names` are those that the exercise's stub asks for, if it has a stub.

    Left out are the handout's self-check and experiment, and an untouched stub below its solution.
    """
    cells = [
        [part for whole in split_cell(cell.code) for part in _separate_imports(whole)] for cell in work.cells
    ]
    statements = [statement for cell in cells for statement in cell]
    # A notebook with no stub may import the probes for its tests in any cell.
    machinery = "numgrade" if names else "numgrade.selfcheck"
    ours = {"numgrade_self_check"}.union(*(s.binds for s in statements if _imports(s, machinery)))
    if names and "experiment" not in names and _experiment_is_idle(statements):
        ours.add("experiment")
    solved: set[str] = set()
    kept: list[list[Located]] = [[] for _ in cells]
    for index, cell in enumerate(cells):
        for statement in cell:
            if asked := statement.binds.intersection(names):
                if asked <= solved and _is_stub(statement.node):
                    continue
                solved |= set() if statement.is_import or _is_stub(statement.node) else asked
            if not _imports(statement, machinery) and not _is_about(statement, ours):
                kept[index].append((cell_file(work, index), statement))
    return kept


def runs_as_main(work: Work, interface: Interface) -> bool:
    """Whether the `if __name__ == "__main__"` part runs. In a script of functions alone, only if they need it."""
    if interface.variables or not interface.names or any(cell.number for cell in work.cells):
        return True
    statements = [statement for cell in graded_cells(work, interface.names) for _, statement in cell]
    guarded = [
        s for s in statements if isinstance(s.node, ast.If) and "__main__" in s.text.partition("\n")[0]
    ]
    only_there = {name for s in guarded for name in s.binds}
    only_there.difference_update(*(s.binds for s in statements if s not in guarded))
    needed = (statements[i] for i in needed_for(interface.names, statements)) if only_there else ()
    return any(only_there & s.reads for s in needed if s.is_definition)


def split_cell(code: str) -> list[Statement]:
    return (_split_cached if len(code) < _SHORT_CELL else split_statements)(code)


def cell_file(work: Work, index: int) -> str:
    """The file name that the code of `work.cells[index]` is compiled under."""
    return f"<work {work.file} {index}>"


def _is_stub(node: ast.AST | None) -> bool:
    if isinstance(node, ast.ClassDef):
        methods = [m for m in node.body if isinstance(m, ast.FunctionDef) and m.name != "__init__"]
        return bool(methods) and all(map(_is_stub, methods))
    if isinstance(node, ast.FunctionDef):
        is_unwritten = (
            isinstance(end := node.body[-1], ast.Raise) and root_name(end.exc) == "NotImplementedError"
        )
        return is_unwritten and not any(isinstance(part, ast.Return) for part in ast.walk(node))
    return is_placeholder(node)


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


def _imports(statement: Statement, package: str) -> bool:
    node = statement.node
    return isinstance(node, ast.ImportFrom) and (node.module or "").startswith(package)


def _is_about(statement: Statement, names: set[str]) -> bool:
    """Whether it defines or only calls one of these."""
    node = statement.node
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return root_name(node.value) in names
    return isinstance(node, ast.FunctionDef) and node.name in names


def _separate_imports(statement: Statement) -> Iterator[Statement]:
    """`import seaborn, numpy` still gives numpy where seaborn is not installed."""
    if isinstance(node := statement.node, ast.Import):
        for alias in node.names:
            yield Statement(statement.line, statement.text, ast.copy_location(ast.Import([alias]), node))
    else:
        yield statement
