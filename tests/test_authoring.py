"""`init` and `new`, the example course, and the pages that tell authors what to do."""

import inspect
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from numgrade import checks, probes, strategies
from numgrade.course import scaffold
from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.scaffold import add_exercise, start_course
from numgrade.grading.planning import make_plan
from numgrade.model.errors import UsageError
from numgrade.model.findings import CODES
from source_notebooks import HOMEWORK, PRICES, edited, saved

ROOT = Path(__file__).parents[1]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# A fenced block, and the path on the line above it if there is one.
BLOCK = re.compile(r"^(?:`(\S+)`\n)?```(\w+)\n(.*?)^```$", re.M | re.S)


def shell(script, folder):
    return subprocess.run(
        ["sh", "-ec", script],
        cwd=folder,
        env={**os.environ, "PATH": PATH},
        capture_output=True,
        encoding="utf-8",
    )


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def follow(text, folder):
    """Do as the page says: save each file that it shows, and run each command."""
    script = ""
    for path, language, code in BLOCK.findall(text):
        assert path or language == "sh", f"this block is neither a file nor commands:\n{code}"
        script += f"mkdir -p {Path(path).parent}\ncat > {path} <<'END'\n{code}END\n" if path else code
    return shell(script, folder)


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def course(tmp_path):
    start_course(tmp_path / "course", load_course(), ())
    return tmp_path / "course"


def test_a_course_is_private_and_has_its_own_seed(tmp_path, course):
    (tmp_path / "other").mkdir(0o755)
    start_course(tmp_path / "other", load_course(), ())
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in (course, tmp_path / "other")} == {0o700}
    assert 10**15 <= load_course(course).seed != load_course(tmp_path / "other").seed


def test_an_empty_course_survives_git(tmp_path, course):
    commit = "git -c user.name=a -c user.email=a@example.org commit -m start"
    assert shell(f"git init; git add .; {commit}; git clone . ../clone", course).returncode == 0
    assert load_course(tmp_path / "clone").names == ()
    done = shell("numgrade verify", tmp_path / "clone")
    assert done.returncode == 2 and "numgrade new NAME" in done.stderr


def test_init_copies_the_chosen_exercises(tmp_path):
    assert shell("numgrade init mine -e ridge_qr -e kfold", tmp_path).returncode == 0
    mine = load_course(tmp_path / "mine")
    assert mine.names == ("kfold", "ridge_qr")
    [exercise] = mine.exercises(["ridge_qr"])
    assert contents(exercise.folder).items() <= contents(BUNDLED / "exercises/ridge_qr").items()
    assert (exercise.folder / "locale/zh-Hant.po").exists()
    assert make_plan(exercise, mine.seed).max_score == 10


def test_init_copies_from_another_course_but_not_its_seed(tmp_path, course):
    add_exercise(course, "centre")
    (course / "templates").mkdir()
    (course / "templates/page.css").write_text("", encoding="utf-8")
    assert shell("numgrade init copy -e centre --course course", tmp_path).returncode == 0
    before, after = contents(course), contents(tmp_path / "copy")
    assert before.pop(Path("course.toml")) != after.pop(Path("course.toml"))
    assert before == after


