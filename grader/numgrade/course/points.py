"""What an exercise is worth, read from the text of its checks. Running them takes a hundred times as long."""

import ast

from numgrade.course.model import Exercise
from numgrade.runtime.statements import bound_by


def stated_points(exercise: Exercise) -> float | None:
    """None unless every check is a plain function under `@points(NUMBER)`. Then only a plan can tell."""
    if not exercise.names:
        return exercise.written_points
    try:
        body = ast.parse((exercise.folder / "hidden_checks.py").read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return None
    checks = [node for node in body if any(name.startswith(("test", "*")) for name in bound_by(node))]
    worth = [value for node in checks if (value := _points_above(node)) is not None]
    calls = [n for node in body for n in ast.walk(node) if isinstance(n, ast.Call)]
    uses = [call for call in calls if isinstance(call.func, ast.Name) and call.func.id == "points"]
    if not 0 < len(worth) == len(checks) == len(uses):
        return None
    return round(sum(worth) + exercise.written_points, 6)


def _points_above(node: ast.stmt) -> float | None:
    for decorator in getattr(node, "decorator_list", []):
        match decorator:
            case ast.Call(ast.Name("points"), [ast.Constant(int(value) | float(value)), *_]):
                return value
    return None
