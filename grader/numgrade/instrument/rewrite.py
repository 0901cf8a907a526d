"""Compiling the student's code anew, so that the value of every expression passes through an observer."""

from __future__ import annotations
import __future__

import ast
import copy
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any, Literal

from numgrade.runtime.frames import Line
from numgrade.source.statements import compile_statement

Kind = Literal["read", "callee", "select", "compute"]

# Takes each value, and gives the one that the code goes on with.
OBSERVER: ContextVar[Callable[[Expression, Any], Any] | None] = ContextVar("observer", default=None)

_READS = (ast.Name, ast.Attribute, ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.DictComp)
_PASSES_ON = (ast.IfExp, ast.BoolOp, ast.GeneratorExp, ast.Lambda)
_KINDS: dict[type, Kind] = {
    **dict.fromkeys((*_READS, *_PASSES_ON), "read"),
    **dict.fromkeys((ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call), "compute"),
    ast.Subscript: "select",
}
_LONGEST_NAME = 40


@dataclass(frozen=True)
class Snippet:
    """The text of a top-level statement."""

    file: str
    line: int
    text: str

    @property
    def in_place(self) -> str:
        """The text, on the lines that it has in its file."""
        return "\n" * (self.line - 1) + self.text


@dataclass(eq=False)
class Expression:
    """One expression in the student's code."""

    snippet: Snippet
    node: ast.expr
    kind: Kind
    line: Line
    statement: ast.stmt
    function: ast.stmt | None  # The innermost `def` around it.
    operands: list[Expression]  # For a call: what is called, then the arguments.
    loop: ast.stmt | None  # The outermost one around it in that function.
    target: ast.expr | None  # What it is assigned to, if it is the whole right-hand side.
    routine: str = ""  # For a call, the last part of the name: "mean".
    call: Expression | None = None  # The call that takes it as an argument, or as the owner of the method.
    is_owner: bool = False
    is_sort_key: bool = False
    views: int = 0  # How many more of its values the observer wants to see.

    def see(self, value: Any) -> Any:
        if self.views and (observer := OBSERVER.get()):
            self.views -= 1
            return observer(self, value)
        return value

    @property
    def variable(self) -> str:
        """The variable that its statement assigns to, if there is just one."""
        targets = getattr(self.statement, "targets", [None])
        return self._text(targets[0]) if isinstance(targets[0], ast.Name | ast.Attribute) else ""

    @cached_property
    def name(self) -> str:
        """What the student would call it: its variable, or else its text."""
        if isinstance(self.target, ast.Name | ast.Attribute):
            return self._text(self.target)
        text = self._text(self.node)
        if len(text) <= _LONGEST_NAME:
            return text
        return self.variable or (f"{self.routine}(…)" if self.routine else f"{text[:_LONGEST_NAME]}…")

    def _text(self, node: ast.expr) -> str:
        return " ".join((ast.get_source_segment(self.snippet.in_place, node) or "").split()).replace(
            " .", "."
        )


def expressions_in(code: CodeType) -> list[Expression]:
    """Empty, unless the code was compiled here."""
    return [constant for constant in code.co_consts if type(constant) is Expression]


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    """`code`, and that of each function and class in it."""
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from nested_codes(constant)


