"""What a handout holds, and that writing one never costs anyone a file."""

import ast
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import nbformat
import pytest

from numgrade.course.handout import handout_files, write_handout
from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.points import stated_points
from numgrade.course.stubs import notebook_text, render_experiment, render_module, render_notebook
from numgrade.model.errors import CourseError, UsageError
from numgrade.model.messages import LANGUAGES
from numgrade.source.statements import bound_by

EXERCISES = [exercise for exercise in load_course(BUNDLED).exercises() if not exercise.notebook]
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
    shutil.copy(RIDGE.reference, tmp_path / "course/reference")
    for shared in BUNDLED.glob("exercises/*.py"):
        shutil.copy(shared, tmp_path / "course/exercises")
    return load_course(tmp_path / "course").exercises()[0]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_module_and_the_notebook_hold_the_same_stub(lang):
    for exercise in EXERCISES:
        notebook = render_notebook(exercise, lang)
        nbformat.validate(notebook)
        stub = "\n".join(cell.source for cell in notebook.cells if cell.id.startswith("stub-"))
        assert definitions(stub + "".join(f"\n{part} = ''" for part in exercise.written)) == definitions(
            render_module(exercise, lang)
        )
        assert {name for node in ast.parse(stub).body for name in bound_by(node)} >= set(exercise.names)


@pytest.mark.parametrize(
    ("format", "names"),
    [
        ("py", {"ridge_qr.py", "test_ridge_qr.py", "conftest.py", "experiment.py", "selfcheck.zip"}),
        ("notebook", {"ridge_qr.ipynb", "selfcheck-ridge_qr.zip"}),
    ],
)
def test_a_handout_has_its_files_and_is_the_same_each_time(format, names):
    files = handout_files(RIDGE, "zh-Hant", format)
    assert set(files) == names | {"README.md", "RULES.md"}
    assert files == handout_files(RIDGE, "zh-Hant", format)


def test_the_rules_state_the_exercises_own_limits(own):
    with (own.folder / "exercise.toml").open("a", encoding="utf-8") as file:
        file.write("\n[limits]\ncpu_seconds = 7.5\n")
    [exercise] = load_course(own.root).exercises()
    assert "7.5 s of CPU time" in handout_files(exercise, "en", "py")["RULES.md"].decode()


def test_a_course_adds_its_own_rules_to_the_general_ones(own):
    general = handout_files(own, "en", "py")["RULES.md"].decode()
    assert "Gram" not in general
    (own.folder.parent / "rules.en.md").write_text("## Ours\n", encoding="utf-8")
    assert handout_files(own, "en", "py")["RULES.md"].decode() == general + "\n## Ours\n"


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
    with pytest.raises(UsageError, match="where a folder is needed"):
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


MIXED = """\
import numpy as np


class Model:
    def fit(self, X):
        raise NotImplementedError


# Two numbers.
low = ...
# The other.
high = ...

why = ...

choice = ...
"""
QUESTIONS = '''title = "100% mixed"
[hints]
Model.fit.leak = "Which rows?"
low.wrong-result = "Which end?"
[written.why]
question = """Why "so"?

Say it in 50% of a page."""
points = 2
[written.last]
question = "And then?"
points = 0.5
'''


@pytest.fixture
def mixed(own):
    (own.folder / "stub.py.j2").write_text(MIXED, encoding="utf-8")
    (own.folder / "exercise.toml").write_text(QUESTIONS, encoding="utf-8")
    return load_course(own.root).exercises()[0]


def test_a_notebook_has_a_cell_for_each_class_group_of_variables_and_written_part(mixed):
    text = notebook_text(mixed, "zh-Hans")
    notebook = nbformat.reads(text, 4)
    nbformat.validate(notebook)
    assert text == nbformat.writes(notebook) + "\n"
    cells = {cell.id: cell for cell in notebook.cells}
    order = "stub-1 stub-2 question-why written-why stub-3 question-last written-last"
    assert list(cells)[1:8] == order.split()
    assert cells["stub-2"].source == "# Two numbers.\nlow = ...\n# The other.\nhigh = ..."
    assert 'Why "so"?\n\nSay it in 50% of a page.' in cells["question-why"].source
    assert cells["written-why"].source == "<!-- answer: why -->\n*在此作答。* <!-- replace this line -->"
    assert cells["written-why"].metadata == {"numgrade": {"written": "why"}}


