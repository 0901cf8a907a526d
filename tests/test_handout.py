"""What a handout holds, and that writing one never costs anyone a file."""

import ast
import shutil
from pathlib import Path

import nbformat
import pytest

from numgrade.course.experiments import render_experiment
from numgrade.course.handout import handout_files, write_handout
from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.stubs import render_module, render_notebook
from numgrade.model.errors import CourseError, UsageError
from numgrade.model.messages import LANGUAGES

EXERCISES = load_course(BUNDLED).exercises()
RIDGE, KFOLD = load_course(BUNDLED).exercises(["ridge_qr", "kfold"])


def snapshot(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def definitions(source):
    return [ast.dump(node) for node in ast.parse(source).body if not isinstance(node, ast.Expr)]


@pytest.fixture
def own(tmp_path):
    """An exercise in a course that the test may change."""
    shutil.copytree(RIDGE.folder, tmp_path / "course/exercises/ridge_qr")
    (tmp_path / "course/reference").mkdir()
    return load_course(tmp_path / "course").exercises()[0]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_module_and_the_notebook_hold_the_same_stub(lang):
    for exercise in EXERCISES:
        notebook = render_notebook(exercise, lang)
        nbformat.validate(notebook)
        stub = "\n".join(cell.source for cell in notebook.cells if cell.id.startswith("stub-"))
        assert definitions(stub) == definitions(render_module(exercise, lang))
        assert all(f"def {name}(" in stub for name in exercise.functions)


@pytest.mark.parametrize(
    ("format", "names"),
    [
        ("py", {"ridge_qr.py", "test_ridge_qr.py", "conftest.py", "experiment.py"}),
        ("notebook", {"ridge_qr.ipynb"}),
    ],
)
def test_a_handout_has_its_files_and_is_the_same_each_time(format, names):
    files = handout_files(RIDGE, "zh-Hant", format)
    assert set(files) == names | {"README.md", "selfcheck.zip"}
    assert files == handout_files(RIDGE, "zh-Hant", format)


def test_the_readme_states_the_exercises_own_limits(own):
    with (own.folder / "exercise.toml").open("a", encoding="utf-8") as file:
        file.write("\n[limits]\ncpu_seconds = 7.5\n")
    [exercise] = load_course(own.root).exercises()
    assert "7.5 s of CPU time" in handout_files(exercise, "en", "py")["README.md"].decode()


def test_a_statement_in_one_language_is_enough(own):
    for lang in ("en", "zh-Hans"):
        (own.folder / f"statement.{lang}.md").unlink()
    statement = (own.folder / "statement.zh-Hant.md").read_text(encoding="utf-8").strip()
    assert handout_files(own, "en", "py")["README.md"].decode().startswith(statement)
    (own.folder / "statement.zh-Hant.md").unlink()
    with pytest.raises(CourseError, match="statement.en.md does not exist"):
        handout_files(own, "en", "py")


def test_an_experiment_is_optional(own):
    (own.folder / "experiment.py.j2").unlink()
    assert "experiment.py" not in handout_files(own, "en", "py")
    assert "experiment" not in [cell.id for cell in render_notebook(own, "en").cells]


def test_an_english_label_is_a_plain_string(own):
    template = "def experiment():\n    return {{ label('100% \"κ\"') }}\n"
    (own.folder / "experiment.py.j2").write_text(template, encoding="utf-8")
    assert render_experiment(own, "en") == 'def experiment():\n    return "100% \\"κ\\""'


@pytest.mark.parametrize("lang", LANGUAGES)
def test_defining_an_experiment_runs_nothing(lang):
    for exercise in EXERCISES:
        assert {type(node) for node in ast.parse(render_experiment(exercise, lang)).body} == {ast.FunctionDef}


def test_writing_again_replaces_our_own_files_and_keeps_other_exercises(tmp_path):
    write_handout([RIDGE, KFOLD], tmp_path, "en", "py")
    kfold = snapshot(tmp_path / "kfold")
    (tmp_path / ".DS_Store").write_bytes(b"")
    write_handout([RIDGE], tmp_path, "zh-Hans", "notebook")
    assert snapshot(tmp_path / "ridge_qr") == handout_files(RIDGE, "zh-Hans", "notebook")
    assert snapshot(tmp_path / "kfold") == kfold


@pytest.mark.parametrize("name", ["notes.txt", "ridge_qr/mine.py", "ridge_qr/ridge_qr.py", "kfold/kfold.py"])
def test_someone_elses_file_or_an_edited_stub_stops_everything(tmp_path, name):
    write_handout([RIDGE], tmp_path, "en", "py")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("# mine", encoding="utf-8")
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match=name):
        write_handout([KFOLD, RIDGE], tmp_path, "zh-Hans", "py")
    assert snapshot(tmp_path) == before


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "out").write_bytes(b"mine")
    with pytest.raises(UsageError, match="a file is in its place"):
        write_handout([RIDGE], tmp_path / "out" / "week1", "en", "py")


def test_a_mistake_in_one_exercise_leaves_nothing_half_written(own, tmp_path):
    (own.folder / "experiment.py.j2").write_text("def experiment():\n    {{ typo }}\n", encoding="utf-8")
    with pytest.raises(CourseError, match="experiment.py.j2:2"):
        write_handout([KFOLD, own], tmp_path / "out", "en", "py")
    assert not (tmp_path / "out").exists()


def test_the_readme_names_the_packages_that_an_exercise_imports():
    course = load_course(Path(__file__).parents[1] / "examples" / "course")
    readmes = {e.name: handout_files(e, "en", "py")["README.md"].decode() for e in course.exercises()}
    assert "hypothesis pandas\n" in readmes["target_encoding"]
    assert "hypothesis\n" in readmes["variance"]
