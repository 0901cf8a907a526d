"""Running a notebook's test beside the student's code. Any exception fails it."""

import ast
import builtins
import inspect
import linecache
import numbers
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from numgrade.model.work import NotebookTest
from numgrade.runtime.frames import own_frames
from numgrade.runtime.state import close_figures

TEST_FILE = "<test>"
_LONGEST_VALUE = 300
_RECORDED = ast.Call | ast.Name | ast.Attribute | ast.Subscript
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
class CellResult:
    """What became of a test that raised nothing, or only the AssertionError of one of its own asserts."""

    score: float | None = None  # The number that the cell ends with.
    doctest: Sequence[
        str
    ] = ()  # A doctest's example that failed: its code, what was expected, and what came.
    # An assert that failed: its line, condition and message, and the values in the condition, by their code.
    line: int = 0
    condition: str = ""
    message: str = ""
    values: dict[str, str] = field(default_factory=dict)

    def earns(self, points: float) -> bool:
        return not self.condition and not self.doctest and (self.score is None or self.score >= points)


@dataclass(frozen=True)
class RunTest:
    """A task for a session. It runs `seeds` and then the test, and gives the fields of a `CellResult`."""

    test: NotebookTest
    seeds: str = ""
    offer_probes: Callable[[Namespace], AbstractContextManager] | None = None

    def __call__(self, namespace: Namespace) -> dict[str, Any]:
        exec(self.seeds, namespace)
        run = _run_doctest if self.test.kind == "doctest" else _run_code
        try:
            with self.offer_probes(namespace) if self.offer_probes else nullcontext():
                return vars(run(self.test, namespace))
        finally:
            close_figures()


def _run_code(test: NotebookTest, namespace: Namespace) -> CellResult:
    asserts = _AssertRewriter()
    body = [asserts.visit(statement) for statement in ast.parse(test.cell.code, TEST_FILE).body]
    builtins.__asserts__ = asserts  # type: ignore[attr-defined]
    try:
        if test.kind == "function":
            _call_last_function(body, namespace)
            return CellResult()
        last: ast.expr = ast.Constant(None)
        if body and isinstance(end := body[-1], ast.Expr) and not test.cell.code.rstrip().endswith(";"):
            body, last = body[:-1], end.value
        exec(_compiled(ast.Module(body, []), "exec"), namespace)
        value = eval(_compiled(ast.Expression(last), "eval"), namespace)
    except AssertionError as error:
        if not asserts.failed:  # It came from a library's helper, or from the student's code.
            raise
        line = own_frames(error)[0][1]
        return CellResult(
            line=line, condition=asserts.failed, message=_cut(str(error)), values=asserts.shown()
        )
    is_score = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return CellResult(float(value) if is_score else None)


def _call_last_function(body: list[ast.stmt], namespace: Namespace) -> None:
    own: Namespace = {"submission": namespace.get("submission")}
    exec(_compiled(ast.Module(body, []), "exec"), own)
    function = own[[node.name for node in body if isinstance(node, ast.FunctionDef)][-1]]
    parameters = inspect.signature(function).parameters
    function(*(namespace if name == "env" else namespace.get(name) for name in parameters))


def _compiled(tree: Any, mode: str) -> Any:
    return compile(ast.fix_missing_locations(tree), TEST_FILE, mode, dont_inherit=True, optimize=0)


class _AssertRewriter(ast.NodeTransformer):
    """Rewrites each `assert` to call `begin`, `record` and `end`, so that one that fails can show its values."""

    def __init__(self) -> None:
        self.failed = ""  # The latest assert's condition, if that was false.
        self._values: dict[str, Any] = {}

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        condition = ast.Constant(ast.unparse(node.test))
        node.test = _hook("end", condition, _hook("begin"), self._recording(node.test))
        return node

    def _recording(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._recording(item) for item in node]
        if not isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.BinOp | _RECORDED):
            return node
        text = ast.Constant(ast.unparse(node))
        for name in ("left", "right", "operand", "comparators", "values", "args"):
            if hasattr(node, name):
                setattr(node, name, self._recording(getattr(node, name)))
        return ast.copy_location(_hook("record", text, node), node) if isinstance(node, _RECORDED) else node

    def begin(self) -> None:
        self._values = {}

    def record(self, text: str, value: Any) -> Any:
        self._values[text] = value
        return value

    def end(self, condition: str, _: None, value: Any) -> bool:
        self.failed = "" if value else condition
        return not self.failed

    def shown(self) -> dict[str, str]:
        shown = {}
        for text, value in self._values.items():
            with suppress(Exception):
                if not callable(value) and not isinstance(value, ModuleType):
                    shown[text] = _cut(_without_numpy_types(repr(value)))
        return shown


def _hook(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name("__asserts__", ast.Load()), method, ast.Load()), [*arguments], [])


def _run_doctest(test: NotebookTest, namespace: Namespace) -> CellResult:
    import doctest  # Only now: it is slow to import.

    class Checker(doctest.OutputChecker):
        def check_output(self, want: str, got: str, optionflags: int) -> bool:
            """numpy 2 shows `np.True_` where numpy 1 showed `True`, and no student is to blame for that."""
            return super().check_output(_without_numpy_types(want), _without_numpy_types(got), optionflags)

    examples = doctest.DocTestParser().get_doctest(test.cell.code, namespace, "test", None, 0)
    try:
        doctest.DebugRunner(Checker(), verbose=False).run(examples, clear_globs=False)
    except doctest.DocTestFailure as failed:
        example, got = failed.example, failed.got
        return CellResult(doctest=(example.source.strip(), example.want.strip(), _cut(got.strip())))
    except doctest.UnexpectedException as failed:
        raise failed.exc_info[1] from None
    return CellResult()


def _without_numpy_types(text: str) -> str:
    return _NUMPY_SCALAR.sub(r"\1\2", text)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + " …"
