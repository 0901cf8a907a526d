"""The shape of a student's code: what is left of it without its names, comments, texts and layout."""

import ast
import builtins
import hashlib
from collections.abc import Iterator, Mapping, Sequence

from numgrade.model.grades import Shape
from numgrade.model.work import Work
from numgrade.source.graded_code import graded_cells
from numgrade.source.slicer import needed_for
from numgrade.source.statements import Statement

_OPERATIONS = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.AugAssign)
_BUILT_IN = {name: name for name in vars(builtins)}


def shape_of(work: Work, names: Sequence[str]) -> Shape:
    """Of the statements that `names` need, or of all if there are none, with the definitions in any order."""
    placed = [(at, statement) for at, cell in enumerate(graded_cells(work, names)) for _, statement in cell]
    statements = [statement for _, statement in placed]
    used = [placed[i] for i in needed_for(names, statements)] if names else placed
    used = [(at, statement) for at, statement in used if not statement.is_import]
    aliases = (node for s in statements if s.is_import for node in s.nodes if isinstance(node, ast.alias))
    meant = _BUILT_IN | {alias.asname or alias.name: alias.name for alias in aliases}
    shared: dict[str, int] = {}
    forms = [list(_form(s, meant, {} if s.is_definition else shared)) for _, s in used]
    digest = hashlib.sha256(ascii(sorted(forms)).encode()).hexdigest()[:12]
    return Shape(digest, sum(map(len, forms)), tuple(sorted({at for at, _ in used})))


def _form(statement: Statement, meant: Mapping[str, str], numbers: dict[str, int]) -> Iterator[str]:
    """A word for each statement and expression in it. The student's names are numbered as they appear."""
    for node in statement.nodes:
        if isinstance(node, ast.Name):
            yield meant.get(node.id) or str(numbers.setdefault(node.id, len(numbers)))
        elif isinstance(node, ast.Attribute):
            yield f".{node.attr}"
        elif isinstance(node, ast.Constant):
            if not isinstance(node.value, str | bytes):
                yield f"={hash(node.value) if isinstance(node.value, int) else node.value}"
        elif isinstance(node, _OPERATIONS):
            yield type(node.op).__name__
        elif isinstance(node, ast.Compare):
            yield type(node.ops[0]).__name__
        elif isinstance(node, (ast.stmt, ast.expr)) and not isinstance(node, ast.Expr):
            yield type(node).__name__
