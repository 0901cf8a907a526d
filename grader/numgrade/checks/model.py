"""A check with its cases drawn, ready to be replayed on any number of submissions."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numgrade.errors import CourseError

FIXTURES = ("submission", "reference")


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    function: Callable
    cases: tuple[dict[str, Any], ...]  # From small to large, so the first failure is the simplest.
    points: float = 0
    needs: tuple[str, ...] = ()

    def mistake(self, problem: str) -> CourseError:
        code = self.function.__code__
        return CourseError.at(code.co_filename, code.co_firstlineno, f"{self.name} {problem}")


def authors_mistake(error: BaseException, file: Path, cure: str) -> CourseError:
    """`error` as one line that names the last line of the author's own that ran."""
    if isinstance(error, SyntaxError):
        return CourseError.at(error.filename or file, error.lineno, f"SyntaxError: {error.msg}. {cure}")
    frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).parent == file.parent]
    text = " ".join(str(error).split())[:300].rstrip(".")
    where = (frames[-1].filename, frames[-1].lineno) if frames else (file, 1)
    return CourseError.at(*where, f"{type(error).__name__}: {text}. {cure}")
