"""A handout in a student's hands: numpy, scipy, pytest and hypothesis are installed, and numgrade is not."""

import os
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from packaging.requirements import Requirement

from numgrade.course.handout import write_handout
from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.solutions import known_solutions

RIDGE, FOLDS = load_course(BUNDLED).exercises(["ridge_qr", "fold_preprocessing"])
MISTAKES = [(RIDGE, "normal_equations", "normal-equations"), (FOLDS, "scales_before_split", "leak")]


def solution(exercise, name):
    return next(s.source for s in known_solutions(exercise) if s.name.endswith(name))


def reference(exercise):
    return exercise.reference.read_text(encoding="utf-8")


def with_dependencies(names):
    for name in names:
        yield metadata.distribution(name)
        needs = map(Requirement, metadata.requires(name) or ())
        yield from with_dependencies(
            n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})
        )


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A fresh virtual environment that sees only links to the four packages and what they need."""
    home = tmp_path_factory.mktemp("student")
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    for distribution in with_dependencies(["numpy", "scipy", "pytest", "hypothesis"]):
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(distribution.locate_file(top))
    return home / "bin" / "python"


def run(python, *arguments, folder, encoding="utf-8"):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "PYTHON"))}
    done = subprocess.run(
        [python, *arguments],
        cwd=folder,
        env=environment | {"PYTHONIOENCODING": encoding},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding=encoding,
    )
    return done.returncode, done.stdout


def self_check(python, tmp_path, exercise, source, lang="en", encoding="utf-8"):
    write_handout([exercise], tmp_path, lang, "py")
    folder = tmp_path / exercise.name
    if source:
        (folder / f"{exercise.name}.py").write_text(source, encoding="utf-8")
    status, output = run(python, "-m", "pytest", folder=folder, encoding=encoding)
    assert_no_traceback(output)
    return status, output


def assert_no_traceback(output):
    for sign in ("Traceback", "numgrade/", "site-packages", "INTERNALERROR", "UnicodeEncodeError"):
        assert sign not in output, output


@pytest.mark.parametrize("package", ["numgrade", "matplotlib", "pandas", "jinja2"])
def test_the_student_has_nothing_else(python, tmp_path, package):
    assert "ModuleNotFoundError" in run(python, "-c", f"import {package}", folder=tmp_path)[1]


def test_the_stub_fails(python, tmp_path):
    status, output = self_check(python, tmp_path, RIDGE, None)
    assert status == 1
    assert "[missing]" in output


@pytest.mark.parametrize(("exercise", "mistake", "code"), MISTAKES, ids=[code for *_, code in MISTAKES])
def test_the_headline_mistakes_are_named(python, tmp_path, exercise, mistake, code):
    status, output = self_check(python, tmp_path, exercise, solution(exercise, mistake))
    assert status == 1
    assert f"[{code}]" in output
    assert "Hint: " in output


@pytest.mark.parametrize(
    ("lang", "encoding", "word"),
    [("zh-Hans", "gbk", "提示"), ("zh-Hant", "cp1252", "ridge_qr.py:"), ("en", "cp1252", "Hint: ")],
)
def test_findings_survive_a_windows_console(python, tmp_path, lang, encoding, word):
    status, output = self_check(python, tmp_path, RIDGE, solution(RIDGE, "normal_equations"), lang, encoding)
    assert status == 1
    assert "[normal-equations]" in output
    assert word in output


def test_right_work_passes_and_the_top_folder_checks_every_exercise(python, tmp_path):
    write_handout([RIDGE, FOLDS], tmp_path, "en", "py")
    for exercise in (RIDGE, FOLDS):
        (tmp_path / exercise.name / f"{exercise.name}.py").write_text(reference(exercise), encoding="utf-8")
    status, output = run(python, "-m", "pytest", folder=tmp_path)
    assert status == 0, output

    for exercise, mistake, _ in MISTAKES:
        file = tmp_path / exercise.name / f"{exercise.name}.py"
        file.write_text(solution(exercise, mistake), encoding="utf-8")
    status, output = run(python, "-m", "pytest", folder=tmp_path)
    assert status == 1
    assert_no_traceback(output)
    for exercise, _, code in MISTAKES:
        assert f"[{code}]" in output
        assert any(hint in " ".join(output.split()) for hint in exercise.hints.values())


def test_the_experiment_file_plots_the_students_functions(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    write_handout([RIDGE], tmp_path, "zh-Hans", "py")
    folder = tmp_path / "ridge_qr"
    assert "NotImplementedError" in run(sys.executable, "experiment.py", folder=folder)[1]
    (folder / "ridge_qr.py").write_text(reference(RIDGE), encoding="utf-8")
    status, output = run(sys.executable, "experiment.py", folder=folder)
    assert status == 0
    assert "Glyph" not in output


def test_the_check_cell_sees_the_latest_code_each_time_it_runs(tmp_path):
    write_handout([RIDGE], tmp_path, "en", "notebook")
    folder = tmp_path / "ridge_qr"
    notebook = nbformat.read(folder / "ridge_qr.ipynb", as_version=4)
    cells = {cell.id: cell.source for cell in notebook.cells}
    versions = [cells["stub-1"], solution(RIDGE, "normal_equations"), reference(RIDGE)]
    sources = [source for version in versions for source in (version, cells["check"])]
    notebook.cells = [*map(nbformat.v4.new_code_cell, [*sources, "__import__('numgrade').__file__"])]
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()

    stub, wrong, right = (str(cell.outputs) for cell in notebook.cells[1::2])
    assert "[missing]" in stub
    assert "[normal-equations]" in wrong
    assert "<svg" in wrong
    assert "[missing]" not in wrong + right
    assert "[normal-equations]" not in right
    assert "selfcheck-ridge_qr.zip" in notebook.cells[-1].outputs[0].data["text/plain"]


def test_after_an_endless_loop_only_what_happened_is_shown(homework, tmp_path):
    checks = """
        @points(1)
        def test_loops(submission):
            "Loops"
            probes.assert_returns(submission.f, {"n": 0}, 0)

        @points(1)
        def test_returns(submission):
            "Returns"
            probes.assert_returns(submission.f, {"n": 1}, 1)
    """
    files = {"exercise.toml": 'title = "T"\n[limits]\ncpu_seconds = 0.2'}
    exercise = homework(
        "def f(n): raise NotImplementedError", "def f(n): return n", checks, files=files
    ).exercise
    source = "def f(n):\n    print('trying', n)\n    while not n:\n        pass\n    return n\n"
    _, output = self_check(sys.executable, tmp_path / "handout", exercise, source)
    assert all(words in output for words in ("FAILED  Loops", "passed  Returns", "f(0)", "trying 0"))


@pytest.fixture
def with_words(homework):
    checks = """
        from numgrade.checks import say
        from numgrade.model.grades import CannotTell

        @points(1)
        def test_total(submission):
            "Total"
            if submission.total == 7:
                raise CannotTell("seven", say("Seven may be either."))
    """
    files = {"exercise.toml": 'title = "T"\n[written.why]\nquestion = "Why?"\npoints = 1'}
    return homework("total = ...", "total = 1", checks, files=files).exercise


def test_an_empty_answer_and_a_probe_that_cannot_tell_are_said_plainly(with_words, tmp_path):
    status, output = self_check(sys.executable, tmp_path / "handout", with_words, 'total = 7\nwhy = ""')
    assert status == 0 and "1 skipped" in output and "No fault found" not in output
    assert "UNSURE  Total  Seven may be either." in output and "why is still empty" in output


def test_a_kernel_is_held_against_the_saved_notebook_and_serves_probes(with_words, tmp_path):
    write_handout([with_words], tmp_path / "handout", "en", "notebook")
    file = tmp_path / "handout/hw/hw.ipynb"
    notebook = nbformat.read(file, as_version=4)
    cells = {cell.id: cell for cell in notebook.cells}
    cells["stub-1"].source = "n = 1\ntotal = n + 1\nn = 2"
    nbformat.write(notebook, file)
    sources = [cells["stub-1"].source, cells["check"].source, "total = n + 1", cells["check"].source]
    sources += [
        "from numgrade.selfcheck.start import prepare_notebook\nprepare_notebook('selfcheck-hw.zip', globals())",
        "from numgrade import probes\nprobes.assert_variable(submission, 'total', 3)",
        "probes.assert_variable(submission, 'total', 4)",
    ]
    notebook.cells = [*map(nbformat.v4.new_code_cell, sources)]
    NotebookClient(notebook, resources={"metadata": {"path": file.parent}}, allow_errors=True).execute()
    _, in_order, _, out_of_order, _, right, wrong = (cell.outputs for cell in notebook.cells)
    assert "why is still empty" in str(in_order) and "top to bottom" not in str(in_order)
    assert "another result for total" in str(out_of_order)
    assert not right and wrong[0].traceback[0].startswith("[wrong-result] total does not")
