"""Refusing the features of pytest that would silently change the points, or fail every student."""

import ast
import inspect
import re
from pathlib import Path
from types import ModuleType

import pytest
from hypothesis import strategies as st

from numgrade.checks.course_errors import mistake_in
from numgrade.checks.plan import Check
from numgrade.model.errors import CourseError

# Any failure of the student's code is an AssertionError to a check, so these would catch too much.
_CATCHES_ALL = re.compile(r"[\w.]*raises(_regex)?\(AssertionError\b")


def validate_file(file: Path, module: ModuleType) -> None:
    tree, seen = ast.parse(file.read_bytes()), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and _CATCHES_ALL.match(ast.unparse(node)):
            problem = (
                "this would pass whatever the student raises. Use probes.assert_rejects with AssertionError."
            )
            raise CourseError.at(file, node.lineno, problem)
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            for method in node.body:
                if isinstance(method, ast.FunctionDef) and method.name.startswith("test"):
                    problem = f"{method.name} is in a class. Make it a function at the top level."
                    raise CourseError.at(file, method.lineno, problem)
        elif isinstance(node, ast.FunctionDef):
            if node.name in seen:
                raise CourseError.at(file, node.lineno, f"{node.name} is defined twice. Rename one of them.")
            if hasattr(vars(module).get(node.name), "worth") and not node.name.startswith("test"):
                problem = f"{node.name} has points, but pytest passes it by. Begin its name with test_."
                raise CourseError.at(file, node.lineno, problem)
            seen.add(node.name)


def validate_test(item: pytest.Function) -> None:
    if any(map(item.get_closest_marker, ("skip", "skipif", "xfail"))):
        problem = "may be skipped or expected to fail, but every check counts. Remove the mark, or the check."
        raise mistake_in(item.obj, problem)
    if inspect.iscoroutinefunction(item.obj):
        raise mistake_in(item.obj, "is async, and would never run. Make it a plain function.")


def validate_cases(check: Check) -> None:
    if any(isinstance(value, st.DataObject) for case in check.cases for value in case.values()):
        raise check.mistake("uses st.data(), but cases are drawn before any check runs. Use @st.composite.")
