"""Running a notebook's test beside the student's code. Any exception fails it."""

import ast
import builtins
import inspect
import linecache
import numbers
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from numgrade.runtime.frames import own_frames
from numgrade.runtime.script import close_figures

TEST_FILE = "<test>"
_LONGEST_VALUE = 300
_READS = ast.Name | ast.Attribute | ast.Subscript
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:float|int|uint|str_)\d*\((.*?)\))")

Namespace = dict[str, Any]


@dataclass(frozen=True)
class EndOfCell:
    """A task for a session. As in Jupyter, a cell's figures are closed, and `inspect.getsource` finds its code."""

    file: str
    code: str

    def __call__(self, namespace: Namespace) -> None:
        linecache.cache[self.file] = len(self.code), None, f"{self.code}\n".splitlines(True), self.file
        close_figures()


@dataclass(frozen=True)
class CellRun:
    """A task for a session. It gives what the test saw where it did not hold, and else its `score`, if it has one."""

    kind: str
    code: str
    seeds: str = ""
    offer_probes: Callable[[Namespace], AbstractContextManager] | None = None

    def __call__(self, namespace: Namespace) -> dict[str, Any]:
        exec(self.seeds, namespace)
        try:
            with self.offer_probes(namespace) if self.offer_probes else nullcontext():
                return (_run_doctest if self.kind == "doctest" else self._run_code)(self.code, namespace)
        finally:
            close_figures()

    def _run_code(self, code: str, namespace: Namespace) -> dict[str, Any]:
        body, asserts = ast.parse(code, TEST_FILE).body, _Asserts()
        body = [asserts.visit(statement) for statement in body]
        builtins.__asserts__ = asserts  # type: ignore[attr-defined]
        try:
            if self.kind == "function":
                return _call_test(body, namespace)
            last: ast.expr = ast.Constant(None)
            if body and isinstance(end := body[-1], ast.Expr) and not code.rstrip().endswith(";"):
                body, last = body[:-1], end.value
            exec(_compiled(ast.Module(body, []), "exec"), namespace)
            value = eval(_compiled(ast.Expression(last), "eval"), namespace)
        except AssertionError as error:
            if not asserts.failed:  # It came from a library's helper, or from the student's code.
                raise
            line = own_frames(error)[0][1]
            return {
                "line": line,
                "claim": asserts.failed,
                "text": _cut(str(error)),
                "values": asserts.shown(),
            }
        return (
            {"score": float(value)} if isinstance(value, numbers.Real) and not isinstance(value, bool) else {}
        )


def _call_test(body: list[ast.stmt], namespace: Namespace) -> dict[str, Any]:
    own: Namespace = {"submission": namespace.get("submission")}
    exec(_compiled(ast.Module(body, []), "exec"), own)
    test = own[[node.name for node in body if isinstance(node, ast.FunctionDef)][-1]]
    test(
        *(namespace if name == "env" else namespace.get(name) for name in inspect.signature(test).parameters)
    )
    return {}


def _compiled(tree: Any, mode: str) -> Any:
    return compile(ast.fix_missing_locations(tree), TEST_FILE, mode, dont_inherit=True, optimize=0)


class _Asserts(ast.NodeTransformer):
    """Rewrites each `assert`, so that the values in one that fails can be shown."""

    def __init__(self) -> None:
        self.failed = ""  # What the latest one claimed, if that does not hold.
        self._values: dict[str, Any] = {}

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        node.test = _ask(
            "ends", ast.Constant(ast.unparse(node.test)), _ask("begins"), self._noting(node.test)
        )
        return node

    def _noting(self, node: Any) -> Any:
        if not isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.BinOp | ast.Call | _READS):
            return node
        text = ast.unparse(node)
        for field in ("left", "right", "operand", "comparators", "values", "args"):
            if part := getattr(node, field, None):
                setattr(
                    node, field, [*map(self._noting, part)] if isinstance(part, list) else self._noting(part)
                )
        is_telling = isinstance(node, ast.Call | _READS)
        return ast.copy_location(_ask("sees", ast.Constant(text), node), node) if is_telling else node

    def begins(self) -> None:
        self._values = {}

    def sees(self, text: str, value: Any) -> Any:
        self._values[text] = value
        return value

    def ends(self, claim: str, _: None, value: Any) -> bool:
        self.failed = "" if value else claim
        return not self.failed

    def shown(self) -> dict[str, str]:
        shown = {}
        for text, value in self._values.items():
            with suppress(Exception):
                if not callable(value) and not isinstance(value, ModuleType):
                    shown[text] = _cut(_plainly(repr(value)))
        return shown


def _ask(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name("__asserts__", ast.Load()), method, ast.Load()), [*arguments], [])


def _run_doctest(text: str, namespace: Namespace) -> dict[str, Any]:
    import doctest  # Only now: it is slow to import.

    class Checker(doctest.OutputChecker):
        def check_output(self, want: str, got: str, optionflags: int) -> bool:
            """numpy 2 shows `np.True_` where numpy 1 showed `True`, and no student is to blame for that."""
            return super().check_output(_plainly(want), _plainly(got), optionflags)

    test = doctest.DocTestParser().get_doctest(text, namespace, "test", None, 0)
    try:
        doctest.DebugRunner(Checker(), verbose=False).run(test, clear_globs=False)
    except doctest.DocTestFailure as failed:
        example, got = failed.example, failed.got
        return {"call": example.source.strip(), "expected": example.want.strip(), "got": _cut(got.strip())}
    except doctest.UnexpectedException as failed:
        raise failed.exc_info[1] from None
    return {}


def _plainly(text: str) -> str:
    return _NUMPY_SCALAR.sub(r"\1\2", text)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + " …"
