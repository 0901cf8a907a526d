"""The shape of a student's code: what is left of it without its names, comments, texts and layout."""

import ast
import builtins
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from importlib.util import decode_source

from numgrade.course.model import Exercise
from numgrade.course.solutions import known_solutions
from numgrade.course.stubs import render_module
from numgrade.grading.records import Shape, digest
from numgrade.model.errors import CourseError
from numgrade.model.work import Work
from numgrade.source.slicer import needed_for
from numgrade.source.statements import Statement, split_statements

_LONGEST = 100_000  # Characters of code. More is data.
_BUILT_IN = {name: name for name in vars(builtins)}
_statements = lru_cache(maxsize=64)(split_statements)  # A class has the handout's cells in common.


class Shapes:
    """Finds the shapes of work on one exercise."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise

    def of(self, work: Work) -> Shape | None:
        """None for a known right solution, which anyone may arrive at, and where there is no code to compare."""
        if sum(len(cell.code) for cell in work.cells) > _LONGEST or not self._known:
            return None
        shape = self._whole(work)
        given, *right = self._known
        if any(shape.digest == known.digest for known in right):
            return None
        return Shape(shape.digest, shape.size - given.size, shape.cells)

    @cached_property
    def _known(self) -> list[Shape]:
        try:
            return list(map(self._whole, self._known_works()))
        except CourseError:  # It has only written parts, or its author is rewriting it.
            return []

    def _known_works(self) -> list[Work]:
        """What was handed out, and then each right solution."""
        exercise = self._exercise
        right = [solution for solution in known_solutions(exercise) if not solution.is_wrong]
        if exercise.notebook:
            from numgrade.grading.notebook_plan import work_of

            released = {cell.name: cell.released for cell in exercise.notebook.cells}
            choices = released, {}, *(dict(solution.answers) for solution in right)
            return [work_of(exercise, answers) for answers in choices]
        sources = render_module(exercise, "en"), decode_source(exercise.reference.read_bytes())
        return [Work.from_source("", text) for text in (*sources, *(solution.source for solution in right))]

    def _whole(self, work: Work) -> Shape:
        """Of the statements that the answers need, with the definitions in any order."""
        placed = [
            (at, statement) for at, cell in enumerate(work.cells) for statement in _statements(cell.code)
        ]
        statements = [statement for _, statement in placed]
        names = self._exercise.names
        used = [placed[i] for i in needed_for(names, statements)] if names else placed
        aliases = (node for s in statements if s.is_import for node in s.nodes if isinstance(node, ast.alias))
        meant = _BUILT_IN | {alias.asname or alias.name: alias.name for alias in aliases}
        shared: dict[str, int] = {}
        forms = [list(_form(s, meant, {} if s.is_definition else shared)) for _, s in used if not s.is_import]
        size = sum(map(len, forms))
        return Shape(
            digest(sorted(forms))[:12], size, tuple(sorted({at for at, s in used if not s.is_import}))
        )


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
        elif isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.AugAssign):
            yield type(node.op).__name__
        elif isinstance(node, ast.Compare):
            yield type(node.ops[0]).__name__
        elif isinstance(node, ast.stmt | ast.expr) and not isinstance(node, ast.Expr):
            yield type(node).__name__