def test_a_script_has_an_empty_string_below_each_question(mixed):
    script = render_module(mixed, "en")
    assert '# Why "so"?\n#\n# Say it in 50% of a page.\n' in script
    namespace = {}
    exec(script, namespace)
    assert [namespace[name] for name in ("why", "last", "choice")] == ["", "", ...]
    assert mixed.variables == ("low", "high", "choice")
    assert set(mixed.hints) == {"Model.fit.leak", "low.wrong-result"}


def test_a_finished_class_that_the_reference_lacks_is_not_asked_for(own):
    own.reference.write_text("class Model: ...\n", encoding="utf-8")
    stub = "class Help(Exception):\n    pass\nclass Model:\n    pass\n"
    (own.folder / "stub.py.j2").write_text(stub, encoding="utf-8")
    assert load_course(own.root).exercises()[0].names == ("Model",)


def test_the_top_page_lists_what_the_folder_holds_in_teaching_order(tmp_path):
    write_handout([KFOLD], tmp_path, "en", "py")
    write_handout([RIDGE], tmp_path, "zh-Hans", "py")
    lines = (tmp_path / "README.md").read_text(encoding="utf-8").splitlines()
    assert lines[-2].startswith("1. [用 QR") and "(ridge_qr/README.md)" in lines[-2]
    assert lines[-1].startswith("2. ") and "(kfold/README.md)" in lines[-1]


def test_supplied_files_lie_beside_the_stub_and_are_never_held_whole(own, tmp_path):
    (own.folder / "files/more/__pycache__").mkdir(parents=True)
    (own.folder / "files/more/__pycache__/old.pyc").write_bytes(b"")
    (own.folder / "files/more/tools.py").write_text("SIZE = 1\n", encoding="utf-8")
    write_handout([own], tmp_path / "out", "en", "notebook")
    (tmp_path / "large").write_bytes(b"1,2\n" * 5_000_000)
    (own.folder / "files/data.csv").symlink_to(tmp_path / "large")
    tracemalloc.start()
    write_handout([own], tmp_path / "out", "en", "notebook")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    files = snapshot(tmp_path / "out/ridge_qr")
    assert {name for name in files if "ridge_qr" not in name} == {
        "README.md",
        "RULES.md",
        "data.csv",
        "more/tools.py",
    }
    assert len(files["data.csv"]) == 20_000_000 > 2 * peak


@pytest.mark.parametrize("name", ["ridge_qr.py", "readme.md", "conftest.py", "test_ridge_qr.py", "random.py"])
def test_a_supplied_file_may_not_take_the_place_of_another(own, name):
    (own.folder / "files").mkdir()
    (own.folder / "files" / name).write_bytes(b"")
    with pytest.raises(CourseError, match=f"{name} has .* Rename it"):
        handout_files(own, "en", "py")


@pytest.mark.parametrize(
    ("checks", "points"),
    [
        ("@points(1)\ndef test_a(): ...\n@given(x)\n@points(0.5, needs=[test_a])\ndef test_b(): ...", 4),
        ("@points(WORTH)\ndef test_a(): ...", None),
        ("@points(1)\ndef test_a(): ...\ntest_b = like_the_others()", None),
        ("from shared import *\n@points(1)\ndef test_a(): ...", None),
        ("@points(1)\ndef test_a(): ...\ndef test_b(): ...", None),
    ],
)
def test_points_are_read_from_the_text_only_where_it_is_plain(mixed, checks, points):
    (mixed.folder / "hidden_checks.py").write_text(checks, encoding="utf-8")
    assert stated_points(mixed) == points


def test_list_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "numgrade", "list", "--course", BUNDLED]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert [line.split()[1] for line in done.stdout.splitlines()[1:]] == ["10"] * len(
        load_course(BUNDLED).names
    )
    assert not {"numpy", "pytest", "nbformat", "babel"} & set(done.stderr.split())
