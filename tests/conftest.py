import functools
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.solutions import known_solutions
from numgrade.grading.planning import make_plan
from numgrade.grading.unit import grade_work
from numgrade.model.work import Cell, Work
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import can_confine

# As in an activated environment: nbgrader looks for alembic on the PATH.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

settings.register_profile("tests", derandomize=True, deadline=None, database=None)
settings.load_profile("tests")


@pytest.fixture(scope="session")
def bundled():
    """The bundled exercises, by name."""
    return {exercise.name: exercise for exercise in load_course(BUNDLED).exercises()}


@pytest.fixture(scope="session")
def plan_of(bundled):
    return functools.cache(lambda name: make_plan(bundled[name], 0))


@pytest.fixture(scope="session")
def source_of(bundled):
    """The source of a known solution, or of the reference."""

    def source(exercise, name=None):
        if name is None:
            return bundled[exercise].reference.read_text(encoding="utf-8")
        return next(s.source for s in known_solutions(bundled[exercise]) if s.name == name)

    return source


@pytest.fixture(scope="session")
def shared_sandbox():
    with Sandbox(can_confine()) as sandbox:
        yield sandbox


@pytest.fixture
def confined_sandbox(shared_sandbox):
    if not shared_sandbox.confined:
        pytest.skip("this system cannot confine")
    return shared_sandbox


@pytest.fixture(scope="session")
def grade_with(plan_of, source_of, shared_sandbox):
    """Grades the reference with `changes` written below it."""

    def grade(exercise, changes):
        source = f"{source_of(exercise)}\n{textwrap.dedent(changes)}"
        return grade_work(plan_of(exercise), Work.from_source(f"{exercise}.py", source), shared_sandbox)

    return grade


@pytest.fixture(scope="session")
def run_numgrade():
    def run(*words, **options):
        command = [sys.executable, "-m", "numgrade", *map(str, words)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture(scope="session")
def write_class():
    def write(folder, files):
        for name, source in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(source, encoding="utf-8")
        return folder

    return write


@pytest.fixture(scope="session")
def read_results():
    def read(out):
        results = json.loads((out / "results.json").read_text(encoding="utf-8"))["results"]
        return {(result["student"], result["exercise"]): result for result in results}

    return read


CHECKS_HEAD = """
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from numgrade import probes, strategies
from numgrade.checks import following, points
"""


@pytest.fixture
def homework(tmp_path, write_class, shared_sandbox):
    """Writes a course with the one exercise `hw`, and gives a function that grades an answer to it."""

    def write(stub, reference, checks, **others):
        numpy, checks = "import numpy as np\n", CHECKS_HEAD + textwrap.dedent(checks)
        files = {
            "exercise.toml": 'title = "Homework"\n',
            "statement.en.md": "# Homework\n",
            "stub.py.j2": numpy + textwrap.dedent(stub),
            "hidden_checks.py": checks,
            "public_checks.py": checks,
        }
        write_class(tmp_path / "course/exercises/hw", files | others.get("files", {}))
        write_class(tmp_path / "course/reference", {"hw.py": numpy + textwrap.dedent(reference)})
        (exercise,) = load_course(tmp_path / "course").exercises()
        plan = make_plan(exercise, 0)

        def grade(source, **work):
            source = numpy + textwrap.dedent(source)
            return grade_work(plan, Work("hw.py", (Cell(source, source),), **work), shared_sandbox)

        grade.exercise, grade.plan = exercise, plan
        return grade

    return write
