"""The self-check under `pytest`: a handout's `conftest.py` imports `pytest_configure` from here."""

import os
import sys
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from numgrade.checks.causes import causes
from numgrade.checks.collecting import StandIns, record
from numgrade.checks.drawing import use_seeded_profile
from numgrade.checks.failures import notes_on
from numgrade.checks.functions import Submission
from numgrade.checks.program import Program, load_program, statements_of
from numgrade.checks.running import Verdict, run_check
from numgrade.model.errors import CourseError, GradingFault
from numgrade.model.messages import say
from numgrade.model.work import Work
from numgrade.runtime.lapack import expose_lapack
from numgrade.selfcheck.bundle import ARCHIVE, SEED, Bundle, read_bundle
from numgrade.selfcheck.patience import PatientSession
from numgrade.selfcheck.report import cannot_check, console_report


def pytest_configure(config: pytest.Config) -> None:
    # Each exercise's conftest.py asks, when pytest runs in the folder above them.
    if not config.pluginmanager.has_plugin("numgrade"):
        os.environ["MPLBACKEND"] = "Agg"  # A plot must not wait for its window to be closed.
        use_seeded_profile()
        config.pluginmanager.register(_SelfCheck(), "numgrade")


@dataclass
class _Exercise:
    bundle: Bundle
    program: Program
    submission: Submission
    verdicts: list[Verdict] = field(default_factory=list)


class _SelfCheck(StandIns):
    def __init__(self) -> None:
        self._exercises: dict[Path, _Exercise] = {}

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Our report replaces pytest's, unless the student has added tests of their own."""
        if all(map(_bundle_of, {item.path for item in session.items})) and not session.testsfailed:
            session.config.option.tbstyle = "no"
            if reporter := session.config.pluginmanager.get_plugin("terminalreporter"):
                reporter.reportchars = ""

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        path = pyfuncitem.path
        if path not in self._exercises:
            if not (bundle := _bundle_of(path)):
                return None
            program = _load(path.with_name(f"{bundle.name}.py"), bundle)
            self._exercises[path] = _Exercise(
                bundle, program, Submission(bundle.signatures, program, bundle.limits)
            )
        exercise = self._exercises[path]
        try:
            verdict = run_check(record(pyfuncitem, SEED), exercise.submission)
        except (CourseError, GradingFault) as error:
            pytest.exit(cannot_check(error, exercise.bundle.catalog), returncode=1)
        exercise.verdicts.append(verdict)
        if verdict.finding:
            pytest.fail(verdict.finding.message.render(exercise.bundle.catalog), pytrace=False)
        return True

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for exercise in self._exercises.values():
            bundle = exercise.bundle
            findings = causes(exercise.verdicts, bundle.hints)[0]
            notes = notes_on(exercise.program, bundle.limits, findings)
            terminalreporter.section(bundle.name)
            encoding = sys.stdout.encoding or "ascii"
            terminalreporter.write_line(
                console_report(exercise.verdicts, findings, notes, bundle.catalog, encoding)
            )


def _bundle_of(test_file: Path) -> Bundle | None:
    return read_bundle(test_file.with_name(ARCHIVE), test_file.stem.removeprefix("test_"))


def _load(file: Path, bundle: Bundle) -> Program:
    try:
        work = Work.from_source(file.name, decode_source(file.read_bytes()))
    except (OSError, SyntaxError, UnicodeError) as error:
        problem = say(
            "Cannot read %(file)s (%(error)s). Save it in this folder, as UTF-8.", file=file.name, error=error
        )
        pytest.exit(problem.render(bundle.catalog), returncode=1)
    expose_lapack()
    module = sys.modules[bundle.name] = ModuleType(bundle.name)
    module.__file__ = str(file)
    return load_program(work, statements_of(work), PatientSession(vars(module), bundle.limits.cpu_seconds))
