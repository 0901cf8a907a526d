"""Reporting a mistake in a course in one line: the file, the line and the cure."""

import inspect
import traceback
from collections.abc import Callable
from pathlib import Path

from numgrade.model.errors import CourseError

COURSE_MODULE = "numgrade_course_"  # A course's file is imported under this prefix.


def home_of(function: Callable) -> tuple[Path, int]:
    """The file and the line where the author defines `function`, under @given and other decorators."""
    handle = getattr(function, "hypothesis", None)
    bare = inspect.unwrap(handle.inner_test if handle else function)
    return Path(bare.__globals__["__file__"]), bare.__code__.co_firstlineno


def mistake_in(function: Callable, problem: str) -> CourseError:
    """One line that points to `function`, and begins with its name."""
    return CourseError.at(*home_of(function), " ".join([function.__name__, *problem.split()]))


def authors_mistake(error: BaseException, file: Path, cure: str, line: int = 1) -> CourseError:
    """`error` as one line that names the last line of the author's own that ran, or else `line`."""
    if isinstance(error, SyntaxError):
        return CourseError.at(error.filename or file, error.lineno, f"SyntaxError: {error.msg}. {cure}")
    for frame, number in traceback.walk_tb(error.__traceback__):
        # On its way to a worker, code loses its file's name but keeps these two globals.
        module, path = frame.f_globals.get("__name__", ""), frame.f_globals.get("__file__")
        if module.startswith(COURSE_MODULE) or path == str(file):
            file, line = Path(str(path)), number
    text = " ".join(str(error).split())[:300].rstrip(".")
    return CourseError.at(file, line, f"{type(error).__name__}: {text}. {cure}")
