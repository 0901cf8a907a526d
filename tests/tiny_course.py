"""A course of two one-line exercises, and the real commands on it, run in this process."""

import itertools
import json
import shlex
import shutil
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from numgrade.cli import app
from numgrade.grading import fingerprints, scheduler, worker
from numgrade.grading.store import Store
from numgrade.sandbox.selftest import can_confine
from numgrade.workflow.report import read_book

RIGHT = "def double(x):\n    return 2 * x\n"
HALF = "def double(x):\n    return 2 * abs(x)\n"
WRONG = "def double(x):\n    return 0\n"
HALVE = "def halve(x):\n    return x / 2\n"
PDF = "%PDF-1.4"
CHECK = '''
@points({points})
def test_{name}(submission, reference):
    """{name}"""
    probes.assert_matches(submission.{function}, reference.{function}, dict(x={x}))
'''


def write_exercise(name, source, more="", **checks):
    folder = Path("course/exercises", name)
    folder.mkdir(parents=True, exist_ok=True)
    Path("course/reference").mkdir(exist_ok=True)
    Path(f"course/reference/{name}.py").write_text(source)
    (folder / "exercise.toml").write_text(f'title = "{name}"\n{more}')
    (folder / "stub.py.j2").write_text(f"def {name}(x):\n    raise NotImplementedError\n")
    written = [CHECK.format(name=key, function=name, points=p, x=x) for key, (p, x) in checks.items()]
    head = "from numgrade import probes\nfrom numgrade.checks import points\n"
    (folder / "public_checks.py").touch()
    (folder / "statement.en.md").write_text(f"# {name}\n")
    (folder / "hidden_checks.py").write_text(head + "".join(written))


def write_double(negative=4, more=""):
    write_exercise("double", RIGHT, more, positive=(6, 3.0), negative=(negative, -3.0))


@pytest.fixture(scope="module")
def warm():
    """One real sandbox, and one plan for each state of an exercise, where every run would make its own."""
    one_worker = worker.Worker(worker.WorkerSettings(can_confine(), ()))
    yield one_worker, {}
    one_worker.clear()


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch, warm):
    one_worker, plans = warm
    make_plan = scheduler.make_plan

    def plan(exercise, seed, **options):
        if (key := (fingerprints.of_exercise(exercise), seed)) not in plans:
            plans[key] = make_plan(exercise, seed)
        return plans[key]

    monkeypatch.setattr(worker, "current", lambda settings: one_worker)
    monkeypatch.setattr(scheduler, "make_plan", plan)
    monkeypatch.chdir(tmp_path)
    write_double()
    write_exercise("halve", HALVE, value=(10, 3.0))


def numgrade(line, *words):
    return CliRunner().invoke(app, [*shlex.split(line), *words], catch_exceptions=False)


def download(name, files, day=1):
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w") as archive:
            for path, text in files.items():
                archive.writestr(zipfile.ZipInfo(path, (2026, 3, day, 9, 0, 0)), text)
        return
    shutil.rmtree(name, ignore_errors=True)
    for path, text in files.items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(name, path).write_text(text, encoding="utf-8")


def grade(name, files=None, options="", out="out", day=1):
    if files:
        download(name, files, day)
    return numgrade(f"grade {name} --out {out} --course course --jobs 1 {options}")


def regrade(options="", out="out"):
    return numgrade(f"regrade {out} --jobs 1 {options}")


def results(out="out"):
    return json.loads(Path(out, "results.json").read_bytes())["results"]


def scores(exercise="double", out="out"):
    return {r["student"]: r["score"] for r in results(out) if r["exercise"] == exercise}


def book(out="out"):
    return read_book(Store(Path(out)), preview=True)


def page(name):
    return " ".join(BeautifulSoup(Path("out", name).read_bytes(), "html.parser").main.text.split())


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def moodle(**files):
    return {f"{name}_{ord(name[0])}_assignsubmission_file/double.py": text for name, text in files.items()}


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """Stops a command before its `step`-th change to a file. Gives a list that says whether it came so far."""
    steps, killed = itertools.count(), []

    def guarded(change):
        def run(*args, **options):
            if next(steps) >= step:
                killed.append(True)
                raise Killed
            return change(*args, **options)

        return run

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("replace", "rename", "unlink"):
            patch.setattr(Path, name, guarded(getattr(Path, name)))
        yield killed