@pytest.mark.parametrize("arguments", [".", "notes.txt", "notes.txt/course", "fresh -e no_such"])
def test_init_refuses_and_changes_nothing(tmp_path, arguments):
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    done = shell(f"numgrade init {arguments}", tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert list(tmp_path.iterdir()) == [tmp_path / "notes.txt"]
    assert contents(tmp_path) == {Path("notes.txt"): b"mine"}


@pytest.mark.parametrize(
    "name",
    [
        *["", "2d", "my-sum", "../up", "_own", "Centre", "方差", "a" * 300, "centre", "orphan"],
        *["numpy", "random", "rich", "lambda", "np", "conftest", "experiment", "test_it", "t_test"],
    ],
    ids=lambda name: name[:12],
)
def test_new_refuses_a_bad_or_taken_name(course, name):
    add_exercise(course, "centre")
    (course / "reference/orphan.py").write_text("mine", encoding="utf-8")
    before = contents(course.parent)
    with pytest.raises(UsageError, match="Choose another name|small letters"):
        add_exercise(course, name)
    assert contents(course.parent) == before


def test_new_outside_a_course_points_to_init(tmp_path):
    done = shell("numgrade new centre", tmp_path)
    assert done.returncode == 2 and "numgrade init" in done.stderr
    assert not list(tmp_path.iterdir()) and "centre" not in load_course(BUNDLED).names


def test_new_never_writes_into_the_package(course, monkeypatch):
    monkeypatch.setattr(scaffold, "PACKAGE", course.parent)  # As in a wheel, where it holds the course.
    with pytest.raises(UsageError, match="numgrade init"):
        add_exercise(course, "centre")
    assert load_course(course).names == ()


def test_each_kind_of_new_exercise_verifies_as_it_is_written(course):
    for kind in ("class", "variables", "written", "notebook"):
        add_exercise(course, f"my_{kind}", kind)
    done = shell("numgrade verify --seeds 1 --jobs 1", course)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(re.findall(r"^ok ", done.stdout, re.M)) == 4


def test_init_copies_supplied_files_and_the_modules_that_checks_share(tmp_path, course):
    add_exercise(course, "flats", "variables")
    (course / "exercises/shared.py").write_text("SIZE = 3\n", encoding="utf-8")
    start_course(tmp_path / "copy", load_course(course), ["flats"])
    assert {Path("exercises/shared.py"), Path("exercises/flats/files/prices.csv")} < set(
        contents(tmp_path / "copy")
    )


def test_the_example_course_verifies():
    done = shell("numgrade verify --course examples/course --seeds 1", ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"^ok +(\w+)", done.stdout, re.M) == ["variance", "target_encoding"]


def test_the_route_from_a_notebook_runs(tmp_path, write_class):
    theirs = edited(HOMEWORK, why="YOUR ANSWER HERE")
    write_class(
        tmp_path,
        {"hw3.ipynb": saved(HOMEWORK), "prices.txt": PRICES, "submissions/ada/hw3.ipynb": saved(theirs)},
    )
    done = follow(page("writing-exercises.md").partition("```python")[0], tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "results/grades.csv").read_text(encoding="utf-8").split()[1] == "ada,5,5"


def test_the_walk_through_runs(tmp_path):
    text = page("writing-exercises.md").partition("## From a stub")[2]
    done = follow(text, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (
        len(re.findall(r"^ok +forecast", done.stdout, re.M)) == 3
    )  # As written, as edited, and its mutants.
    stub = (tmp_path / "handout/forecast/forecast.py").read_text(encoding="utf-8")
    assert "Numerical Methods 101: A moving-average forecast" in stub and "平均值" in stub
    assert all(f"`{code}`" in text for code in CODES)


def test_a_homework_is_set_handed_out_and_graded_from_the_manual(tmp_path):
    waits = "--course my-course || grep -x 'ada,,.' week1/grades.csv\n"
    text = (
        page("homework.md").replace("--course my-course\n", waits).replace("verify\n", "verify --seeds 1\n")
    )
    done = follow(text, tmp_path)
    assert done.returncode == 0 and "ada,," in done.stdout, done.stdout + done.stderr
    assert (tmp_path / "week1/grades.csv").read_text(encoding="utf-8").split()[1] == "ada,9.5,9.5"
    assert {"flats.csv", "rent.ipynb"} < {file.name for file in (tmp_path / "handout/rent").iterdir()}


def test_the_pipeline_test_passes_and_finds_a_leak(tmp_path):
    text = page("api.md").partition("## Fixtures")[0]
    done = follow(text, tmp_path)
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout
    leaky = text.replace(
        "make_pipeline(StandardScaler(), Ridge()), X", "Ridge(), StandardScaler().fit_transform(X)"
    )
    done = follow(leaky, tmp_path)
    assert done.returncode == 1 and "held-out data" in done.stdout, done.stdout


@pytest.mark.parametrize("module", [checks, probes, strategies])
def test_the_api_page_gives_every_public_name_with_its_parameters(module):
    shown = dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", page("api.md"))[::-1])
    rows = dict(re.findall(r"^\| `(\w+)\((.*?)\)` \|", page("api.md"), re.M))
    assert set(module.__all__) <= set(shown)
    for name in set(module.__all__) & set(rows):
        listed = re.findall(r"(?:^|, )\**(\w+)", rows[name])
        assert listed == list(inspect.signature(getattr(module, name)).parameters)[: len(listed)], name