def observed_code(snippet: Snippet, statement: ast.stmt) -> CodeType:
    """The code of the snippet's `statement`, in which each `e` has been turned into `expression.see(e)`."""
    rewriter = _Rewriter(snippet, statement)
    # The rewriter may turn one statement into several, so it gets a block.
    block = ast.copy_location(
        ast.If(ast.copy_location(ast.Constant(True), statement), [statement], []), statement
    )
    code = compile_statement(rewriter.visit(block), snippet.file, __future__.annotations.compiler_flag)

    def with_expressions(constant: Any) -> Any:
        if type(constant) is CodeType:
            return constant.replace(co_consts=tuple(map(with_expressions, constant.co_consts)))
        return rewriter.expressions.get(constant, constant) if type(constant) is str else constant

    return with_expressions(code)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, snippet: Snippet, statement: ast.stmt) -> None:
        self.expressions: dict[
            str, Expression
        ] = {}  # By the string that stands for each until the code is compiled.
        self._snippet, self._statement = snippet, statement
        self._loop: ast.stmt | None = None
        self._function: ast.stmt | None = None
        self._operands: list[Expression] = []

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.pattern | ast.arg):
            return node
        if isinstance(node, ast.stmt):
            return self._visit_statement(node)
        if isinstance(node, ast.expr) and self._is_observed(node):
            return self._visit_expression(node)
        self.generic_visit(node)
        if isinstance(node, ast.keyword) and node.arg == "key" and self._operands:
            for expression in self._operands[-1].operands[-1:]:
                expression.is_sort_key = isinstance(self._operands[-1].node, ast.Lambda)
        return node

    def _is_observed(self, node: ast.expr) -> bool:
        return (
            type(node) in _KINDS
            and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            and not any(isinstance(item, ast.Slice) for item in getattr(node, "elts", ()))
        )

    def _visit_statement(self, node: ast.stmt) -> ast.AST | list[ast.AST]:
        outer = self._statement, self._function, self._loop, self._operands
        self._statement, self._operands = node, []
        if isinstance(node, ast.FunctionDef):
            self._function, self._loop = node, None
        if isinstance(node, ast.For | ast.While):
            self._loop = self._loop or node
        rewritten = self._visit_update(node) if isinstance(node, ast.AugAssign) else self.generic_visit(node)
        self._statement, self._function, self._loop, self._operands = outer
        return rewritten

    def _visit_update(self, node: ast.AugAssign) -> ast.AST | list[ast.AST]:
        """`a += b` has no expression for its result, so `a` is read before it and after it."""
        before, after = copy.deepcopy(node.target), copy.deepcopy(node.target)
        before.ctx = after.ctx = ast.Load()
        if not self._is_observed(before) or any(isinstance(part, ast.Call) for part in ast.walk(before)):
            return self.generic_visit(node)
        first = ast.copy_location(ast.Expr(self.visit(before)), node)
        node.value = self.visit(node.value)
        last = ast.Assign([node.target], self._wrap(after, "compute", self._operands, None))
        return [first, node, ast.copy_location(last, node)]

    def _visit_expression(self, node: ast.expr) -> ast.expr:
        target, outer, self._operands = self._target_of(node), self._operands, []
        self.generic_visit(node)
        operands, self._operands = self._operands, outer
        return self._wrap(node, _KINDS[type(node)], operands, target)

    def _target_of(self, node: ast.expr) -> ast.expr | None:
        statement = self._statement
        if isinstance(statement, ast.AnnAssign | ast.AugAssign):
            return statement.target if node is statement.value else None
        if not isinstance(statement, ast.Assign):
            return None
        target, value = statement.targets[0], statement.value
        pairs = [(target, value), *zip(getattr(target, "elts", ()), getattr(value, "elts", ()))]
        return next((target for target, value in pairs if value is node), None)

    def _wrap(
        self, node: ast.expr, kind: Kind, operands: list[Expression], target: ast.expr | None
    ) -> ast.expr:
        line = self._snippet.file, node.lineno
        expression = Expression(
            self._snippet,
            node,
            kind,
            line,
            self._statement,
            self._function,
            [*operands],
            self._loop,
            target,
        )
        if isinstance(node, ast.Call) and operands:
            _join_call(expression)
        self._operands.append(expression)
        stand_in = f"\0site {len(self.expressions)}"
        self.expressions[stand_in] = expression
        see = ast.Attribute(ast.copy_location(ast.Constant(stand_in), node), "see", ast.Load())
        return ast.copy_location(ast.Call(ast.copy_location(see, node), [node], []), node)


def _join_call(call: Expression) -> None:
    callee, *arguments = call.operands
    for argument in arguments:
        argument.call = call
    if callee.kind == "read":
        callee.kind, callee.call = "callee", call
    if isinstance(callee.node, ast.Name):
        call.routine = callee.node.id
    elif isinstance(callee.node, ast.Attribute):
        # In a chain of methods over several lines, each call has the line of its own name.
        call.routine, call.line = (
            callee.node.attr,
            (call.snippet.file, callee.node.end_lineno or call.line[1]),
        )
        for owner in callee.operands:
            owner.call, owner.is_owner = call, True
