"""Does a mutant of a notebook's answer leave other values behind than the solution?"""

import ast
from typing import Any

from numgrade.checks.comparing import agrees
from numgrade.checks.formatting import show_value
from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise
from numgrade.course.notebook.structure import SourceCell
from numgrade.grading import worker
from numgrade.grading.notebook_plan import work_of
from numgrade.grading.unit import open_program
from numgrade.grading.worker import PickledPlan, WorkerSettings
from numgrade.model.findings import Example
from numgrade.runtime.arguments import mapped
from numgrade.runtime.codec import Handle
from numgrade.runtime.interpreter import Request
from numgrade.source.magics import cell_to_python
from numgrade.verify.equivalence import ALIKE

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Lambda)
_STATELESS = ("module", "function", "builtin_function_or_method", "type", "ufunc")


def values_after(
    settings: WorkerSettings, plan: Plan | PickledPlan, exercise: Exercise, cell: SourceCell, source: str
) -> dict[str, Any]:
    """The variables that `cell` names, once the notebook has run up to it with `source` in its place.

    Empty if they do not show all that it did: it defines a function, works on an object such as a model, or fails.
    """
    nodes = list(ast.walk(ast.parse(cell_to_python(cell.solved))))
    if any(isinstance(node, _DEFINITIONS) for node in nodes):
        return {}
    work, current = work_of(exercise, {cell.name: source}), worker.current(settings)
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    with open_program(current.unpickle(plan), work, current.sandbox) as program:
        program.advance([each.number for each in work.cells].index(cell.saved.number) + 1)
        outcomes = {name: program.session.get(Request(name)) for name in dict.fromkeys(names)}
    values = {name: outcome.value for name, outcome in outcomes.items() if not outcome.failure}
    values = {name: value for name, value in values.items() if not _is_stateless(value)}
    parts: list[Any] = []
    mapped(values, parts.append)
    return {} if program.passed_over or any(isinstance(part, Handle) for part in parts) else values


def changed_value(solution: dict[str, Any], mutant: dict[str, Any]) -> Example | None:
    """The last variable that differs, since that is most often the answer."""
    for name, value in reversed(solution.items()):
        if not agrees(value, mutant.get(name), ALIKE):
            return Example(name, show_value(value), show_value(mutant.get(name)))
    return None


def _is_stateless(value: object) -> bool:
    return isinstance(value, Handle) and value.type_name in _STATELESS
