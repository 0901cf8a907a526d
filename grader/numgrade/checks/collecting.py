"""Letting pytest collect a file of checks once, with its fixtures and parameters, and recording their cases."""

import ast
import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import pytest

from numgrade.checks.api import Worth
from numgrade.checks.course_errors import authors_mistake, home_of, mistake_in
from numgrade.checks.importing import import_file
from numgrade.checks.plan import Check
from numgrade.checks.seeded_cases import draw_cases, seeded_profile
from numgrade.checks.validation import validate_cases, validate_file, validate_test
from numgrade.model.errors import CourseError

_UNUSED_PLUGINS = """
cacheprovider terminal faulthandler logging warnings unraisableexception threadexception doctest junitxml stepwise
"""


class _StandIn:
    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            "only a check gets the submission and the reference; pass them to a plain helper"
        )


class _StandIns:
    """The fixtures while cases are drawn. Each replay puts the real ones in their place."""

    @pytest.fixture
    def submission(self) -> object:
        return _StandIn()

    @pytest.fixture
    def reference(self) -> object:
        return _StandIn()


def collect_checks(file: Path, seed: str, twice: bool = False) -> tuple[Check, ...]:
    """The checks in `file`. With `twice`, each also has a second draw of cases, for feedback to show.

    Hidden checks may import from the `public_checks.py` beside them.
    """
    public = file.with_name("public_checks.py")
    with seeded_profile(), pytest.MonkeyPatch.context() as patch:
        visible = {"public_checks": import_file(public)} if file.name == "hidden_checks.py" else {}
        recorder = _CaseRecorder(
            file, import_file(file, visible=visible), [seed, f"{seed} shown"][: 1 + twice]
        )
        validate_file(file, recorder.module)
        # Nothing in the instructor's environment may select, reorder or distribute the checks.
        for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_CURRENT_TEST"):
            patch.setenv(name, "")
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        options = ["-s", "--assert=plain", "--noconftest", "-c", os.devnull, "--rootdir", str(file.parent)]
        options += ["--confcutdir", str(file.parent), *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split())]
        status = pytest.main([*options, str(file)], plugins=[_StandIns(), recorder])
    if status == pytest.ExitCode.INTERRUPTED and not recorder.mistakes:
        raise KeyboardInterrupt
    if recorder.mistakes:
        raise recorder.mistakes[0]
    if status != pytest.ExitCode.OK:
        raise CourseError.at(
            file, 1, "pytest found no check to run. Add a function whose name begins with test_."
        )
    return tuple(recorder.checks.values())


class _CaseRecorder:
    def __init__(self, file: Path, module: ModuleType, seeds: list[str]) -> None:
        self.file, self.module, self.seeds = file, module, seeds
        self._asserts = frozenset(_assertion_lines(file))
        self.checks: dict[str, Check] = {}
        self.mistakes: list[CourseError] = []

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> pytest.Module:
        node = pytest.Module.from_parent(parent, path=module_path)
        node.obj = self.module
        return node

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        validate_test(item)

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        test, name = pyfuncitem.obj, pyfuncitem.originalname
        given = pyfuncitem.funcargs
        fixtures = {key: given[key] for key in inspect.signature(test).parameters if key in given}
        # Or a worker that is sent these cases would have to import this module, and pytest with it.
        fixtures |= dict.fromkeys(fixtures.keys() & {"submission", "reference"})
        drawn = [draw_cases(test, fixtures, f"{seed} {pyfuncitem.name}") for seed in self.seeds]
        worth = getattr(test, "worth", Worth(0, ()))
        title = (inspect.getdoc(test) or "").partition("\n")[0]
        # The parameters of one function are cases of one check.
        check = self.checks.get(name) or Check(
            name, title, drawn[0][0], (), worth.points, worth.needs, asserts=self._asserts
        )
        check = replace(check, cases=_smallest_first([*check.cases, *drawn[0][1]]))
        if len(drawn) > 1 and hasattr(test, "hypothesis"):
            check = replace(check, shown=_smallest_first([*check.shown, *drawn[1][1]]))
        validate_cases(check)
        self.checks[name] = check
        return True

    def pytest_runtest_makereport(self, item: pytest.Function, call: pytest.CallInfo) -> None:
        error = call.excinfo and call.excinfo.value
        if isinstance(error, pytest.FixtureLookupError):
            cure = "Name it in @given, or define that fixture in this file."
            error = mistake_in(item.obj, f"takes {error.argname}, which nothing supplies. {cure}")
        if error:
            self._note(error, item.obj)

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            # Only its text says which check's parameters pytest objects to.
            names = re.findall(r"\btest\w*", str(call.excinfo.value))
            self._note(call.excinfo.value, next(filter(callable, map(vars(self.module).get, names)), None))

    def _note(self, error: BaseException, test: Callable | None) -> None:
        if not isinstance(error, CourseError):
            line = home_of(test)[1] if test else 1
            error = authors_mistake(error, self.file, "Correct the check's strategies or fixtures.", line)
        self.mistakes.append(error)


def _assertion_lines(file: Path) -> Iterator[int]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Assert) or (
            isinstance(node, ast.Call) and "testing.assert" in ast.unparse(node.func)
        ):
            yield from range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _smallest_first(cases: list[dict[str, Any]]) -> tuple[dict[str, Any], ...]:
    return tuple(sorted(cases, key=_size))


def _size(value: Any) -> float:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    # A whole number usually counts rows. It only breaks ties, since it may also be a seed.
    return min(abs(value), 999) / 1e4 if isinstance(value, int) else getattr(value, "size", 0)
