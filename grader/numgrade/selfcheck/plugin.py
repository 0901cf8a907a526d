"""The self-check under `pytest`, on the student's file."""

import os
import sys
from collections.abc import Iterator
from contextlib import chdir
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from numgrade.checks.collecting import collect_checks
from numgrade.checks.importing import importing_from
from numgrade.checks.judge import judge
from numgrade.checks.loader import Loader
from numgrade.instrument.lapack import expose_lapack
from numgrade.model.errors import CourseError, GradingFault
from numgrade.model.grades import Grade
from numgrade.model.messages import Message, say
from numgrade.model.work import Work
from numgrade.selfcheck.bundle import ARCHIVE, SEED, Bundle, read_bundle
from numgrade.selfcheck.console import cannot_check, report_parts
from numgrade.selfcheck.grading_warnings import script_warnings
from numgrade.selfcheck.local_session import LocalSession
from numgrade.source.graded_code import runs_as_main


def pytest_configure(config: pytest.Config) -> None:
    # Each exercise's conftest.py asks, when pytest runs in the folder above them.
    if not config.pluginmanager.has_plugin("numgrade"):
        os.environ["MPLBACKEND"] = "Agg"  # A plot must not wait for its window to be closed.
        config.pluginmanager.register(_SelfCheck(), "numgrade")


class _SelfCheck:
    def __init__(self) -> None:
        self._exercises: list[_ChecksFile] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> Any:
        bundle = read_bundle(module_path.with_name(ARCHIVE), module_path.stem.removeprefix("test_"))
        if bundle is None or not module_path.stem.startswith("test_"):
            return None
        self._exercises.append(_ChecksFile.from_parent(parent, path=module_path, bundle=bundle))
        return self._exercises[-1]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Our report replaces pytest's, unless the student has added tests of their own."""
        if all(isinstance(item, _CheckItem) for item in session.items) and not session.testsfailed:
            session.config.option.tbstyle = "no"
            if reporter := session.config.pluginmanager.get_plugin("terminalreporter"):
                reporter.reportchars = ""

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for exercise in self._exercises:
            if "grade" in vars(exercise):
                terminalreporter.section(exercise.bundle.name)
                parts = report_parts(exercise.grade, exercise.bundle.catalog, exercise.warnings)
                terminalreporter.write_line("\n\n".join(text for text, _ in parts))


class _ChecksFile(pytest.File):
    """A file of public checks. They are judged together, and each is then one test."""

    def __init__(self, *, bundle: Bundle, **node: Any) -> None:
        super().__init__(**node)
        self.bundle = bundle
        self.warnings: list[Message] = []

    def collect(self) -> Iterator[pytest.Item]:
        with chdir(self.path.parent), importing_from(self.path.parent):
            self._checks = collect_checks(self.path, SEED)
        yield from (_CheckItem.from_parent(self, name=check.name) for check in self._checks)

    def repr_failure(self, excinfo: pytest.ExceptionInfo, style: Any = None) -> Any:
        return cannot_check(excinfo.value, self.bundle.catalog)

    @cached_property
    def grade(self) -> Grade:
        bundle, file = self.bundle, self.path.with_name(f"{self.bundle.name}.py")
        selected = {item.name for item in self.session.items if item.parent is self}
        plan = bundle.plan(tuple(check for check in self._checks if check.name in selected))
        work = self._read(file)
        self.warnings += script_warnings(plan, work)
        module_name = "__main__" if runs_as_main(work, plan.interface) else bundle.name
        module = sys.modules[bundle.name] = ModuleType(module_name)
        module.__file__ = str(file)
        expose_lapack()
        try:
            with (
                chdir(file.parent),
                importing_from(file.parent),
                LocalSession(vars(module), plan.limits) as session,
            ):
                return judge(plan, Loader(plan, work, session))
        except (CourseError, GradingFault) as error:
            pytest.exit(cannot_check(error, bundle.catalog), returncode=1)

    def _read(self, file: Path) -> Work:
        try:
            return Work.from_source(file.name, decode_source(file.read_bytes()))
        except (OSError, SyntaxError, UnicodeError) as error:
            problem = say(
                "Cannot read %(file)s (%(error)s). Save it in this folder, as UTF-8.",
                file=file.name,
                error=error,
            )
            pytest.exit(problem.render(self.bundle.catalog), returncode=1)


class _CheckItem(pytest.Item):
    parent: _ChecksFile

    def runtest(self) -> None:
        grade = self.parent.grade
        result = next(check for check in grade.checks if check.name == self.name)
        if result.reason:
            pytest.skip(result.reason.render(self.parent.bundle.catalog))
        for position in result.findings:
            pytest.fail(grade.findings[position].message.render(self.parent.bundle.catalog), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name
