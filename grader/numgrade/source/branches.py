"""Branch coverage: each branch of the student's functions gets a number, and records it when it is taken.

That is one C call, compiled into the code. A tracer would slow every line, and miss `a if c else b`.
"""

import ast
import builtins
import itertools
from collections.abc import Iterator

REACHED: set[int] = set()  # The branches taken since it was last emptied.
builtins.__reached__ = REACHED  # type: ignore[attr-defined]
_numbers = itertools.count()
_BRANCHING = ast.If | ast.IfExp | ast.ExceptHandler | ast.match_case


def instrument_branches(nodes: list[ast.AST]) -> dict[int, int]:
    """Rewrite the branches among a definition's `nodes` in place, and return each one's line by its number.

    A branch that ends in `raise` is left out: it guards against bad input, which no comparison of values brings.
    """
    lines: dict[int, int] = {}

    def recorder(at: ast.AST) -> ast.expr:
        lines[number := next(_numbers)] = at.lineno  # type: ignore[attr-defined]
        add = ast.Attribute(ast.Name("__reached__", ast.Load()), "add", ast.Load())
        return ast.fix_missing_locations(ast.copy_location(ast.Call(add, [ast.Constant(number)], []), at))

    for node in [node for node in nodes if isinstance(node, _BRANCHING)]:
        if isinstance(node, ast.IfExp):
            node.body, node.orelse = (
                ast.copy_location(ast.BoolOp(ast.Or(), [recorder(side), side]), side)
                for side in (node.body, node.orelse)
            )
        for block in _branches(node):
            if not block or not isinstance(block[-1], ast.Raise):
                at = block[0] if block else node
                block.insert(0, ast.copy_location(ast.Expr(recorder(at)), at))
    return lines


def _branches(node: ast.AST) -> Iterator[list[ast.stmt]]:
    if isinstance(node, ast.If | ast.ExceptHandler | ast.match_case):
        yield node.body
    # An `elif` has branches of its own, and getting past a guard is nothing to wait for.
    if isinstance(node, ast.If):
        is_elif = len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If)
        if not is_elif and (node.orelse or not isinstance(node.body[-1], ast.Raise)):
            yield node.orelse
