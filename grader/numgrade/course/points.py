"""What an exercise is worth, read from the text of its checks. Running them takes a hundred times as long."""

import ast
import re

from numgrade.course.model import Exercise
from numgrade.source.statements import bound_by


def stated_points(exercise: Exercise) -> float | None:
    """None unless every check is a plain function under `@points(NUMBER)`. Then only a plan can tell."""
    if exercise.notebook:
        return round(exercise.notebook.points + exercise.written_points, 6)
    if not exercise.names:
        return exercise.written_points
    try:
        source = (exercise.folder / "hidden_checks.py").read_bytes()
        body = ast.parse(source).body
    except (OSError, SyntaxError, ValueError):
        return None
    checks = [node for node in body if any(name.startswith(("test", "*")) for name in bound_by(node))]
    worth = [value for node in checks if (value := _points_above(node)) is not None]
    if not 0 < len(worth) == len(checks) == len(re.findall(rb"\bpoints\(", source)):
        return None
    return round(sum(worth) + exercise.written_points, 6)


def _points_above(node: ast.stmt) -> float | None:
    for decorator in getattr(node, "decorator_list", []):
        match decorator:
            case ast.Call(ast.Name("points"), [ast.Constant(int(value) | float(value)), *_]):
                return value
    return None
